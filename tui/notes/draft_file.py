"""The temporary TOML file in which the user edits all notes with an external editor."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.files import read_text
from remind.core.text import one_line
from remind.memory import notes_toml
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.tui.editor import MAX_FILE_BYTES, editor_error


@dataclass(frozen=True)
class NotesDraftFile:
    """An exported copy of the notes. The file is kept until its changes have been stored."""

    path: Path
    before: list[Note]

    @classmethod
    def create(cls, notes: list[Note]) -> "NotesDraftFile":
        handle, name = tempfile.mkstemp(prefix="remind-notes-", suffix=".toml")
        with open(handle, "w", encoding="utf-8") as file:
            file.write(notes_toml.dumps(notes))
        return cls(Path(name), notes)

    def apply(self, notes: Notes, status: int) -> None:
        """Store the file's changes and delete the file. `status` is the editor's exit status."""
        text = read_text(self.path, MAX_FILE_BYTES)
        if status and text == notes_toml.dumps(self.before):
            self.path.unlink()
            raise editor_error(status)
        try:
            if status:
                raise editor_error(status)
            notes_toml.apply_edited(notes, self.before, text)
        except RemindError as error:
            advice = f"No note was changed. Press E to reopen your edits, saved in {self.path}"
            raise RemindError(f"{one_line(str(error), 250).rstrip('.')}. {advice}") from error
        self.path.unlink()
