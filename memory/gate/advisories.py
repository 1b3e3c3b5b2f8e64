"""Tracks the outcome of each advisory in a session, so that the gate does not repeat itself."""

import sqlite3
from enum import StrEnum
from typing import NamedTuple

from remind.memory.database import Database
from remind.memory.note import Note
from remind.memory.notes import Notes

# A count of repeats that no turn can use up. The count is stored, and a new turn discards it.
REPEAT_ALL_TURN = 1_000_000
# The `ignored` count after the user's override. If the action then fails, `confirm` adds one, and
# the count is zero: the user's decision does not count against the agent.
IGNORED_AFTER_USER_OVERRIDE = -1


class State(StrEnum):
    """The outcome of an advisory so far. The values are a stored format."""

    HELD = "held"  # The action was stopped, and the agent has not acted since.
    HEEDED = "heeded"  # The agent did something else.
    OVERRIDDEN = "overridden"  # The action was allowed to run anyway.
    CONFIRMED = "borne out"  # The action ran anyway and failed again.


class Hold(NamedTuple):
    """An earlier advisory about an action that the agent is now proposing again."""

    note_id: str
    repeats_left: int  # How many more times to give it. At zero, the action may run.


class Advisories:
    """The advisories of one session: a row for each note and action (`ParsedAction.key`)."""

    def __init__(self, db: Database, notes: Notes, session: str) -> None:
        self._db, self._notes, self._session = db, notes, session

    def find_hold(self, action_key: str, step: int) -> Hold | None:
        """Return the advisory that has just held this action, or is to be repeated for it."""
        rows = self._select(
            "action = ? AND (state = ? OR (state = ? AND step >= ?) OR ask_again)",
            *(action_key, State.HELD, State.HEEDED, step - 1),
        )
        return Hold(rows[0]["note"], rows[0]["ask_again"]) if rows else None

    def is_waived(self, note: Note, action_key: str) -> bool:
        """Return whether the note was overridden and its action has not failed since.

        A note that a person wrote is waived only for the action that overrode it.
        """
        rows = self._select("note = ? AND state = ?", note.id, State.OVERRIDDEN)
        return any(row["action"] == action_key or not is_binding(note) for row in rows)

    def add(self, note_id: str, action_key: str, step: int) -> int:
        """Record an advisory. Return how often the agent has ignored its note in this turn."""
        with self._db.transaction():
            # Other actions of the same step were proposed before the agent saw the advisory.
            seen = "note = ? AND state = ? AND (step < ? OR action = ?)"
            ignored = bool(self._select(seen, note_id, State.HELD, step, action_key))
            self._db.run(
                "INSERT INTO advisories (session, note, action, step, state, ignored) "
                "VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET step = excluded.step, "
                "state = excluded.state, by_user = 0, ignored = ignored + excluded.ignored",
                *(self._session, note_id, action_key, step, State.HELD, ignored),
            )
            self._notes.add_to_counter(note_id, "warned")
            return sum(row["ignored"] for row in self._select("note = ?", note_id))

    def repeat(self, note_id: str, times: int) -> None:
        """Hold the action this many more times if the agent proposes it again."""
        self._update("ask_again = ?", "note = ? AND state = ?", times, note_id, State.HELD)

    def repeat_once(self, note_id: str) -> None:
        """Hold the action one more time, unless the agent has already ignored the advisory."""
        self._update("ask_again = 1", "note = ? AND state = ? AND NOT ignored", note_id, State.HELD)

    def override(self, note_id: str, *, by_user: bool) -> None:
        """Allow the action that this note is holding to run."""
        self._update(
            "state = ?, ask_again = 0, by_user = ?",
            "note = ? AND state = ?",
            *(State.OVERRIDDEN, by_user, note_id, State.HELD),
        )
        if by_user:
            self._update("ignored = ?", "note = ?", IGNORED_AFTER_USER_OVERRIDE, note_id)

    def confirm(self, note_id: str) -> None:
        """Record that an overridden advisory was right: its action failed again."""
        self._update(
            "state = ?, ignored = ignored + 1",
            "note = ? AND state = ?",
            *(State.CONFIRMED, note_id, State.OVERRIDDEN),
        )

    def resolve(self, note_id: str) -> None:
        """Record that the note's condition is met, so that running its action overrides nothing."""
        if rows := self._select("note = ?", note_id):
            with self._db.transaction():
                if any(row["state"] == State.HELD for row in rows):
                    self._notes.add_to_counter(note_id, "heeded")
                sql = "DELETE FROM advisories WHERE session = ? AND note = ?"
                self._db.run(sql, self._session, note_id)

    def recent_note_ids(self, step: int) -> list[str]:
        """Return the notes that gave an advisory at this step or the one before."""
        return [row["note"] for row in self._select("step >= ?", step - 1)]

    def overridden_by_user(self, action_key: str) -> list[str]:
        """Return the ids of the notes that the user overrode in order to run this action."""
        return [row["note"] for row in self._select("action = ? AND by_user", action_key)]

    def record_action(self, action_key: str) -> set[str]:
        """Record that an action ran, and return the ids of the notes that it overrode.

        Advisories that were holding other actions count as heeded.
        """
        overridden = set()
        for row in self._select("state = ? OR action = ?", State.HELD, action_key):
            if row["action"] != action_key:
                self._mark_heeded(row)
            elif row["state"] != State.CONFIRMED:
                self._mark_overridden(row)
                overridden.add(row["note"])
        return overridden

    def new_turn(self) -> None:
        """Count open advisories as heeded, and forget all but the overridden ones.

        A note with a condition is overridden for one turn only: the next may meet it or not.
        """
        with self._db.transaction():
            for row in self._select("state = ?", State.HELD):
                self._mark_heeded(row)
            conditional = "SELECT id FROM notes WHERE unless_changed != '' OR unless_ran != ''"
            ended = f"state != ? OR note IN ({conditional})"
            sql = f"DELETE FROM advisories WHERE session = ? AND ({ended})"
            self._db.run(sql, self._session, State.OVERRIDDEN)
            self._update("ignored = 0", "ignored != 0")

    def _mark_heeded(self, row: sqlite3.Row) -> None:
        self._notes.add_to_counter(row["note"], "heeded")
        self._update(
            "state = ?", "note = ? AND action = ?", State.HEEDED, row["note"], row["action"]
        )

    def _mark_overridden(self, row: sqlite3.Row) -> None:
        if row["state"] == State.HEEDED:  # The agent only postponed the action.
            self._notes.add_to_counter(row["note"], "heeded", -1)
        self._update(
            "state = ?, ask_again = 0",
            "note = ? AND action = ?",
            *(State.OVERRIDDEN, row["note"], row["action"]),
        )

    def _select(self, condition: str, *params: object) -> list[sqlite3.Row]:
        sql = f"SELECT * FROM advisories WHERE ({condition}) AND session = ?"
        return self._db.rows(sql, *params, self._session)

    def _update(self, assignments: str, condition: str, *params: object) -> None:
        sql = f"UPDATE advisories SET {assignments} WHERE ({condition}) AND session = ?"
        self._db.run(sql, *params, self._session)


def is_binding(note: Note) -> bool:
    """Return whether a person wrote the note, which gives it priority over inferred notes."""
    return note.author in ("user", "team")
