"""Select the notes that are attached to the first read of a file. They never hold an action."""

from dataclasses import replace

from remind.core.text import one_line
from remind.memory.deliveries import Deliveries
from remind.memory.gate.edits.fingerprints import Fingerprint
from remind.memory.gate.edits.store import MistakeStore
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.memory.recall import format_note, notes_that_fit

MAX_ATTACHED_CHARS = 2_400
MAX_PATHS = 20
MAX_HUNKS = 2
# Agents that have no tool for reading files use these programs.
FILE_VIEWERS = frozenset(("cat", "head", "tail", "sed", "nl", "less", "more", "bat"))


def attachment(notes: Notes, deliveries: Deliveries, session: str, parsed: ParsedAction) -> str:
    """Return the unsent notes about the files that an action has read, or ""."""
    sections = []
    for path in _paths_read_by(parsed)[:MAX_PATHS]:
        if not deliveries.unsent(_notes_about(notes, session, path)):
            continue
        notes.check_files()  # The file may have changed since the turn began.
        unsent = deliveries.unsent(_notes_about(notes, session, path))
        if shown := notes_that_fit(unsent, MAX_ATTACHED_CHARS) or unsent[:1]:
            deliveries.add(unsent)
            notes.count_use([note.id for note in shown])
            heading = f"Notes about {one_line(path, 200)}, from earlier work:"
            sections.append("\n".join([heading, *map(format_note, shown)]))
    return "\n\n".join(sections)


def _notes_about(notes: Notes, session: str, path: str) -> list[Note]:
    """Return the edits of the file that proved wrong, then the notes that depend on the file."""
    mistakes = [
        _with_change(note, edit)
        for id, edit in MistakeStore(notes.db).edits_of_file(path).items()
        if (note := notes.get(id)) and note.is_open and not note.muted
    ]
    mistake_ids = {note.id for note in mistakes}
    return mistakes + [
        each for each in notes.resting_on(path, session) if each.id not in mistake_ids
    ]


def _with_change(mistake: Note, edit: Fingerprint) -> Note:
    """Return a mistake's note with text that also shows what the edit changed."""
    unmentioned = [text for text in map(str, edit.hunks[:MAX_HUNKS]) if text not in mistake.text]
    change = f"\nWhat was tried: {'; '.join(unmentioned)}" if unmentioned else ""
    return replace(mistake, text=mistake.text + change)


def _paths_read_by(parsed: ParsedAction) -> list[str]:
    if parsed.action.kind == "read":
        return [parsed.context.resolve(parsed.action.path)] if parsed.action.path else []
    return [
        path
        for command in parsed.commands
        if command.program in FILE_VIEWERS
        for path in map(command.context.resolve, command.operands)
        if path not in parsed.paths_written_by_commands
    ]
