"""The acting model's to-do list, stored as notes. Unfinished to-dos outlive their session."""

from collections.abc import Sequence
from typing import Any

from remind.memory.note import Note, NoteStatus
from remind.memory.notes import Notes, sanitize
from remind.memory.words import is_similar


def session_list(notes: Notes, session: str) -> list[Note]:
    """Return the to-dos that this session has written or taken over, oldest first."""
    todos = reversed(notes.of_kind("todo"))
    return [note for note in todos if note.session == session and note.status != "superseded"]


def replace(notes: Notes, session: str, step: int, items: Sequence[tuple[str, NoteStatus]]) -> None:
    """Make `items`, each a text and a status, the acting model's list in this session.

    An item that matches an existing to-do takes it over, so an earlier session's to-do can be
    finished. Only to-dos that the acting model wrote are deleted when the list omits them.
    """
    with notes.db.transaction():
        unmatched = [
            note for note in notes.of_kind("todo") if note.session == session or note.is_open
        ]
        listed = {sanitize(text) for text, _ in items}
        for text, status in items:
            note = _find(unmatched, sanitize(text), listed)
            if note is None:
                fields = {"session": session, "step": step, **_lifetime(status)}
                notes.add(text, kind="todo", author="agent", status=status, **fields)
                continue
            unmatched.remove(note)
            if (note.status, note.session) != (status, session):
                set_status(notes, note, status, session)
        for note in unmatched:
            if note.session == session and note.author == "agent" and not note.is_user_owned:
                notes.remove(note.id, by="agent")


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


def _find(todos: Sequence[Note], text: str, listed: set[str]) -> Note | None:
    """Return the to-do with this text, or else a similar one that no item of the list names."""
    same = (note for note in todos if note.text == text)
    similar = (note for note in todos if note.text not in listed and is_similar(note.text, text))
    return next(same, None) or next(similar, None)
