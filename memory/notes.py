"""Queries and updates of the `notes` table, which all of a repository's sessions share."""

from __future__ import annotations

import json
import os
import re
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields as dataclass_fields
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, Literal, Self, get_args

from remind.core.errors import UsageError
from remind.core.paths import state_dir
from remind.core.redact import redact
from remind.core.text import one_line, printable
from remind.memory import moments
from remind.memory.database import FILE_NAME, Database
from remind.memory.gate.lookups import IS_DELIVERED_BY_GATE
from remind.memory.note import (
    KINDS,
    STANDING_KINDS,
    TEXT_LIMIT,
    Note,
    NoteAuthor,
    NoteKind,
    NoteScope,
    NoteStatus,
)
from remind.memory.user_store import UserStore, user_store_path
from remind.memory.words import is_unspaced

NOTE_FIELDS = [field.name for field in dataclass_fields(Note)]
BOOLEAN_FIELDS = ("pinned", "muted", "stale", "unverified", "on_finish", "auto_accept")
BOOLEAN_INDEXES = [NOTE_FIELDS.index(name) for name in BOOLEAN_FIELDS]
RESTS_ON_INDEX = NOTE_FIELDS.index("rests_on")
TEXT_FIELDS = ("text", "quote", "on_command", "on_path", "unless_changed", "unless_ran")
ALLOWED_FIELD_VALUES = {
    "kind": KINDS,
    "scope": get_args(NoteScope),
    "status": get_args(NoteStatus),
    "author": get_args(NoteAuthor),
}
# Conditions on a row of `notes`. Each takes one parameter, the session's id.
_IN_SCOPE = "(scope != 'task' OR session = ?)"
_VISIBLE = f"NOT removed AND {_IN_SCOPE}"
_ACTIVE = f"{_VISIBLE} AND status IN ('open', 'doing') AND NOT muted"
_HAS_TRIGGER = "(on_command != '' OR on_path != '' OR on_finish)"
_RECALLABLE = f"{_ACTIVE} AND NOT (stale OR {_HAS_TRIGGER} OR {IS_DELIVERED_BY_GATE})"
# A note with characters of a script that is written without spaces. The word index holds a whole
# phrase of such a script as one word. A partial index in format2/rules.sql repeats this condition.
_HAS_UNSPACED_SCRIPT = "text GLOB '*[\u0e00-\u0eff\u3040-\u9fff]*'"
MAX_LEFT_OVER_TODOS = 12
DIGESTED_BYTES = 4_000_000


