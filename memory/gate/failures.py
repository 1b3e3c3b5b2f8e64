"""Store failures, and keep a note for each failure that can cause an advisory."""

import json
from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand
from remind.bash.effects import PACKAGES_INSTALLED
from remind.core.text import one_line
from remind.memory.database import Database
from remind.memory.gate import causes
from remind.memory.gate.cause import VAGUE_EFFECTS, Cause
from remind.memory.gate.dependencies import Dependency
from remind.memory.gate.machine_failures import generic_form
from remind.memory.notes import Notes
from remind.memory.workspace import Workspace

# SQL for the items of a JSON array parameter, to follow `IN`.
JSON_ITEMS = "(SELECT value FROM json_each(?))"
LIVE_WITH_CAUSE = f"live AND cause IN {JSON_ITEMS}"
# With no workspace, a missing program or module is assumed to stay missing for this many user turns
# for each time that it failed.
TURNS_PER_FAILURE = 25
# Ends a fix that was run outside the sandbox, which may be the only reason why it worked.
OUTSIDE_SANDBOX = "# run outside the sandbox"


class Failure(NamedTuple):
    """A row of the table `failures`. The fields are its columns, which schema.sql explains."""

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
    generic_call: str = ""

    @property
    def trusted(self) -> bool:
        """Whether its consecutive failures outnumber its advisories that proved wrong."""
        return self.streak > self.wrong

    @property
    def is_active(self) -> bool:
        """Whether the failure can cause an advisory."""
        return self.live and self.trusted

    @property
    def command(self) -> SimpleCommand | None:
        """The simple command that failed, in the shell state that it had."""
        commands = ParsedCommand(self.call, ShellContext(self.cwd, self.environment)).commands
        return commands[0] if commands and commands[0].words else None

    def holds(self, workspace: Workspace | None, dependency: Dependency) -> bool:
        """Whether its cause is still present, as far as a probe can tell."""
        probe = causes.named(self.cause).probe
        if not (workspace and probe):
            return True
        stamp = probe(workspace, dependency, self.error)
        return stamp is not None and self.stamp in (stamp, None)

    def is_invalidated_by(
        self, effects: set[str], installs: Sequence[SimpleCommand], *, can_probe: bool
    ) -> bool:
        """Whether `effects` may have fixed it. `installs` are the commands that install."""
        cause = causes.named(self.cause)
        if self.relapses and not cause.installable:
            effects = effects - VAGUE_EFFECTS  # It has already outlasted such changes.
        is_fixed_by = cause.is_fixed_by_install
        if is_fixed_by and not any(is_fixed_by(self, install) for install in installs):
            effects = effects - {PACKAGES_INSTALLED}
        return cause.is_invalidated_by(effects, can_probe=can_probe)

    @property
    def summary(self) -> str:
        return f"`{one_line(self.action.removeprefix('$ '), 100)}` failed: {self.error}"


