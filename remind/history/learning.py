"""`remind learn`: store a history's lessons that still apply, and the user's messages in it."""

import json
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from remind.core.errors import UsageError
from remind.core.files import write_atomically
from remind.core.formats import check_version, convert
from remind.core.paths import state_dir
from remind.core.text import one_line
from remind.hosts import all_hosts
from remind.hosts.common.transcript import RecordedAction, RecordedMessage
from remind.memory.database import FILE_NAME, Database
from remind.memory.gate.history import find_lessons, import_lessons
from remind.memory.note import Note
from remind.memory.notes import Notes, sanitize
from remind.memory.suggestions.messages import Messages

# This file lists the digests of imported lessons, so that a deleted note is not imported again.
IMPORTED_FILE = "learnt.json"
IMPORTED_VERSION = 1
MAX_MEMORY_CHARS = 600


def learn(actions: Iterable[tuple[int, RecordedAction]], root: Path) -> list[Note]:
    """Add the history's lessons to the store of the repository at `root`. Return the new notes."""
    lessons = find_lessons(actions, root)
    imported_file = state_dir(root) / IMPORTED_FILE
    with closing(Database(state_dir(root) / FILE_NAME)) as db, db.transaction():
        imported = _read_imported(imported_file)
        added = import_lessons(lessons, db, Notes(db, root), imported)
        record = {"version": IMPORTED_VERSION, "lessons": sorted(imported)}
        write_atomically(imported_file, json.dumps(record).encode())
    return added


def store_messages(recorded: Sequence[RecordedMessage], db: Database) -> None:
    """Store the messages that are new. One that a fork copied counts for a single session."""
    messages = Messages(db)
    # Those that a hook has stored go first, so that their copies are the ones to be skipped.
    ordered = sorted(recorded, key=lambda each: not messages.has(each.session, each.text))
    with db.transaction():
        for each in ordered:
            messages.add(each.session, each.text, at=each.at, record=each.record)


def host_memories(root: Path) -> list[tuple[str, str]]:
    """Return the entries of other agents' own memory, each as the agent's title and one line."""
    return [
        (host.title, line)
        for host in all_hosts().values()
        for text in host.read_memories(root)
        if (line := one_line(sanitize(text), MAX_MEMORY_CHARS))
    ]


def _read_imported(file: Path) -> set[str]:
    if not file.exists():
        return set()
    try:
        record = json.loads(file.read_bytes())
        check_version(record["version"], IMPORTED_VERSION, file)
        return convert(record["lessons"], set[str], file)
    except (ValueError, TypeError, KeyError):
        raise UsageError(f"{file} is corrupt. Delete it and run `remind learn` again.") from None
