"""Do a task without the app. The answer goes to stdout, and progress to stderr.

Nobody is asked anything: advisories are accepted, and what needs approval is refused.
Exit status: 0 done, 1 failed, 2 bad usage, 3 stopped at a limit or stuck, 130 interrupted.
"""

import sys
from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import add_agent_flags, current_root, session_from, settings_from
from remind.core.errors import UsageError

MAX_TASK = 2_000_000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="what to do; - reads it from stdin")
    parser.add_argument("--json", action="store_true", help="print one event a line")
    add_agent_flags(parser)


def run(args: Namespace) -> int:
    from remind.cli import headless
    from remind.core.text import decode

    task = decode(sys.stdin.buffer.read(4 * MAX_TASK + 8)) if args.task == "-" else args.task
    if not task.strip():
        raise UsageError("The task is empty.")
    if len(task) > MAX_TASK:
        raise UsageError(f"The task is longer than the limit of {MAX_TASK:,} characters.")
    if args.resume == "":
        raise UsageError("--resume needs a session's id here. See: remind sessions")
    root = current_root()
    settings = settings_from(args, root)
    return headless.run(task, root, settings, resume=session_from(args, root), as_json=args.json)
