"""Report the advisories that remind would have given in other agents' sessions. No note changes.

Reads Claude Code, Codex, mini-swe-agent and ATIF files as one history. With no FILE, it reads this
repository's Claude Code and Codex transcripts.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from remind.cli.commands.flags import current_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", type=Path)
    parser.add_argument("--all", action="store_true", help="list every advisory")


def run(args: Namespace) -> int:
    from remind.core.errors import UsageError
    from remind.history.reading import NO_HISTORY, host_transcripts
    from remind.history.replay import replay
    from remind.history.timeline import Timeline

    if not (files := args.files or host_transcripts(current_root())):
        raise UsageError(NO_HISTORY)
    timeline = Timeline(files, sys.stderr)
    report = replay(timeline.actions())
    print(timeline.summary(), *report.lines(list_all=args.all), sep="\n")
    return 1 if timeline.skipped_files else 0
