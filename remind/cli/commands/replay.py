"""Report what the gate would have said in other agents' transcripts. No memory is changed.

Reads Claude Code, Codex, mini-swe-agent and ATIF files as one history; with no FILE, this
repository's Claude Code history.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from remind.cli.commands.flags import current_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", type=Path)
    parser.add_argument("--all", action="store_true", help="list every advisory")


def run(args: Namespace) -> int:
    from remind.importers.history import History, own_files
    from remind.importers.replay import replay

    history = History(args.files or own_files(current_root()), sys.stderr)
    report = replay(history.steps())
    print(history.summary(), *report.lines(list_all=args.all), sep="\n")
    return int(history.unread > 0)
