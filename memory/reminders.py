"""Queue the memory agent's reminders in the store, and validate each one just before delivery."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from remind.memory.activity import ActivityEntry, ActivityLog
from remind.memory.gate.lookups import recent_failed_actions
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.memory.words import is_similar, stems, word_overlap

if TYPE_CHECKING:  # Hooks import this module before every action, and events is slow to import.
    from remind.memory.events import MemoryEvent, ReminderStatus

WINDOW_STEPS = 8  # How many recent steps a review reads. An older reminder is out of date.
PENDING_STATUS = ""  # The stored status of a reminder that is neither delivered nor dropped yet.
# The fraction of one text's words that another must contain to count as mentioning it.
MIN_TEXT_OVERLAP = 0.7
MIN_ACTION_OVERLAP = 0.8
FAILURE_WORDS = r"(?i)fail|error|not found|missing|exit|denied|n[o']t work|no rule|n[o']t exist"


class StoredReminder(NamedTuple):
    """A reminder, with the last step, activity entry and notes revision that its review saw."""

    review_id: int
    step: int
    entry_id: int
    revision: int
    text: str
    cited_ids: list[str]


class Reminders:
    """One session's reminders. With `gate_on`, those that duplicate an advisory are dropped."""

    def __init__(
        self,
        notes: Notes,
        activity: ActivityLog,
        emit: Callable[[MemoryEvent], None],
        gate_on: bool,
        drop_repeats: bool = True,
    ) -> None:
        self.notes = notes
        self.activity = activity
        self._db = notes.db
        self._emit = emit
        self._gate_on = gate_on
        self._drop_repeats = drop_repeats

    def queue(
        self, review_id: int, last: ActivityEntry, revision: int, text: str, cites: Sequence[str]
    ) -> None:
        """Store the reminder of a review that read up to entry `last` and notes `revision`."""
        self._db.run(
            "INSERT INTO reminders VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            review_id,
            self.activity.session,
            last.step,
            last.id,
            revision,
            text,
            json.dumps(cites),
            PENDING_STATUS,
        )

    def take(self) -> str | None:
        """Deliver the newest pending reminder that is still valid, and drop the others."""
        if not self._with_status(PENDING_STATUS):  # The usual case needs no write lock.
            return None
        from remind.memory.events import ReminderSettled

        delivered: str | None = None
        events = []
        with self._db.transaction():
            for reminder in self._with_status(PENDING_STATUS):
                status = self._reason_to_drop(reminder)
                if status is None:
                    status = "stale" if delivered else "delivered"
                sql = "UPDATE reminders SET fate = ? WHERE review = ?"
                self._db.run(sql, status, reminder.review_id)
                events.append(ReminderSettled(reminder.review_id, status))
                if status == "delivered":
                    delivered = reminder.text
                    self.activity.add("reminder", reminder.text)
                    self.notes.count_use(reminder.cited_ids)
        for event in events:
            self._emit(event)
        return delivered

    def _with_status(self, status: str) -> list[StoredReminder]:
        """Return the session's latest reminders that have this status, newest first."""
        rows = self._db.rows(
            "SELECT review, step, entry, revision, text, cites FROM reminders "
            "WHERE session = ? AND fate = ? ORDER BY review DESC LIMIT 50",
            self.activity.session,
            status,
        )
        return [
            StoredReminder(review_id, step, entry_id, revision, text, json.loads(cites))
            for review_id, step, entry_id, revision, text, cites in rows
        ]

    def _reason_to_drop(self, reminder: StoredReminder) -> ReminderStatus | None:
        """Return the status with which to drop the reminder, or None if it is still valid."""
        if self._drop_repeats and self._is_repeat(reminder):
            return "repeat"
        if self._is_out_of_date(reminder):
            return "stale"

        cited = [note for note in map(self.notes.get, reminder.cited_ids) if note]
        if any(note.muted for note in cited):
            return "muted"
        any_deleted = len(cited) < len(reminder.cited_ids)
        if any_deleted or any(note.touched > reminder.revision for note in cited):
            return "stale"
        supporting = [note for note in cited if note.is_open and not note.stale]
        if cited and not supporting:
            return "stale"
        if not cited and (withdrawn := self._withdrawn_note_mentioned_in(reminder.text)):
            return "muted" if withdrawn.muted else "stale"

        if self._gate_on and self._duplicates_advisory(reminder, supporting):
            return "gate"
        return None

    def _is_repeat(self, reminder: StoredReminder) -> bool:
        """Return whether the same words were delivered, or the same notes a step earlier.

        A review cannot see a reminder that is still pending, so it may reword it.
        """
        for earlier in self._with_status("delivered"):
            same_notes = bool(earlier.cited_ids) and {*earlier.cited_ids} == {*reminder.cited_ids}
            follows_it = reminder.step == earlier.step + 1
            if is_similar(reminder.text, earlier.text) or (same_notes and follows_it):
                return True
        return False

    def _is_out_of_date(self, reminder: StoredReminder) -> bool:
        """Return whether the user has written, or many steps have passed, since the review."""
        if self.activity.user_message_after(reminder.entry_id):
            return True
        return self.activity.state().step - reminder.step > WINDOW_STEPS

    def _withdrawn_note_mentioned_in(self, text: str) -> Note | None:
        """Return a deleted, muted or superseded note whose words appear in `text`."""
        for note in self.notes.withdrawn(self.activity.session, limit=50):
            is_distinctive = len(stems(note.text)) > 1
            if is_distinctive and word_overlap(note.text, text) >= MIN_TEXT_OVERLAP:
                return note
        return None

    def _duplicates_advisory(self, reminder: StoredReminder, supporting: Sequence[Note]) -> bool:
        """Return whether the gate has just given the same warning, or will at the action."""
        if supporting and all(
            note.kind == "failure" and note.author == "gate" for note in supporting
        ):
            return True

        advisories = self.activity.advisories_since(reminder.step - 1)
        supporting_ids = {note.id for note in supporting}
        for advisory in advisories:
            same_note = supporting_ids == {advisory.note}
            if same_note or word_overlap(reminder.text, advisory.text) >= MIN_TEXT_OVERLAP:
                return True

        if not re.search(FAILURE_WORDS, reminder.text):
            return False
        actions = [advisory.detail for advisory in advisories]
        if not supporting:
            actions += [action[:100] for action in recent_failed_actions(self._db)]
        return any(word_overlap(action, reminder.text) >= MIN_ACTION_OVERLAP for action in actions)
