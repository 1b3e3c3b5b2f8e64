"""What the next review reads: the unread steps, those before them, and the notes that matter."""

from collections.abc import Sequence
from dataclasses import dataclass

from remind.memory.activity import ActivityEntry, ActivityLog
from remind.memory.note import Note
from remind.memory.notes import VISIBLE, Notes
from remind.memory.recall import query, standing_notes
from remind.memory.reminders import WINDOW
from remind.memory.review import request
from remind.memory.review.evidence import Evidence

IN_STEPS = "+kind IN ('said', 'action', 'advisory', 'reminder', 'finish')"  # `+`: go by id.


@dataclass(frozen=True)
class View:
    input: str
    evidence: Evidence
    note_ids: frozenset[str]
    last: ActivityEntry
    behind: bool  # More was unread than one input holds; the rest is for the next review.


def look(notes: Notes, activity: ActivityLog, room: int) -> View:
    """There must be something unread."""
    reviewed, capacity = activity.state().reviewed, request.capacity(room)
    after = f"id > ? AND ({IN_STEPS} OR +kind = 'user') ORDER BY id LIMIT ?"
    waiting = activity.entries(after, reviewed, capacity + 1)
    unread = waiting[:capacity]
    last = unread[-1]
    before = f"id <= ? AND {IN_STEPS} ORDER BY id DESC LIMIT ?"
    earlier = activity.entries(before, reviewed, capacity - len(unread))
    entries = [entry for entry in reversed(earlier) if entry.step > last.step - WINDOW]
    entries += [entry for entry in unread if entry.kind != "user"]
    messages = [message for message in activity.user_messages() if message.id <= last.id]

    ranked = _ranked(notes, activity.session, [*messages[-1:], *entries[-6:]])
    text = request.render(messages, ranked, entries, reviewed, room)
    if notes.root:  # Shorter, and the form that triggers and `rests_on` take.
        text = text.replace(f" {notes.root}/", " ")
    ids = frozenset(note.id for note in ranked)
    return View(text, Evidence.of(messages, entries), ids, last, len(waiting) > capacity)


def _ranked(notes: Notes, session: str, lately: Sequence[ActivityEntry]) -> list[Note]:
    """Standing notes, then this session's newest, what bears on its last steps, and the rest."""
    words = query(" ".join(entry.text[:500] for entry in lately))
    known = "number IN (SELECT rowid FROM note_words ORDER BY rowid DESC LIMIT 100)"
    ranked = (
        *standing_notes(notes, session)[:40],
        *notes.where("session = ? AND NOT removed ORDER BY number DESC LIMIT 10", session),
        *notes.search(words, 12, VISIBLE, session),
        *notes.where(f"{known} AND {VISIBLE} ORDER BY number DESC LIMIT 30", session),
    )
    return list({note.id: note for note in ranked}.values())
