"""Select and format notes for the acting model.

Notes are recalled at the start of a turn and after a compaction. Between those, the model gets a
notice of any notes that the user has changed.
"""

from collections.abc import Callable, Iterable, Sequence

from remind.core.text import ago, one_line
from remind.memory import moments
from remind.memory.activity import ActivityLog
from remind.memory.deliveries import Deliveries
from remind.memory.note import RULE_KINDS, Note
from remind.memory.notes import Notes
from remind.memory.words import search_terms

MAX_STANDING_CHARS = 6_000
MAX_RELEVANT_CHARS = 1_600
REQUEST_WINS = "Where the user's current request conflicts with a note, follow the request."
FAILURES_HEADING = "These fail here, also with other files. Use what worked instead:"
LEFT_OVER = " Left from another session: do it only if the user asks."
# How each author of a note is named to the acting model.
SOURCES = {
    "user": "the user",
    "team": "the team",
    "memory": "remind's note-taking model",
    "gate": "remind",
    "agent": "the agent's to-do list",
}


def recall(
    notes: Notes,
    session: str,
    request: str,
    deliveries: Deliveries,
    is_met: Callable[[Note], bool],
) -> str:
    """Return the notes for a turn, as a list: first the standing notes, then the relevant ones.

    Standing notes apply to every request: pinned notes, requirements, preferences and open to-dos.
    Relevant notes match the words of `request`, or are the newest about the environment. Those that
    `deliveries` has already sent are left out, and so is a note without a trigger that `is_met`.
    """
    standing = notes.standing(session)
    standing_ids = {note.id for note in standing}
    standing = [note for note in standing if note.has_trigger or not is_met(note)]
    matches = notes.search_recallable(search_terms(request), session, limit=20)
    environment = notes.recent_environment(session, limit=5)
    candidates = {note.id: note for note in (*matches, *environment) if note.id not in standing_ids}
    verified_first = sorted(candidates.values(), key=lambda note: note.unverified)
    best = notes_that_fit(verified_first, MAX_RELEVANT_CHARS)
    relevant = [note for note in deliveries.unsent(best) if not is_met(note)]
    deliveries.add(relevant)
    notes.count_use([note.id for note in relevant])
    return "\n".join([*_standing_lines(standing, session), *map(format_note, relevant)])


def recall_failures(failures: Sequence[Note], deliveries: Deliveries) -> str:
    """Return the notes about what keeps failing that have not been sent yet, under a heading."""
    unsent = deliveries.unsent(notes_that_fit(failures, MAX_RELEVANT_CHARS))
    deliveries.add(unsent)
    return "\n".join([FAILURES_HEADING, *map(format_note, unsent)]) if unsent else ""


def take_changes(notes: Notes, activity: ActivityLog, *, told: str = "") -> str:
    """Return a notice of the user's changes to the notes since the last notice, or "".

    `told` is text that the model is about to receive. Notes that appear in it are not repeated.
    """
    state = activity.state()
    if not state.updated:  # The session has not started.
        return ""
    changed = notes.changed_by_user(state.id, state.told, limit=40)
    if not changed:
        return ""
    activity.set(told=changed[0].touched)
    shown = notes_that_fit(changed, MAX_STANDING_CHARS)
    lines = [line for note in reversed(shown) if (line := _describe_change(notes, note, told))]
    omitted = notes.count_changed_by_user(state.id, state.told) - len(shown)
    if omitted > 0:
        lines.append(f"(and {omitted} more)")
    return "\n".join(["The user changed the notes:", *lines]) if lines else ""


def format_note(note: Note, *, moment: bool = True) -> str:
    """Return a list item with the note's full text, author, age and any reason to doubt it.

    With `moment`, the item also says when a note with a trigger applies.
    """
    warnings = [flag for flag in ("unverified", "stale") if getattr(note, flag)]
    provenance = ", ".join([_origin(note), *warnings])
    text = note.text.replace("\n", "\n  ")
    if note.kind in RULE_KINDS and note.quote.casefold() not in note.text.casefold():
        text += f' The user\'s words: "{note.quote}"'
    if note.fix and note.fix not in note.text:
        text += f" What worked: {one_line(note.fix, 300)}"
    when = f", {moments.describe(note)}" if moment and note.has_trigger else ""
    return f"- {note.kind}{when}: {text} ({provenance})"


def _origin(note: Note) -> str:
    if note.author == "user" and note.quote:
        # An accepted suggestion. Its age is that of the acceptance, not of the user's words.
        return "a standing rule from the user's earlier sessions"
    return f"from {SOURCES[note.author]}, {ago(note.updated)}"


def _standing_lines(standing: Sequence[Note], session: str) -> list[str]:
    shown = notes_that_fit(standing, MAX_STANDING_CHARS)
    lines = [
        format_note(note) + (LEFT_OVER if note.is_left_over_in(session) else "") for note in shown
    ]
    if len(shown) < len(standing):
        lines.append("(More notes did not fit.)")
    if any(note.kind in RULE_KINDS for note in shown):
        lines.append(f"({REQUEST_WINS})")
    return lines


def _describe_change(notes: Notes, note: Note, already_sent: str) -> str:
    """Return the notice's line for a changed note, or "" if the model does not need one."""
    is_gate_failure = note.kind == "failure" and note.author == "gate"
    if note.muted or is_gate_failure:
        return ""
    if notes.get(note.id) is None:
        return f"- Deleted, so no longer holds: {one_line(note.text, 200)}"
    if not note.is_open:
        return f"- Marked {note.status}: {one_line(note.text, 200)}"
    line = format_note(note)
    return "" if line in already_sent else line


def notes_that_fit(notes: Iterable[Note], max_chars: int) -> list[Note]:
    """Return the notes, in order, whose lines fit in `max_chars`. No note is truncated."""
    selected = []
    remaining = max_chars
    for note in notes:
        length = len(format_note(note)) + 1
        if length <= remaining:
            selected.append(note)
            remaining -= length
    return selected
