"""Storage for a session's past actions (table `deeds`) and for known mistakes (`mistakes`)."""

import posixpath
from typing import NamedTuple

from remind.memory.database import Database
from remind.memory.gate.edits.blame import BlamePriority
from remind.memory.gate.edits.fingerprints import Fingerprint, same_file
from remind.memory.gate.keys import digest

RECENT_EDITS = 20  # How far back a check or a revert is related to earlier edits.


class ActionSummary(NamedTuple):
    """What is kept of an action in order to recognise it and to show it later."""

    key: str  # `ParsedAction.key`.
    label: str  # One redacted line, such as `edit app.py` or `$ make clean`.
    fingerprint: Fingerprint | None  # None unless the action is an edit.


class LoggedEdit(NamedTuple):
    """An edit that was applied in this session."""

    id: int
    step: int
    key: str
    label: str
    fingerprint: Fingerprint
    # None until a check has run after the edit. Then the check's error, or an empty string once a
    # check has passed or the edit has been reverted.
    failed_check: str | None

    @property
    def summary(self) -> ActionSummary:
        return ActionSummary(self.key, self.label, self.fingerprint)


class Mistake(NamedTuple):
    """A known mistake: the note that explains it, and the label of the original action."""

    note_id: str
    label: str


class ActionLog:
    """The actions that ran in one session, and its pending edits (proposed but not yet run).

    Pending edits are rows without a step. They are stored, not held in memory, because hooks
    check an action in one process and record its outcome in another.
    """

    def __init__(self, db: Database, session: str) -> None:
        self._db, self._session = db, session

    def add(
        self, action: ActionSummary, step: int, priority: BlamePriority, *, is_revert: bool
    ) -> None:
        """Log an action that ran. A revert is never blamed for a check that fails later."""
        self._insert(action, step, priority, failed_check="" if is_revert else None)

    def add_pending(self, edit: ActionSummary) -> None:
        with self._db.transaction():
            self.pop_pending(edit.key)
            self._insert(edit, None, BlamePriority.NONE, failed_check=None)

    def pop_pending(self, key: str) -> Fingerprint | None:
        """Remove the pending edit with this key, if there is one, and return its fingerprint."""
        source = "FROM deeds WHERE session = ? AND step IS NULL AND key = ?"
        rows = self._db.rows(f"SELECT fingerprint {source}", self._session, key)
        if not rows:
            return None
        self._db.run(f"DELETE {source}", self._session, key)
        return Fingerprint.loads(rows[0]["fingerprint"])

    def clear_pending(self) -> None:
        self._db.run("DELETE FROM deeds WHERE session = ? AND step IS NULL", self._session)

    def recent_edits(self) -> list[LoggedEdit]:
        """Return the latest edits, newest first."""
        rows = self._db.rows(
            "SELECT id, step, key, action, fingerprint, failed_check FROM deeds "
            "WHERE session = ? AND fingerprint != '' AND step IS NOT NULL ORDER BY id DESC LIMIT ?",
            self._session,
            RECENT_EDITS,
        )
        return [
            LoggedEdit(id, step, key, label, Fingerprint.loads(fingerprint), failed_check)
            for id, step, key, label, fingerprint, failed_check in rows
        ]

    def set_failed_check(self, edit: LoggedEdit, error: str) -> None:
        self._db.run("UPDATE deeds SET failed_check = ? WHERE id = ?", error, edit.id)

    def blamed_in_step(self, step: int) -> list[ActionSummary]:
        """Return the step's writes in order, or else its one action with the highest priority."""
        writes = self._ranked("step = ? AND weight = ?", step, BlamePriority.WRITE)
        if writes:
            return writes[::-1]
        return self._ranked("step = ? AND weight > ?", step, BlamePriority.NONE, limit=1)

    def last_edit(self) -> list[ActionSummary]:
        """Return at most one action: the latest write, or else the latest possible change."""
        return self._ranked("weight >= ?", BlamePriority.CHANGE, limit=1)

    def _ranked(self, condition: str, *params: int, limit: int = -1) -> list[ActionSummary]:
        """Select by priority, then newest first. SQLite reads a negative limit as no limit."""
        rows = self._db.rows(
            f"SELECT key, action, fingerprint FROM deeds WHERE session = ? AND {condition} "
            "ORDER BY weight DESC, id DESC LIMIT ?",
            *(self._session, *params, limit),
        )
        return [
            ActionSummary(key, label, Fingerprint.loads(fingerprint) if fingerprint else None)
            for key, label, fingerprint in rows
        ]

    def _insert(
        self,
        action: ActionSummary,
        step: int | None,
        priority: BlamePriority,
        failed_check: str | None,
    ) -> None:
        fingerprint = action.fingerprint.dumps() if action.fingerprint else ""
        self._db.run(
            "INSERT INTO deeds (session, step, key, action, fingerprint, weight, failed_check) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(self._session, step, action.key, action.label, fingerprint, priority, failed_check),
        )


class MistakeStore:
    """The repository's known mistakes. Deleting a mistake's note deletes the mistake too."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, action: ActionSummary, note_id: str, *, refused: bool) -> None:
        """Store a mistake. `refused` means that the action was rejected before it could run."""
        key, fingerprint = action.key, ""
        if action.fingerprint:
            key, fingerprint = _file_key(action.fingerprint.path), action.fingerprint.dumps()
        self._db.run(
            "INSERT INTO mistakes (key, fingerprint, action, refused, note) VALUES (?, ?, ?, ?, ?)",
            *(key, fingerprint, action.label, refused, note_id),
        )

    def repeated_by(self, key: str, edit: Fingerprint | None) -> list[Mistake]:
        """Return the mistakes that an action with this key and edit would repeat, newest first."""
        rows = self._db.rows(
            "SELECT note, action, fingerprint FROM mistakes WHERE key IN (?, ?) "
            "ORDER BY rowid DESC",
            *(key, _file_key(edit.path) if edit else ""),
        )
        return [
            Mistake(note_id, label)
            for note_id, label, stored in rows
            if not stored or (edit and edit.repeats(Fingerprint.loads(stored)))
        ]

    def edits_of_file(self, path: str) -> dict[str, Fingerprint]:
        """Return the mistaken edits of this file by the id of their note, newest first."""
        sql = "SELECT note, fingerprint FROM mistakes WHERE key = ? ORDER BY rowid DESC LIMIT 50"
        rows = self._db.rows(sql, _file_key(path))
        edits = ((id, Fingerprint.loads(stored)) for id, stored in rows)
        return {id: edit for id, edit in edits if same_file(edit.path, path)}

    def is_disproved_by_success(self, note_id: str) -> bool:
        """Return whether the note's mistake is a refused action, or an action other than an edit.

        A wrong edit applied cleanly the first time, so applying it again proves nothing.
        """
        sql = "SELECT 1 FROM mistakes WHERE note = ? AND (refused OR fingerprint = '')"
        return bool(self._db.rows(sql, note_id))


def _file_key(path: str) -> str:
    """Key edits by file name alone, so that absolute and relative paths find each other."""
    return digest("file", posixpath.basename(path))
