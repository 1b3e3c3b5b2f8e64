"""The remembered failures, and the notes that show them."""

import json
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from remind.core.text import one_line
from remind.memory.database import Database
from remind.memory.gate import causes
from remind.memory.gate.causes import CAUSES
from remind.memory.notes import Notes

EACH = "(SELECT value FROM json_each(?))"
TURNS = 25  # How long one sighting of a missing program or module is believed, unchecked.


class Failure(NamedTuple):
    """A row of `failures`; schema.sql explains the columns."""

    key: str
    cause: str
    name: str
    file: str
    action: str
    call: str
    cwd: str
    environment: str
    error: str
    stamp: str | None
    at: float
    session: str
    step: int
    changes: int
    streak: int = 1
    wrong: int = 0
    fix: str = ""
    turns: int = 0
    relapses: bool = False
    live: bool = True
    note: str | None = None

    @property
    def trusted(self) -> bool:
        """Each advisory that proved wrong must be paid for with one more failure in a row."""
        return self.streak > self.wrong

    @property
    def summary(self) -> str:
        return f"`{one_line(self.action.removeprefix('$ '), 100)}` failed: {self.error}"


class Failures:
    def __init__(self, db: Database, notes: Notes) -> None:
        self.db, self.notes = db, notes

    def find(self, keys: Iterable[str]) -> dict[str, Failure]:
        found = self.where(f"key IN {EACH}", json.dumps([*keys]))
        return {failure.key: failure for failure in found}

    def since(self, session: str, step: int) -> list[Failure]:
        return self.where("session = ? AND step >= ?", session, step)

    def live(self, names: Iterable[str]) -> list[Failure]:
        """The failures with these causes that still stand."""
        condition = f"live AND cause IN {EACH}"
        return self.where(condition, json.dumps([*names]))

    def lift(self, effects: set[str], *, probing: bool, but: Container[str] = ()) -> None:
        """End the failures that `effects` may have mended."""
        ended = self.live(causes.lifted(effects, probing))
        files = json.dumps([effect for effect in effects if not effect.startswith("<")])
        for failure in self.where(f"live AND file IN {EACH}", files):
            if not (probing and CAUSES[failure.cause].probe) or failure.file.startswith("--"):
                ended.append(failure)
        for failure in dict.fromkeys(ended):
            if failure.key not in but:
                self.save(failure._replace(live=False))

    def save(self, failure: Failure, *, anew: bool = False) -> None:
        """Store it, with a note for as long as the gate would speak of it.

        One whose note the user deleted stays silent until it has failed `anew`.
        """
        note = self.notes.get(failure.note) if failure.note else None
        if failure.note and not note and not anew:
            self._store(failure._replace(relapses=False))
            return
        if failure.live and failure.trusted:
            shown: dict[str, Any] = {
                name: getattr(failure, name) for name in ("session", "step", "fix", "wrong")
            }
            if not note:
                note = self.notes.add(
                    failure.summary, kind="failure", author="gate", created=failure.at, **shown
                )
            elif note.author == "gate":
                self.notes.update(note.id, by="gate", text=failure.summary, status="open", **shown)
        elif note and not (note.pinned or note.muted or note.author != "gate"):
            self.notes.remove(note.id, by="gate")
            note = None
        self._store(failure._replace(note=note.id if note else None))

    def where(self, condition: str, *params: object) -> list[Failure]:
        rows = self.db.rows(f"SELECT * FROM failures WHERE {condition}", *params)
        return [Failure(*row) for row in rows]

    def _store(self, failure: Failure) -> None:
        marks = ", ".join("?" * len(failure))
        self.db.run(f"INSERT OR REPLACE INTO failures VALUES ({marks})", *failure)
