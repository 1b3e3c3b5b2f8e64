"""The acting model's to-do list, stored as notes. Unfinished to-dos outlive their session."""

from collections.abc import Sequence
from typing import Any

from remind.memory.note import Note, NoteStatus
from remind.memory.notes import Notes, sanitize
from remind.memory.words import is_similar, word_overlap

MIN_OVERLAP = 0.5  # The fraction of a to-do's words that a rewording or a plan repeats.


def session_list(notes: Notes, session: str) -> list[Note]:
    """Return the to-dos that this session has written or taken over, oldest first."""
    todos = reversed(notes.of_kind("todo"))
    return [note for note in todos if note.session == session and note.status != "superseded"]


def replace(notes: Notes, session: str, step: int, items: Sequence[tuple[str, NoteStatus]]) -> None:
    """Make `items`, each a text and a status, the acting model's list in this session.

    An item that matches an existing to-do takes it over, so an earlier session's to-do can be
    finished. Only to-dos that the acting model wrote are reworded, or deleted when omitted.
    """
    with notes.db.transaction():
        existing = [
            note
            for note in notes.of_kind("todo")
            if note.is_open or (note.session == session and note.status != "superseded")
        ]
        texts = [sanitize(text) for text, _ in items]
        matches = _match(texts, existing, session)
        for index, (text, status) in enumerate(items):
            if (note := matches.get(index)) is None:
                fields = {"session": session, "step": step, **_lifetime(status)}
                notes.add(text, kind="todo", author="agent", status=status, **fields)
                continue
            if note.text != texts[index] and _is_agents_own(note, session):
                notes.update(note.id, by="agent", text=text)
            if (note.status, note.session) != (status, session):
                set_status(notes, note, status, session)
        for note in existing:
            if note not in matches.values() and _is_agents_own(note, session):
                notes.remove(note.id, by="agent")


def supersede_covered(notes: Notes, session: str, plan: str) -> None:
    """Close the session's unfinished to-dos that `plan` covers, except those of the user."""
    with notes.db.transaction():
        for todo in session_list(notes, session):
            is_covered = word_overlap(todo.text, plan) > MIN_OVERLAP
            if is_covered and todo.is_open and not todo.is_user_owned:
                set_status(notes, todo, "superseded", session)


def set_status(notes: Notes, todo: Note, status: NoteStatus, session: str) -> None:
    """Set a to-do's status on behalf of a model, and make the to-do part of `session`."""
    fields = {} if todo.is_user_owned else _lifetime(status)
    step = todo.step if todo.session == session else None
    notes.update(todo.id, by="agent", status=status, session=session, step=step, **fields)


def format_todos(todos: Sequence[Note]) -> str:
    return "\n".join(f"[{todo.status}] {todo.text}" for todo in todos) or "The list is empty."


def _lifetime(status: NoteStatus) -> dict[str, Any]:
    """A finished to-do is of no use to later sessions."""
    return {"scope": "repo" if status in ("open", "doing") else "task"}


def _is_agents_own(todo: Note, session: str) -> bool:
    """Return whether the acting model may reword or delete the to-do."""
    return todo.session == session and todo.author == "agent" and not todo.is_user_owned


def _match(texts: Sequence[str], todos: Sequence[Note], session: str) -> dict[int, Note]:
    """Return the to-do that each text stands for, by the text's index. Closer pairs come first."""
    pairs = [
        (_closeness(text, todo, session), index, todo)
        for index, text in enumerate(texts)
        for todo in todos
    ]
    matches: dict[int, Note] = {}
    for closeness, index, todo in sorted(pairs, key=lambda pair: -pair[0]):
        if closeness and index not in matches and todo not in matches.values():
            matches[index] = todo
    return matches


def _closeness(text: str, todo: Note, session: str) -> float:
    """Return 0 if `text` is another item than `todo`, and more the better the two match."""
    if text == todo.text:
        return 3
    if is_similar(text, todo.text):
        return 2
    if not _is_agents_own(todo, session):
        return 0
    # A loose match is safe here: without one, the to-do would be deleted.
    overlap = max(word_overlap(text, todo.text), word_overlap(todo.text, text))
    return overlap if overlap >= MIN_OVERLAP else 0
