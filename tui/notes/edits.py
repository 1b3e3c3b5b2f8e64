"""Applies the user's changes to notes, and keeps an undo stack for them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from remind.memory.database import StoreError
from remind.memory.note import Note, NoteScope
from remind.memory.notes import Notes
from remind.memory.suggestions.store import Suggestions

# Editing a note's text also resets these fields, so an undo must restore them.
RESET_BY_TEXT_EDIT = ("author", "quote", "stale", "unverified")


@dataclass
class NoteEdits:
    """Undoable operations on notes. Each returns the id of the note or suggestion that changed."""

    notes: Notes
    session: str
    undo_stack: list[tuple[str, Callable[[str], object]]] = field(default_factory=list)

    def save(self, values: dict[str, Any], original: Note | None) -> str:
        """Update `original`, or add a new note if there is none or it was deleted meanwhile."""
        if original and (note := self.notes.get(original.id)):
            edited = {name: new for name, new in values.items() if new != getattr(original, name)}
            return self.update(note, **edited) if edited else note.id
        added = self.notes.add(**values, session=self.session)
        return self._push_undo(added, self.notes.remove)

    def update(self, note: Note, **fields: Any) -> str:
        names = (*fields, *(RESET_BY_TEXT_EDIT if "text" in fields else ()))
        before = {name: getattr(note, name) for name in names}
        self.notes.update(note.id, **fields)
        return self._push_undo(note, partial(self.notes.update, **before))

    def remove(self, note: Note) -> str:
        self.notes.remove(note.id)
        return self._push_undo(note, self.notes.restore)

    def accept(self, suggestion_id: str, scope: NoteScope, text: str | None = None) -> str:
        suggestions = Suggestions(self.notes)
        note = suggestions.accept(suggestion_id, scope=scope, text=text)
        return self._push_undo(note, partial(suggestions.reopen, suggestion_id))

    def dismiss(self, suggestion_id: str) -> str:
        suggestions = Suggestions(self.notes)
        suggestions.dismiss(suggestion_id)
        self.undo_stack.append((suggestion_id, suggestions.reopen))
        return suggestion_id

    def undo(self) -> str:
        """Revert the last change. If the store is unavailable, the change stays on the stack."""
        id, undo = self.undo_stack.pop()
        try:
            undo(id)
        except StoreError:
            self.undo_stack.append((id, undo))
            raise
        return id

    def _push_undo(self, note: Note, undo: Callable[[str], object]) -> str:
        self.undo_stack.append((note.id, undo))
        return note.id