class Failures:
    """The stored failures of one repository, across all of its sessions."""

    def __init__(self, db: Database, notes: Notes) -> None:
        self.db, self.notes = db, notes

    def find(self, keys: Iterable[str]) -> dict[str, Failure]:
        """Return the stored failures that have one of `keys`, by key."""
        found = self._select(f"key IN {JSON_ITEMS}", json.dumps([*keys]))
        return {failure.key: failure for failure in found}

    def since(self, session: str, step: int) -> list[Failure]:
        """Return the failures that last occurred in `session`, at `step` or later."""
        return self._select("session = ? AND step >= ?", session, step)

    def with_notes(self, note_ids: Iterable[str]) -> list[Failure]:
        """Return the failures that these notes describe."""
        return self._select(f"note IN {JSON_ITEMS}", json.dumps([*note_ids]))

    def with_recent_note(self, since: float, limit: int) -> list[Failure]:
        """Return the failures that have a note and last occurred after `since`, newest first."""
        return self._select("note NOT NULL AND at > ? ORDER BY at DESC LIMIT ?", since, limit)

    def live(self, of: Iterable[Cause], limit: int = -1) -> list[Failure]:
        """Return the live failures of these causes. SQLite reads a negative limit as no limit."""
        return self._select(f"{LIVE_WITH_CAUSE} LIMIT ?", _names(of), limit)

    def relapsing(self) -> list[Failure]:
        """Return the failures that seem fixed, but have returned in a later session before."""
        return self._select("relapses AND NOT live AND turns <= ?", TURNS_PER_FAILURE)

    def count_turn(self, of: Iterable[Cause]) -> list[Failure]:
        """Count a turn for the live failures of these causes, and return the expired ones."""
        names = _names(of)
        self.db.run(f"UPDATE failures SET turns = turns + 1 WHERE {LIVE_WITH_CAUSE}", names)
        return self._select(f"{LIVE_WITH_CAUSE} AND turns > streak * ?", names, TURNS_PER_FAILURE)

    def invalidate(
        self,
        effects: set[str],
        installs: Sequence[SimpleCommand] = (),
        *,
        can_probe: bool,
        keep: Container[str] = (),
    ) -> None:
        """Deactivate the failures that `effects` may have fixed, except those with a key in `keep`.

        With `can_probe`, most causes that have a probe stay live, for the probe to decide later.
        """
        affected = causes.where(lambda cause: cause.is_invalidated_by(effects, can_probe=can_probe))
        invalid = [
            failure
            for failure in self.live(affected)
            if failure.is_invalidated_by(effects, installs, can_probe=can_probe)
        ]
        file_names = json.dumps([effect for effect in effects if not effect.startswith("<")])
        for failure in self._select(f"live AND file IN {JSON_ITEMS}", file_names):
            probe_decides = can_probe and causes.named(failure.cause).probe
            is_flag = failure.file.startswith("--")  # No probe sees that an edit added the flag.
            if is_flag or not probe_decides:
                invalid.append(failure)
        for failure in dict.fromkeys(invalid):
            if failure.key not in keep:
                self.save(failure._replace(live=False))

    def save(self, failure: Failure, *, new_occurrence: bool = False) -> None:
        """Store the failure, and add, update or remove its note so that only active ones have one.

        A note that the user deleted is restored only with `new_occurrence`. A note that is pinned
        or muted, or that someone else has edited, is never removed.
        """
        note = self.notes.get(failure.note) if failure.note else None
        deleted_by_user = failure.note and not note
        if deleted_by_user and not new_occurrence:
            self._store(failure._replace(relapses=False))
            return
        shared = generic_form(failure) if self.notes.user_store and failure.is_active else None
        if failure.is_active:
            shown = shared or failure
            fields: dict[str, Any] = {
                name: getattr(failure, name) for name in ("session", "step", "wrong")
            }
            fields |= {"fix": shown.fix, "scope": "user" if shared else "repo"}
            if not note:
                note = self.notes.add(
                    shown.summary, kind="failure", author="gate", created=failure.at, **fields
                )
            elif note.author == "gate":
                self.notes.update(note.id, by="gate", text=shown.summary, status="open", **fields)
        elif note and not (note.pinned or note.muted or note.author != "gate"):
            self.notes.remove(note.id, by="gate")
            note = None
        self._store(failure._replace(note=note.id if note else None))
        if shared and note:
            self._share(shared, note.id)

    def adopt_shared(self) -> None:
        """Copy the failures of the machine's programs that other repositories have recorded."""
        store = self.notes.user_store
        if not (store and store.db.path.exists()):
            return
        self.notes.refresh()
        sql = "SELECT uid, failures.* FROM failures JOIN notes ON note = notes.id"
        for uid, *row in store.db.rows(sql):
            for (note_id,) in self.db.rows("SELECT id FROM notes WHERE uid = ?", uid):
                shared = Failure(*row)._replace(note=note_id)
                local = self.find([shared.key]).get(shared.key)
                if local is None or local.note is None or local.at < shared.at:
                    self._store(shared)
                elif shared.fix and not local.fix:
                    self._store(local._replace(fix=shared.fix))

    def _share(self, failure: Failure, note_id: str) -> None:
        """Write a failure to the user's store, where its note has another id."""
        assert self.notes.user_store
        db = self.notes.user_store.db
        for (uid,) in self.db.rows("SELECT uid FROM notes WHERE id = ? AND uid NOT NULL", note_id):
            for (shared_id,) in db.rows("SELECT id FROM notes WHERE uid = ?", uid):
                Failures(db, self.notes)._store(failure._replace(note=shared_id))

    def _select(self, condition: str, *params: object) -> list[Failure]:
        rows = self.db.rows(f"SELECT * FROM failures WHERE {condition}", *params)
        return [Failure(*row) for row in rows]

    def _store(self, failure: Failure) -> None:
        placeholders = ", ".join("?" * len(failure))
        self.db.run(f"INSERT OR REPLACE INTO failures VALUES ({placeholders})", *failure)


def _names(selected: Iterable[Cause]) -> str:
    return json.dumps([cause.name for cause in selected])
