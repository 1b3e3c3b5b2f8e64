"""Editing all notes at once, in the user's own editor."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.text import one_line, read_text
from remind.memory import notes_toml
from remind.memory.note import Note
from remind.memory.notes import Notes

LIMIT = 50_000_000


@dataclass(frozen=True)
class NotesDraftFile:
    """Notes written out for editing. The file stays until its changes are in the store."""

    path: Path
    before: list[Note]

    @classmethod
    def of(cls, notes: list[Note]) -> "NotesDraftFile":
        handle, name = tempfile.mkstemp(prefix="remind-notes-", suffix=".toml")
        with open(handle, "w", encoding="utf-8") as file:
            file.write(notes_toml.dumps(notes))
        return cls(Path(name), notes)

    def apply(self, notes: Notes, status: int) -> None:
        text = read_text(self.path, LIMIT)
        if status and text == notes_toml.dumps(self.before):
            self.path.unlink()
            raise RemindError(f"The editor ($VISUAL or $EDITOR) ended with status {status}.")
        try:
            if status:
                raise RemindError(f"The editor ended with status {status}")
            notes_toml.apply_edited(notes, self.before, text)
        except RemindError as error:
            kept = f"No note changed. E reopens your text, which is kept in {self.path}"
            raise RemindError(f"{one_line(str(error), 250).rstrip('.')}. {kept}") from error
        self.path.unlink()
