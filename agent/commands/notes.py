"""`/notes`, for a front end without a notes pane: list notes and suggestions, or change one."""

from remind.agent.commands.results import CommandResult, TableResult, TextResult
from remind.agent.commands.table import SessionCommand
from remind.agent.session import Session
from remind.core.errors import UsageError
from remind.memory import moments
from remind.memory.note import Note
from remind.memory.suggestions.store import Suggestions


def _notes(session: Session, argument: str) -> CommandResult:
    notes = session.memory.notes
    match argument.split(maxsplit=2):
        case []:
            return _list(session)
        case ["edit", id, text]:
            return TextResult(f"Changed: {notes.update(id, text=text).text}")
        case ["rm", id]:
            notes.remove(id)
            return TextResult(f"Removed note {id}.")
        case ["accept", id]:
            return TextResult(f"Now a rule: {Suggestions(notes).accept(id).text}")
        case ["dismiss", id]:
            Suggestions(notes).dismiss(id)
            return TextResult(f"Dismissed suggestion {id}.")
    raise UsageError(f"Usage: {NOTES_COMMAND.usage}")


def _list(session: Session) -> CommandResult:
    notes = session.memory.notes
    notes.refresh()
    rows = [(f"{note.id} {note.kind}", _describe(note)) for note in notes.list(session.id)]
    rows += [
        (f"{suggestion.id} suggested", f"{suggestion.rule.text} ({suggestion.reason})")
        for suggestion in Suggestions(notes).shortlist()
    ]
    if not rows:
        return TextResult("No notes yet. Add one with /remember TEXT.")
    return TableResult("Notes", tuple(rows))


def _describe(note: Note) -> str:
    return f"{note.text} (shown {moments.describe(note)})"


NOTES_COMMAND = SessionCommand(
    "notes",
    "[edit ID TEXT|rm ID|accept ID|dismiss ID]",
    "List or change the notes and suggested rules",
    _notes,
)
