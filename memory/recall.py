"""What the acting model is told of the notes: at turn start, after compaction, after an edit."""

from collections.abc import Iterable, Sequence

from remind.core.text import ago, one_line
from remind.memory.activity import ActivityLog
from remind.memory.note import RULES, Note
from remind.memory.notes import LIVE, Notes
from remind.memory.words import words

STANDING_BUDGET = 6_000  # Characters.
RELEVANT_BUDGET = 1_600
QUERY_WORDS = 32
SOURCES = {"user": "the user", "team": "the team", "memory": "the memory agent", "gate": "remind"}
# What has a trigger, or is known to the gate, speaks at the action instead.
RECALLABLE = (
    f"{LIVE} AND NOT stale AND on_command = '' AND on_path = '' "
    "AND NOT EXISTS (SELECT 1 FROM failures WHERE note = notes.id) "
    "AND NOT EXISTS (SELECT 1 FROM mistakes WHERE note = notes.id)"
)


def recall(notes: Notes, session: str, request: str) -> str:
    """The standing notes, then what bears on `request`, then the newest about the environment."""
    standing = standing_notes(notes, session)
    found = notes.search(query(request), 20, RECALLABLE, session)
    surroundings = notes.where(
        f"kind = 'environment' AND {RECALLABLE} ORDER BY updated DESC LIMIT 5", session
    )
    known = {note.id for note in standing}
    rest = {note.id: note for note in (*found, *surroundings) if note.id not in known}
    relevant = fitting(sorted(rest.values(), key=lambda note: note.unverified), RELEVANT_BUDGET)
    notes.count_use([note.id for note in relevant])
    return "\n".join(filter(None, [standing_text(standing), *map(line, relevant)]))


def standing_notes(notes: Notes, session: str) -> Sequence[Note]:
    """What holds whatever the request: pinned notes, the user's rules and the open to-dos."""
    pinned = notes.where(f"pinned AND {LIVE} ORDER BY updated DESC LIMIT 200", session)
    others = notes.where(
        f"kind IN ('requirement', 'preference', 'todo') AND NOT pinned AND {LIVE} "
        "ORDER BY scope = 'repo', kind = 'todo', author = 'memory', number LIMIT 200",
        session,
    )
    return [*pinned, *others]


def standing_text(standing: Sequence[Note]) -> str:
    shown = fitting(standing, STANDING_BUDGET)
    lines = [line(note) for note in shown]
    if len(shown) < len(standing):
        lines.append("(More notes did not fit.)")
    return "\n".join(lines)


def take_changes(notes: Notes, activity: ActivityLog, *, told: str = "") -> str:
    """What the user has done to the notes since the model was last told, apart from `told`."""
    state = activity.state()
    if not state.updated:
        return ""
    mine = "touched > ? AND (scope = 'repo' OR session = ?)"
    changed = notes.where(f"{mine} ORDER BY touched DESC LIMIT 40", state.told, state.id)
    if not changed:
        return ""
    activity.set(told=changed[0].touched)
    lines, shown = [], fitting(changed, STANDING_BUDGET)
    for note in reversed(shown):
        if note.muted or (note.kind, note.author) == ("failure", "gate"):
            continue
        if not notes.get(note.id):
            lines.append(f"- Deleted, so no longer holds: {one_line(note.text, 200)}")
        elif note.status != "open":
            lines.append(f"- Marked {note.status}: {one_line(note.text, 200)}")
        elif line(note) not in told:
            lines.append(line(note))
    [(total,)] = notes.db.rows(f"SELECT count(*) FROM notes WHERE {mine}", state.told, state.id)
    if total > len(shown):
        lines.append(f"(and {total - len(shown)} more)")
    return "\n".join(["The user changed the notes:", *lines]) if lines else ""


def query(text: str) -> list[str]:
    """A long text is searched by its longest words, which tend to be its rarest."""
    return sorted(words(text[:4_000]), key=len, reverse=True)[:QUERY_WORDS]


def line(note: Note) -> str:
    """A note word for word, with how far it can be trusted."""
    doubts = [name for name in ("unverified", "stale") if getattr(note, name)]
    source = ", ".join([f"from {SOURCES[note.author]}", ago(note.updated), *doubts])
    text = note.text.replace("\n", "\n  ")
    if note.kind in RULES and note.quote.casefold() not in note.text.casefold():
        text += f' The user\'s words: "{note.quote}"'
    if note.fix and note.fix not in note.text:
        text += f" What worked: {one_line(note.fix, 300)}"
    return f"- {note.kind}: {text} ({source})"


def fitting(notes: Iterable[Note], budget: int) -> list[Note]:
    """Notes are never cut: one that does not fit is passed over."""
    chosen = []
    for note in notes:
        if (size := len(line(note)) + 1) <= budget:
            chosen.append(note)
            budget -= size
    return chosen


format_note = line
