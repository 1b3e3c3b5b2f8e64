"""The TOML notes file, used for export, import, the team's notes and editing in an editor."""

import time
import tomllib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import tomli_w

from remind.core.errors import UsageError
from remind.core.formats import check_version, convert
from remind.core.text import one_line
from remind.memory import moments
from remind.memory.note import KINDS, TEXT_LIMIT, Note, NoteAuthor, NoteKind, NoteScope, NoteStatus
from remind.memory.notes import ALLOWED_FIELD_VALUES, Notes, sanitize

VERSION = 1
FILE_LIMIT = 20_000_000  # Bytes.
UNNAMED_SOURCE = "The notes file"
FILE_HEADER = f"""\
# Notes for remind. Only `text` is needed; a note is a fact unless `kind` says otherwise:
# {", ".join(KINDS)}.
version = {VERSION}
"""
# Team notes depend on the team's file, and the gate's notes on the gate's records. An imported
# copy has neither, so it gets another author.
IMPORTED_AUTHOR = {"team": "user", "gate": "memory", "agent": "memory"}
READ_ONLY_FIELDS = ("id", "author", "created")  # Changes to these in an editor are ignored.

Fields = dict[str, Any]


@dataclass(frozen=True)
class NoteTable:
    """The keys of a `[[note]]` table, with their defaults. `Note` explains each."""

    id: str = ""
    kind: NoteKind = "fact"
    text: str = ""
    scope: NoteScope = "repo"
    status: NoteStatus = "open"
    author: NoteAuthor = "user"
    quote: str = ""
    fix: str = ""
    on_command: str = ""
    on_path: str = ""
    on_finish: bool = False
    unless_changed: str = ""
    unless_ran: str = ""
    rests_on: tuple[str, ...] = ()
    pinned: bool = False
    muted: bool = False
    stale: bool = False
    unverified: bool = False
    created: Any = None  # A TOML date, with or without a time. msgspec has no type for both.


FIELD_DEFAULTS: Fields = asdict(NoteTable())


def dumps(notes: Sequence[Note]) -> str:
    """Return the text of a notes file. Default values are omitted, except for `kind`."""
    parts = [FILE_HEADER]
    for note in notes:
        table = {
            key: value
            for key, default in FIELD_DEFAULTS.items()
            if (value := getattr(note, key)) != default or key == "kind"
        }
        table["created"] = datetime.fromtimestamp(int(note.created), UTC)
        parts.append(f"[[note]]\n{tomli_w.dumps(table, multiline_strings=True)}")
    return "\n".join(parts)


def loads(text: str, source: object = UNNAMED_SOURCE) -> list[Fields]:
    """Return all fields of each note, or raise a UsageError naming `source` and the first error."""
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{source}: not valid TOML: {one_line(str(error), 200)}") from None
    check_version(document.pop("version", VERSION), VERSION, source)
    tables = document.pop("note", [])
    if document or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        raise UsageError(f"{source}: each note must begin with a line that reads [[note]]")
    return [_validate(table, f"{source}: note {number}") for number, table in enumerate(tables, 1)]


def import_text(notes: Notes, text: str, source: object = UNNAMED_SOURCE) -> int:
    """Add the file's new notes, and return their number. An invalid file adds nothing."""
    incoming = loads(text, source)
    with notes.db.transaction():
        known = {_duplicate_key(vars(note), notes.root) for note in notes.list()}
        count_before = len(known)
        for fields in incoming:
            if (key := _duplicate_key(fields, notes.root)) not in known:
                known.add(key)
                del fields["id"]
                fields["author"] = IMPORTED_AUTHOR.get(fields["author"], fields["author"])
                notes.add(**{**fields, "scope": "repo"})
        return len(known) - count_before


def apply_edited(notes: Notes, before: Sequence[Note], text: str) -> None:
    """Store the differences between `before` and `text`. Concurrent changes are kept."""
    edited = loads(text)
    unmatched = {note.id: note for note in before}
    session = next((note.session for note in before if note.scope == "task"), "")
    with notes.db.transaction():
        for fields in edited:
            old = unmatched.pop(fields["id"], None)
            editable = {key: value for key, value in fields.items() if key not in READ_ONLY_FIELDS}
            changes = {
                key: value
                for key, value in editable.items()
                if not old or getattr(old, key) != value
            }
            moments.normalize(changes)
            if changes.get("scope") == "task":  # A task note without a session is never listed.
                changes |= {"session": session} if session else {"scope": "repo"}
            if changes and old and notes.get(old.id):
                notes.update(old.id, **changes)
            elif changes:
                notes.add(**{"session": session, **editable, **changes})
        for id in unmatched:
            if notes.get(id):
                notes.remove(id)


def _duplicate_key(fields: Fields, root: Path | None) -> tuple[object, ...]:
    cleaned = moments.clean(fields, root)
    return tuple(cleaned[key] for key in ("kind", "text", *moments.MOMENT_FIELDS))


def _validate(table: Fields, location: str) -> Fields:
    """Return a `[[note]]` table as the fields of a note, with defaults and sanitized text."""
    normalized = {
        key: value.strip().lower()
        if key in ALLOWED_FIELD_VALUES and isinstance(value, str)
        else value
        for key, value in table.items()
    }
    fields = asdict(convert(normalized, NoteTable, location, forbid_unknown=True))
    for key, value in fields.items():
        if isinstance(value, str):
            if len(value) > TEXT_LIMIT:
                raise UsageError(f"{location}: {key} should have at most {TEXT_LIMIT:,} characters")
            fields[key] = sanitize(value)
    if not fields["text"]:
        raise UsageError(f"{location} has no `text`")
    return fields | {"created": _timestamp(fields["created"], location)}


def _timestamp(created: object, location: str) -> float:
    """Return a TOML date as seconds, limited to the range from 1970 to now. The default is now."""
    if created is None:
        return time.time()
    if not isinstance(created, date):
        raise UsageError(f"{location}: created should be a date, such as 2026-01-31")
    moment = datetime.fromisoformat(created.isoformat())
    return min(max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 0), time.time())
