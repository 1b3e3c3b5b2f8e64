"""Notes as readable TOML: for export and import, the team's file, and the user's editor."""

import time
import tomllib
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any

import tomli_w

from remind.core.errors import UsageError
from remind.core.text import one_line
from remind.memory.note import TEXT_LIMIT, Note
from remind.memory.notes import CHOICES, Notes, clean

VERSION = 1
FILE_LIMIT = 20_000_000  # Bytes.
HEADER = f"""\
# Notes for remind. Only `text` is needed; a note is a fact unless `kind` says otherwise:
# {", ".join(CHOICES["kind"])}.
version = {VERSION}
"""
# What a file may say of a note, and what holds where it says nothing.
DEFAULTS: dict[str, Any] = {
    "id": "",
    "kind": "fact",
    "text": "",
    "scope": "repo",
    "status": "open",
    "author": "user",
    "quote": "",
    "fix": "",
    "on_command": "",
    "on_path": "",
    "rests_on": (),
    "pinned": False,
    "muted": False,
    "stale": False,
    "unverified": False,
}
TYPES = {str: "text", bool: "true or false", tuple: "a list of paths"}
# The team's notes come and go with its file, the gate's with its records: a copy has neither.
HEIRS = {"team": "user", "gate": "memory"}
PROVENANCE = ("id", "author", "created")

Fields = dict[str, Any]


def dumps(notes: Sequence[Note]) -> str:
    parts = [HEADER]
    for note in notes:
        shown = {
            key: value
            for key, default in DEFAULTS.items()
            if (value := getattr(note, key)) != default or key == "kind"
        }
        shown["created"] = datetime.fromtimestamp(int(note.created), UTC)
        parts.append(f"[[note]]\n{tomli_w.dumps(shown, multiline_strings=True)}")
    return "\n".join(parts)


def loads(text: str) -> list[Fields]:
    """Every field of every note in the file, or a `UsageError` that names the first fault."""
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"not valid TOML: {one_line(str(error), 200)}") from None
    version = document.pop("version", VERSION)
    if type(version) is not int or version < 1:
        raise UsageError("`version` must be a whole number, such as 1")
    if version > VERSION:
        raise UsageError(f"written by a newer remind (version {version}); upgrade to read it")
    tables = document.pop("note", [])
    if document or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        raise UsageError("each note must stand under a line that reads [[note]]")
    return [_fields(table, f"note {number}") for number, table in enumerate(tables, 1)]


def import_text(notes: Notes, text: str) -> int:
    """Add all of the file's notes that are not there yet, or on a fault none. Returns how many."""
    incoming = loads(text)
    with notes.db.transaction():
        known = {_identity(vars(note)) for note in notes.list()}
        before = len(known)
        for fields in incoming:
            if _identity(fields) not in known:
                known.add(_identity(fields))
                del fields["id"]
                fields["author"] = HEIRS.get(fields["author"], fields["author"])
                notes.add(**{**fields, "scope": "repo"})
        return len(known) - before


def apply_edited(notes: Notes, before: Sequence[Note], text: str) -> None:
    """Make the changes by which `text` differs from `before`, keeping what others did meanwhile."""
    edited = loads(text)
    left = {note.id: note for note in before}
    session = next((note.session for note in before if note.scope == "task"), "")
    with notes.db.transaction():
        for fields in edited:
            old = left.pop(fields["id"], None)
            own = {key: value for key, value in fields.items() if key not in PROVENANCE}
            changes = {
                key: value for key, value in own.items() if not old or getattr(old, key) != value
            }
            if changes.get("scope") == "task":  # It would vanish without a session to belong to.
                changes |= {"session": session} if session else {"scope": "repo"}
            if changes and old and notes.get(old.id):
                notes.update(old.id, **changes)
            elif changes:
                notes.add(**{"session": session, **own, **changes})
        for id in left:
            if notes.get(id):
                notes.remove(id)


def _identity(fields: Fields) -> tuple[str, ...]:
    return tuple(fields[key] for key in ("kind", "text", "on_command", "on_path"))


def _fields(table: Fields, where: str) -> Fields:
    fields = DEFAULTS | {"created": _moment(table.pop("created", None), where)}
    for key, value in table.items():
        if key not in DEFAULTS:
            raise UsageError(f"{where} has an unknown key: {one_line(key, 40)}")
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = tuple(value)
        if type(value) is not (wanted := type(DEFAULTS[key])):
            raise UsageError(f"{where}: `{key}` must be {TYPES[wanted]}")
        if key in CHOICES and (value := str(value).strip().lower()) not in CHOICES[key]:
            raise UsageError(f"{where}: `{key}` is one of: {', '.join(CHOICES[key])}")
        if isinstance(value, str) and len(value) > TEXT_LIMIT:
            raise UsageError(f"{where}: `{key}` holds at most {TEXT_LIMIT:,} characters")
        fields[key] = clean(value) if isinstance(value, str) else value
    if not fields["text"]:
        raise UsageError(f"{where} has no `text`")
    return fields


def _moment(value: object, where: str) -> float:
    if value is None:
        return time.time()
    if not isinstance(value, date):
        raise UsageError(f"{where}: `created` must be a date, such as 2026-01-31")
    moment = datetime.fromisoformat(value.isoformat())
    return min(max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 0), time.time())
