"""Serve memory to any agent: one JSON object a line on stdin, one a line on stdout."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import add_model_flags, current_root, settings_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from remind.memory.events import MemoryEvent

LAST_WAIT_S = 2  # For the review of the last steps, once the input has ended.
BUDGET_MESSAGES = {
    "full": "The memory agent is within its budget again, and has resumed its usual reviews.",
    "backed_off": "The memory agent is near its budget, so it reviews only failures and user "
    "messages. For more reviews, raise memory.budget_share or memory.max_cost.",
    "stopped": "The memory agent has used up its budget, so reviews have stopped. Advisories "
    "still work. For more reviews, raise memory.budget_share or memory.max_cost.",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--detached",
        action="store_true",
        help="the actions happen on another machine: never look at this one's files or PATH",
    )
    add_model_flags(parser)


def run(args: Namespace) -> int:
    from remind.cli.sidecar import serve
    from remind.memory.host_session import HostSession
    from remind.models.connect import is_configured, memory_model

    root = current_root()
    settings = settings_from(args, root)
    model = memory_model(settings) if is_configured(settings) else None
    with HostSession(
        root, detached=args.detached, model=model, settings=settings.memory, on_event=_report
    ) as memory:
        serve(memory, sys.stdin.buffer, sys.stdout.buffer)
        if model:
            memory.wait_for_reviews(LAST_WAIT_S)
    return 0


def _report(event: MemoryEvent) -> None:
    from remind.memory.events import BudgetChanged, MemoryFailed, Reviewed

    match event:
        case MemoryFailed(message):
            print(f"remind: {message}", file=sys.stderr)
        case Reviewed(error=error) if error:
            print(
                f"remind: The memory agent is degraded: a review failed, so it wrote no notes or "
                f"reminder. Advisories still work. Error: {error}",
                file=sys.stderr,
            )
        case BudgetChanged(state):
            print(f"remind: {BUDGET_MESSAGES[state]}", file=sys.stderr)
