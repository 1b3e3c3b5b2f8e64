"""Select what the next review reads: unreviewed steps, the steps before them, and notes."""

from collections.abc import Sequence
from dataclasses import dataclass

from remind.memory.activity import ActivityEntry, ActivityLog
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.memory.reminders import WINDOW_STEPS
from remind.memory.review import request
from remind.memory.review.evidence import Evidence
from remind.memory.words import search_terms
from remind.memory.work_log import WorkLog


@dataclass(frozen=True)
class ReviewView:
    """The part of a session and of the notes that one review sees."""

    input: str  # The text that is sent to the memory model.
    evidence: Evidence
    note_ids: frozenset[str]  # The notes that were selected for the input.
    last_entry: ActivityEntry
    has_backlog: bool  # Some unreviewed entries did not fit, and are left for the next review.


def build_view(notes: Notes, activity: ActivityLog, max_size: int) -> ReviewView:
    """Return the view for the next review. The session must have an unreviewed entry."""
    last_reviewed_id = activity.state().reviewed
    capacity = request.max_entries(max_size)
    unreviewed = activity.reviewable_after(last_reviewed_id, capacity + 1)
    new_entries = unreviewed[:capacity]
    last_entry = new_entries[-1]

    earlier = activity.step_entries_up_to(last_reviewed_id, capacity - len(new_entries))
    entries = [entry for entry in earlier if entry.step > last_entry.step - WINDOW_STEPS]
    entries += [entry for entry in new_entries if entry.kind != "user"]
    messages = [message for message in activity.user_messages() if message.id <= last_entry.id]

    ranked_notes = _rank_notes(notes, activity.session, [*messages[-1:], *entries[-6:]])
    turn = WorkLog(notes, activity).summarize_turn()
    text = request.render(
        messages,
        ranked_notes,
        entries,
        last_reviewed_id,
        max_size,
        turn=turn,
        session=activity.session,
    )
    if notes.root:  # Relative paths are shorter, and triggers and `rests_on` require them.
        text = text.replace(f" {notes.root}/", " ")
    return ReviewView(
        input=text,
        evidence=Evidence.from_activity(messages, entries),
        note_ids=frozenset(note.id for note in ranked_notes),
        last_entry=last_entry,
        has_backlog=len(unreviewed) > capacity,
    )


def _rank_notes(notes: Notes, session: str, recent: Sequence[ActivityEntry]) -> list[Note]:
    """Return the notes to show to the memory model, most important first, each once."""
    words = search_terms(" ".join(entry.text[:500] for entry in recent))
    ranked = (
        *notes.standing(session)[:40],
        *notes.written_in(session, limit=10),
        *notes.search_visible(words, session, limit=12),
        *notes.newest(session, limit=30),
    )
    return list({note.id: note for note in ranked}.values())
