"""Keep the failures and fixes in other agents' transcripts that still hold here. Nothing is run.

Reads Claude Code, Codex, mini-swe-agent and ATIF files. With no FILE it offers this repository's
Claude Code history.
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
    from remind.importers.history import History, own_files
    from remind.importers.learning import learn

    root = current_root()
    files = args.files or own_files(root)
    found = f"Claude Code has {plural(len(files), 'transcript')} of this repository."
    if not (args.files or args.yes or confirm(f"{found} Learn from them? [y/N] ")):
        raise UsageError("Nothing was read. Use --yes, or name the files.")
    history = History(files, sys.stderr)
    added = learn(history.steps(), root)
    print(history.summary())
    for note in added:
        fix = f" → {note.fix}" if note.fix and note.kind == "failure" else ""
        print(f"{note.id:<6}{note.kind:<9}{one_line(note.text + fix, 200)}")
    print(f"Added {plural(len(added), 'note')}." if added else "Nothing new still holds.")
    return int(history.unread > 0)