class Notes:
    """A repository's notes.

    `root` is the folder of the files that notes depend on. Without it, files are not checked.
    `user_db` is the user's store. Without it, notes of scope `user` stay in `db`.
    """

    def __init__(
        self, db: Database, root: Path | None = None, user_db: Database | None = None
    ) -> None:
        self.db = db
        self.root = root
        self.user_store = UserStore(user_db, db) if user_db else None

    @classmethod
    def open(cls, root: Path) -> Self:
        """Return the notes of the repository at `root`, with the user's. The caller closes them."""
        return cls(Database(state_dir(root) / FILE_NAME), root, Database(user_store_path()))

    def refresh(self) -> None:
        """Take in the changes that other repositories have made to notes of scope `user`."""
        if self.user_store:
            self.user_store.refresh()

    def close(self) -> None:
        self.db.close()
        if self.user_store:
            self.user_store.db.close()

    def list(self, session: str = "") -> list[Note]:
        """Return the repository's notes and this session's task notes, oldest first."""
        return [*self._select(f"{_VISIBLE} ORDER BY number", session)]

    def get(self, id: str) -> Note | None:
        """Return the note with this id, unless it was deleted."""
        return next(iter(self._select("id = ? AND NOT removed", printable(id))), None)

    def triggered(self, session: str) -> Sequence[Note]:
        """Return the open, unmuted notes that have a command trigger or a path trigger."""
        return self._select(f"(on_command != '' OR on_path != '') AND {_ACTIVE}", session)

    def checked_by_code(self, session: str) -> Sequence[Note]:
        """Return the open, unmuted notes that have a condition or speak at the end of a turn."""
        return self._select(
            "number IN (SELECT number FROM notes WHERE on_finish UNION SELECT number FROM notes "
            f"WHERE unless_changed != '' OR unless_ran != '') AND NOT stale AND {_ACTIVE}",
            session,
        )

    def resting_on(self, path: str, session: str) -> Sequence[Note]:
        """Return the open, unmuted, current notes that depend on this file, newest first."""
        return self._select(
            "rests_on != '' AND NOT stale AND instr(rests_on, ?) "
            f"AND {_ACTIVE} ORDER BY number DESC LIMIT 50",
            *(f"{json.dumps(path)}:", session),
        )

    def of_kind(self, kind: NoteKind) -> Sequence[Note]:
        """Return every session's notes of one kind, newest first."""
        return self._select("kind = ? AND NOT removed ORDER BY number DESC", kind)

    def with_topic(self, topic: str) -> Note | None:
        """Return the note that code maintains under this topic, even if the user deleted it."""
        return next(iter(self._select("topic != '' AND topic = ?", topic)), None)

    def from_team_file(self) -> Sequence[Note]:
        """Return every note that came from the team's file, including deleted ones."""
        return self._select("topic != '' AND topic GLOB 'team *'")

    def standing(self, session: str) -> Sequence[Note]:
        """Return the notes that apply to every request: pinned notes, then rules and to-dos.

        Of the to-dos that models left in other sessions, only the newest are included.
        """
        left_by_model = "kind = 'todo' AND author IN ('memory', 'agent') AND session != ?"
        pinned = self._select(f"pinned AND {_ACTIVE} ORDER BY updated DESC LIMIT 200", session)
        others = self._select(
            f"kind IN ('requirement', 'preference', 'todo') AND NOT pinned AND {_ACTIVE} "
            f"AND NOT ({left_by_model}) "
            "ORDER BY scope != 'task', kind = 'todo', author = 'memory', number LIMIT 200",
            *(session, session),
        )
        left_over = self._select(
            f"{left_by_model} AND NOT pinned AND {_ACTIVE} ORDER BY number DESC LIMIT ?",
            *(session, session, MAX_LEFT_OVER_TODOS),
        )
        return [*pinned, *others, *reversed(left_over)]

    def lasting_rules(self) -> Sequence[Note]:
        """Return the rules that outlast a session, including deleted ones, newest first.

        The user's note with a trigger is a rule too, although its kind is `fact` by default.
        """
        has_trigger = "on_command != '' OR on_path != '' OR on_finish"
        return self._select(
            f"(kind IN ('requirement', 'preference') OR (author = 'user' AND ({has_trigger}))) "
            "AND scope != 'task' ORDER BY number DESC"
        )

    def recent_environment(self, session: str, limit: int) -> Sequence[Note]:
        """Return the recallable notes about the environment, most recently updated first."""
        condition = f"kind = 'environment' AND {_RECALLABLE} ORDER BY updated DESC LIMIT ?"
        return self._select(condition, session, limit)

    def written_in(self, session: str, limit: int) -> Sequence[Note]:
        """Return the notes that were written in this session, newest first."""
        condition = "session = ? AND NOT removed ORDER BY number DESC LIMIT ?"
        return self._select(condition, session, limit)

    def newest(self, session: str, limit: int) -> Sequence[Note]:
        """Return the session's visible notes among the last 100 searchable ones, newest first."""
        searchable = "number IN (SELECT rowid FROM note_words ORDER BY rowid DESC LIMIT 100)"
        condition = f"{searchable} AND {_VISIBLE} ORDER BY number DESC LIMIT ?"
        return self._select(condition, session, limit)

    def withdrawn(self, session: str, limit: int) -> Sequence[Note]:
        """Return deleted, muted and superseded notes, most recently updated first."""
        withdrawn = "(removed OR muted OR status = 'superseded')"
        condition = f"{withdrawn} AND {_IN_SCOPE} ORDER BY updated DESC LIMIT ?"
        return self._select(condition, session, limit)

    def changed_by_user(self, session: str, after_revision: int, limit: int) -> Sequence[Note]:
        """Return the notes that the user added, edited or deleted, latest change first."""
        condition = f"touched > ? AND {_IN_SCOPE} ORDER BY touched DESC LIMIT ?"
        return self._select(condition, after_revision, session, limit)

    def count_changed_by_user(self, session: str, after_revision: int) -> int:
        """Return how many notes `changed_by_user` would return without a limit."""
        sql = f"SELECT count(*) FROM notes WHERE touched > ? AND {_IN_SCOPE}"
        return int(self.db.rows(sql, after_revision, session)[0][0])

    def eviction_candidates(self, keep: int) -> Sequence[Note]:
        """Return the memory agent's repository notes, except for the `keep` most useful.

        Least useful are closed notes, then stale, unverified, unquoted, unused and old ones.
        Notes that the user pinned or changed are neither counted nor returned.
        """
        return self._select(
            "author = 'memory' AND scope = 'repo' AND NOT (pinned OR touched OR removed) "
            "ORDER BY status != 'open', stale, unverified, quote = '', used + heeded = 0, "
            "updated DESC LIMIT -1 OFFSET ?",
            keep,
        )

    def search_visible(self, words: Iterable[str], session: str, limit: int) -> Sequence[Note]:
        """Return the best matches for any of `words`. The gate's failure notes are not indexed."""
        return self._search(words, limit, _VISIBLE, session)

    def search_recallable(self, words: Iterable[str], session: str, limit: int) -> Sequence[Note]:
        """Search the open, unmuted, current notes that the gate does not deliver at an action."""
        return self._search(words, limit, _RECALLABLE, session)

    def search_with_deleted(self, words: Iterable[str], session: str, limit: int) -> Sequence[Note]:
        """Search the visible notes and the notes that the user deleted."""
        return self._search(words, limit, _IN_SCOPE, session)

    def has_text(self, text: str) -> bool:
        """Return whether a note has exactly this text, even one that the user deleted."""
        return bool(self._select("text = ? LIMIT 1", text))

    def has_open_work(self, session: str) -> bool:
        """Return whether only a review can tell that a rule or a to-do of this session is unmet."""
        return any(
            note.kind in STANDING_KINDS
            and not (note.has_condition or note.is_left_over_in(session))
            for note in self.standing(session)
        )

    def user_corrections(self) -> Sequence[tuple[str, Note, Note | None]]:
        """Return the memory agent's notes that the user edited or deleted.

        Each item is the note's id, the note as it was written, and the note now, or `None`.
        """
        corrections = []
        for written in self._select("author = 'memory' AND (removed OR touched)"):
            # Replaced text is kept as a later, removed row with the same creation time.
            [original] = self._select("created = ? ORDER BY number LIMIT 1", written.created)
            corrections.append((original.id, written, self.get(original.id)))
        return corrections

    def add_to_counter(
        self, id: str, counter: Literal["warned", "heeded", "wrong"], amount: int = 1
    ) -> None:
        """Change one of a note's advisory counters. This does not count as editing the note."""
        with self._changing(id):
            self.db.run(f"UPDATE notes SET {counter} = {counter} + ? WHERE id = ?", amount, id)

    def revision(self) -> int:
        """Return a number that increases whenever any process changes a note."""
        return int(self.db.rows("SELECT number FROM revision")[0][0])

    def add(
        self,
        text: str,
        *,
        kind: NoteKind = "fact",
        scope: NoteScope = "repo",
        author: NoteAuthor = "user",
        **fields: Any,
    ) -> Note:
        """Store a new note. Raises UsageError if a field is invalid."""
        created = fields.get("created", time.time())
        given = {"text": text, "kind": kind, "scope": scope, "author": author}
        values = self._validated_columns(
            {"created": created, "updated": created, **given, **fields}
        )
        with self.db.transaction():
            if author == "user":
                values["touched"] = self.revision() + 1
            id = f"n{self._insert(values)}"
            self._publish(id)
            return self._existing(id)

    def update(self, id: str, *, by: NoteAuthor = "user", **fields: Any) -> Note:
        """Change a note's fields, and return the note.

        Unless `by` is the gate, changing the text makes `by` the author, clears `stale` and
        `unverified`, and records the current contents of the files that the note depends on.
        """
        with self._changing(id):
            old = self._existing(id)
            if by != "gate" and fields.get("text", old.text) != old.text:
                fresh = {"stale": False, "unverified": False, "rests_on": old.rests_on}
                fields = {"author": by, **fresh, **fields}
                if by == "user":
                    fields["quote"] = ""
                    self._keep_replaced_text(old)
            values = self._validated_columns({"updated": time.time(), **fields})
            if by == "user":
                values["touched"] = self.revision() + 1
            changes = ", ".join(f"{name} = ?" for name in values)
            self.db.run(f"UPDATE notes SET {changes} WHERE id = ?", *values.values(), id)
            return self._existing(id)

    def remove(self, id: str, *, by: NoteAuthor = "user") -> None:
        """Delete a note.

        If the user deletes it, the row is kept, so that the note can be restored and the memory
        agent cannot add it again.
        """
        with self._changing(id):
            self._existing(id)
            if by == "user":
                self._set_removed(id, removed=True)
            else:
                if self.user_store:
                    self.user_store.withdraw(id)
                self.db.run("DELETE FROM notes WHERE id = ?", id)

    def restore(self, id: str) -> Note:
        """Undo the user's deletion of a note."""
        with self._changing(id):
            self._set_removed(id, removed=False)
            return self._existing(id)

    def count_use(self, ids: Sequence[str]) -> None:
        """Record that these notes were recalled or cited."""
        if ids:
            placeholders = ", ".join("?" * len(ids))
            self.db.run(f"UPDATE notes SET used = used + 1 WHERE id IN ({placeholders})", *ids)

    def check_files(self, changed: Sequence[str] = ()) -> None:
        """Mark a note as stale if a file that it depends on has changed or is in `changed`."""
        rows = self.db.rows("SELECT id, rests_on FROM notes WHERE rests_on != '' AND NOT stale")
        stored = {id: json.loads(digests) for id, digests in rows}
        current = {path: self._digest(path) for path in set().union(*stored.values())}
        for id, digests in stored.items():
            differs = self.root and any(
                old and old != current[path] for path, old in digests.items()
            )
            if differs or digests.keys() & changed:
                self.db.run("UPDATE notes SET stale = 1 WHERE id = ?", id)

    @contextmanager
    def _changing(self, id: str) -> Iterator[None]:
        """Change a note atomically. A note of scope `user` is refreshed first, and published."""
        with self.db.transaction():
            if self.db.rows("SELECT 1 FROM notes WHERE id = ? AND uid NOT NULL", printable(id)):
                self.refresh()
            yield
            self._publish(id)

    def _publish(self, id: str) -> None:
        if self.user_store:
            self.user_store.publish(id)

    def _select(self, condition: str, *params: object) -> Sequence[Note]:
        rows = self.db.rows(
            f"SELECT {', '.join(NOTE_FIELDS)} FROM notes WHERE {condition}", *params
        )
        return [_note_from_row(row) for row in rows]

    def _search(
        self, words: Iterable[str], limit: int, condition: str, *params: object
    ) -> Sequence[Note]:
        """Return the notes that match any of `words` and the SQL condition, best match first.

        The words come from `words.search_terms`. One that ends with `*` is a prefix.
        """
        terms = [*words]
        indexed = self._search_index(
            [t for t in terms if not is_unspaced(t)], limit, condition, *params
        )
        scanned = self._search_unspaced(terms, limit, condition, *params)
        alternating = chain.from_iterable(zip_longest(scanned, indexed))
        return [*{note.id: note for note in alternating if note}.values()][:limit]

    def _search_unspaced(
        self, terms: Sequence[str], limit: int, condition: str, *params: object
    ) -> Sequence[Note]:
        """Rank the notes in scripts without spaces by how many of the terms they contain."""
        score = "(SELECT count(*) FROM json_each(?) WHERE instr(lower(notes.text), value))"
        wanted = json.dumps([term for term in terms if is_unspaced(term) or len(term) > 2])
        return self._select(
            f"number IN (SELECT number FROM notes WHERE {_HAS_UNSPACED_SCRIPT}) AND {condition} "
            f"AND {score} ORDER BY {score} DESC, number DESC LIMIT ?",
            *(*params, wanted, wanted, limit),
        )

    def _search_index(
        self, terms: Sequence[str], limit: int, condition: str, *params: object
    ) -> Sequence[Note]:
        quoted = ('"' + term.replace('"', '""') + '"' for term in terms)
        query = " OR ".join(re.sub(r'\*"$', '"*', term) for term in quoted)
        if not query:
            return []
        rows = self.db.rows(
            f"SELECT {', '.join(f'notes.{name}' for name in NOTE_FIELDS)} FROM note_words "
            f"CROSS JOIN notes ON number = note_words.rowid WHERE note_words MATCH ? "
            f"AND {condition} ORDER BY bm25(note_words) LIMIT ?",
            *(query, *params, limit),
        )
        return [_note_from_row(row) for row in rows]

    def _existing(self, id: str) -> Note:
        if note := self.get(id):
            return note
        raise UsageError(f"There is no note {one_line(id, 40)}. See: remind notes list")

    def _insert(self, values: dict[str, Any]) -> int:
        placeholders = ", ".join("?" * len(values))
        sql = f"INSERT INTO notes ({', '.join(values)}) VALUES ({placeholders})"
        return self.db.run(sql, *values.values())

    def _keep_replaced_text(self, old: Note) -> None:
        """Store the old text as a deleted note, so that the memory agent cannot restore it."""
        kept = {name: getattr(old, name) for name in ("text", "kind", "scope", "author", "session")}
        if old.scope == "user":
            kept["scope"] = "repo"
        self._insert({**kept, "created": old.created, "updated": time.time(), "removed": True})

    def _set_removed(self, id: str, removed: bool) -> None:
        sql = "UPDATE notes SET removed = ?, updated = ?, touched = ? WHERE id = ?"
        self.db.run(sql, removed, time.time(), self.revision() + 1, id)

    def _validated_columns(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Validate fields and return them as column values, with their text sanitized."""
        values = dict(fields)
        for name, value in fields.items():
            if name not in NOTE_FIELDS or name == "id":
                raise TypeError(f"a note has no field {name!r} to set")
            if name in ALLOWED_FIELD_VALUES and value not in ALLOWED_FIELD_VALUES[name]:
                raise UsageError(
                    f"A note's {name} must be one of: {', '.join(ALLOWED_FIELD_VALUES[name])}."
                )
            if name in TEXT_FIELDS:
                if len(value) > TEXT_LIMIT:
                    raise UsageError(f"A note's {name} can have at most {TEXT_LIMIT:,} characters.")
                values[name] = sanitize(value)
        # A note for all repositories keeps an absolute path, which names only one of them.
        values = moments.clean(values, None if values.get("scope") == "user" else self.root)
        if values.get("text") == "":
            raise UsageError("A note needs some text.")
        if "fix" in values:
            values["fix"] = sanitize(values["fix"])
        if "rests_on" in values:
            paths = [self._relative_path(sanitize(path)) for path in values["rests_on"]]
            values["rests_on"] = json.dumps({p: self._digest(p) for p in paths}) if paths else ""
        return values

    def _relative_path(self, path: str) -> str:
        return os.path.normpath(path).removeprefix(f"{self.root}/" if self.root else "")

    def _digest(self, path: str) -> str:
        if not self.root:
            return ""
        file = self.root / path
        try:
            if not file.is_file():  # Opening a pipe would block.
                return "other" if file.exists() else "missing"
            with file.open("rb") as stream:
                return f"{file.stat().st_size}:{zlib.crc32(stream.read(DIGESTED_BYTES)):x}"
        except OSError:
            return "unreadable"


def sanitize(text: str) -> str:
    """Remove secrets, escape sequences and surrounding whitespace."""
    return redact(printable(text)).strip()


def _note_from_row(row: sqlite3.Row) -> Note:
    values = [*row]
    for index in BOOLEAN_INDEXES:
        values[index] = bool(values[index])
    values[RESTS_ON_INDEX] = (
        tuple(json.loads(values[RESTS_ON_INDEX])) if values[RESTS_ON_INDEX] else ()
    )
    return Note(*values)
