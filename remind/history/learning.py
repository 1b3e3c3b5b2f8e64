"""`remind learn`: store the failures and fixes of a history that still apply to the repository."""

import json
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from remind.core.errors import UsageError
from remind.core.files import write_atomically
from remind.core.formats import check_version, convert
from remind.core.paths import state_dir
from remind.hosts.common.transcript import RecordedAction
from remind.memory.database import FILE_NAME, Database
from remind.memory.gate.history import find_lessons, import_lessons
from remind.memory.note import Note
from remind.memory.notes import Notes

# This file lists the digests of imported lessons, so that a deleted note is not imported again.
IMPORTED_FILE = "learnt.json"
IMPORTED_VERSION = 1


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


def _read_imported(file: Path) -> set[str]:
    if not file.exists():
        return set()
    try:
        record = json.loads(file.read_bytes())
        check_version(record["version"], IMPORTED_VERSION, file)
        return convert(record["lessons"], set[str], file)
    except (ValueError, TypeError, KeyError):
        raise UsageError(f"{file} is corrupt. Delete it and run `remind learn` again.") from None
