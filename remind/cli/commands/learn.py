"""Import the failures and fixes in other agents' transcripts that still apply. Nothing is run.

Reads Claude Code, Codex, mini-swe-agent and ATIF files. With no FILE, it offers to read this
repository's Claude Code transcripts.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from remind.cli.commands.flags import current_root
from remind.cli.commands.trust import confirm
from remind.core.errors import UsageError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", type=Path)
    parser.add_argument("-y", "--yes", action="store_true", help="read the history without asking")


def run(args: Namespace) -> int:
    from remind.core.text import one_line, plural
    from remind.history.learning import learn
    from remind.history.reading import find_transcripts
    from remind.history.timeline import Timeline

    root = current_root()
    files = args.files or find_transcripts(root)
    found = f"Found {plural(len(files), 'transcript')} of this repository."
    if not (args.files or args.yes or confirm(f"{found} Import their lessons? [y/N] ")):
        raise UsageError("Nothing was read. Use --yes, or name the files.")
    timeline = Timeline(files, sys.stderr)
    added = learn(timeline.actions(), root)
    print(timeline.summary())
    for note in added:
        fix = f" → {note.fix}" if note.fix and note.kind == "failure" else ""
        print(f"{note.id:<6}{note.kind:<9}{one_line(note.text + fix, 200)}")
    print(
        f"Added {plural(len(added), 'note')}."
        if added
        else "Nothing new was found that still applies."
    )
    return 1 if timeline.skipped_files else 0
