"""Run a task without the interactive app. The answer goes to stdout, and progress to stderr.

No questions are asked: advisories are accepted, and actions that need approval are refused.
Exit status: 0 done, 1 failed, 2 bad usage, 3 stopped at a limit or stuck, 130 interrupted.
"""

import sys
from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import add_agent_flags, current_root, session_from, settings_from
from remind.core.errors import UsageError

MAX_TASK_CHARACTERS = 2_000_000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="what to do; - reads it from stdin")
    parser.add_argument("--json", action="store_true", help="print each event as a line of JSON")
    add_agent_flags(parser)


def run(args: Namespace) -> int:
    from remind.cli import headless
    from remind.core.encoding import decode

    task = args.task
    if task == "-":
        decoded = decode(sys.stdin.buffer.read(4 * MAX_TASK_CHARACTERS + 8))
        task = decoded.text
        if notice := decoded.encoding_notice("The task"):
            print(notice, file=sys.stderr)
    if not task.strip():
        raise UsageError(
            "The task is empty. Give it as an argument, or pass - to read it from stdin."
        )
    if len(task) > MAX_TASK_CHARACTERS:
        raise UsageError(
            f"The task is longer than the limit of {MAX_TASK_CHARACTERS:,} characters. "
            "Save it in a file, and name that file in a shorter task."
        )
    if args.resume == "":
        raise UsageError("--resume needs a session's id here. See: remind sessions")
    root = current_root()
    settings = settings_from(args, root)
    return headless.run(task, root, settings, resume=session_from(args, root), as_json=args.json)
