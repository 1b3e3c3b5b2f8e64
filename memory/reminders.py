"""A review's reminder waits in the store, and is checked again at the moment of delivery."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from remind.memory.activity import ActivityEntry, ActivityLog
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.memory.words import alike, share, stems

if TYPE_CHECKING:  # A hook would wait for these before every action.
    from remind.memory.events import MemoryEvent, ReminderStatus

WINDOW = 8  # Steps that a review reads; a reminder older than that is about other work.
SAYS_IT_FAILED = r"(?i)fail|error|not found|missing|exit|denied|n[o']t work|no rule|n[o']t exist"


class Reminders:
    def __init__(
        self,
        notes: Notes,
        activity: ActivityLog,
        emit: Callable[[MemoryEvent], None],
        gate_on: bool,
        drop_repeats: bool = True,
    ) -> None:
        self.db, self.notes, self.activity, self.emit = notes.db, notes, activity, emit
        self.gate_on = gate_on
        self.drop_repeats = drop_repeats

    def offer(
        self, review: int, seen: ActivityEntry, revision: int, text: str, cites: Sequence[str]
    ) -> None:
        """Queue the reminder of a review that read up to `seen`, and the notes at `revision`."""
        self.db.run(
            "INSERT INTO reminders VALUES (?, ?, ?, ?, ?, ?, ?, '')",
            *(review, self.activity.session, seen.step, seen.id, revision, text, json.dumps(cites)),
        )

    def take(self) -> str | None:
        """The newest reminder that still holds, once. Every other waiting one is dropped."""
        if not self._with_fate(""):
            return None
        from remind.memory.events import ReminderSettled

        chosen: str | None = None
        settled = []
        with self.db.transaction():
            for row in self._with_fate(""):
                fate = self._objection(row) or ("stale" if chosen else "delivered")
                self.db.run("UPDATE reminders SET fate = ? WHERE review = ?", fate, row["review"])
                settled.append(ReminderSettled(row["review"], fate))
                if fate == "delivered":
                    chosen = row["text"]
                    self.activity.add("reminder", row["text"])
                    self.notes.count_use(json.loads(row["cites"]))
        for event in settled:
            self.emit(event)
        return chosen

    def _with_fate(self, fate: str) -> list[sqlite3.Row]:
        sql = "SELECT * FROM reminders WHERE session = ? AND fate = ? ORDER BY review DESC LIMIT 50"
        return self.db.rows(sql, self.activity.session, fate)

    def _objection(self, row: sqlite3.Row) -> ReminderStatus | None:
        text = row["text"]
        earlier = self._with_fate("delivered") if self.drop_repeats else []
        if any(alike(text, old["text"]) for old in earlier):
            return "repeat"
        user_spoke = self.activity.entries("kind = 'user' AND id > ?", row["entry"])
        if user_spoke or self.activity.state().step - row["step"] > WINDOW:
            return "stale"

        cited = [self.notes.get(id) for id in json.loads(row["cites"])]
        if any(note and note.muted for note in cited):
            return "muted"
        if any(note is None or note.touched > row["revision"] for note in cited):
            return "stale"
        grounds = [note for note in cited if note and note.status == "open" and not note.stale]
        if cited and not grounds:
            return "stale"
        if not cited and (closed := self._closed_note_in(text)):
            return "muted" if closed.muted else "stale"
        return "gate" if self.gate_on and self._is_the_gates(text, grounds, row["step"]) else None

    def _closed_note_in(self, text: str) -> Note | None:
        """Where a reminder cites nothing, its words must show what it rests on."""
        closed = self.notes.where(
            "(removed OR muted OR status = 'superseded') AND (scope = 'repo' OR session = ?) "
            "ORDER BY updated DESC LIMIT 50",
            self.activity.session,
        )
        telling = (note for note in closed if len(stems(note.text)) > 1)
        return next((note for note in telling if share(note.text, text) >= 0.7), None)

    def _is_the_gates(self, text: str, grounds: Sequence[Note], step: int) -> bool:
        """Whether the gate has just said this, or will say it at the action."""
        if grounds and all((note.kind, note.author) == ("failure", "gate") for note in grounds):
            return True
        actions = []
        for said in self.activity.entries("kind = 'advisory' AND step >= ?", step - 1):
            if {note.id for note in grounds} == {said.note} or share(text, said.text) >= 0.7:
                return True
            actions.append(said.detail)
        if not grounds:
            known = "SELECT action FROM failures WHERE note NOT NULL ORDER BY at DESC LIMIT 100"
            actions += [action[:100] for (action,) in self.db.rows(known)]
        named = any(share(action, text) >= 0.8 for action in actions)
        return named and re.search(SAYS_IT_FAILED, text) is not None
