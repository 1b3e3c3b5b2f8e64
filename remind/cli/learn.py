"""The dialogue of `remind learn`: import a history, look for rules, and go through the results."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from remind.cli.commands.flags import current_root, settings_from
from remind.cli.commands.trust import confirm
from remind.cli.suggestions import ReadingPass, answer_one_by_one, print_list, read_answer
from remind.core.errors import RemindError, UsageError
from remind.core.paths import state_dir
from remind.core.text import one_line, plural, printable
from remind.history import learning
from remind.history.reading import NO_HISTORY, host_transcripts
from remind.history.timeline import Timeline
from remind.memory.database import FILE_NAME, Database
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.memory.suggestions.store import Suggestions
from remind.memory.user_store import user_store_path


def learn_from_history(args: Namespace) -> int:
    """Run the command, and return its exit status."""
    root = current_root()
    memories = learning.host_memories(root)
    files = args.files or _confirmed_transcripts(root, bool(memories), ask=not args.yes)
    timeline = Timeline(files, sys.stderr) if files else None
    db = Database(state_dir(root) / FILE_NAME)
    with closing(Notes(db, root, Database(user_store_path()))) as notes:
        notes.refresh()
        lessons = _import_transcripts(timeline, notes, root) if timeline else []
        suggestions = Suggestions(notes)
        for source, text in memories:
            suggestions.add_from_memory_file(text, source)
        on_terminal = sys.stdin.isatty() and sys.stdout.isatty()
        # A script that names the files expects no question, and may need its input for itself.
        _look_for_rules(notes, args, root, can_ask=on_terminal or not args.files)
        if on_terminal and not args.yes:
            answer_one_by_one(suggestions, suggestions.shortlist())
            _review_lessons(notes, lessons)
        elif suggestions.waiting():
            print("\nSuggested rules:\n")
            print_list(suggestions)
    return 1 if timeline and timeline.skipped_files else 0


def _confirmed_transcripts(root: Path, has_memories: bool, *, ask: bool) -> list[Path]:
    files = host_transcripts(root)
    if not (files or has_memories):
        raise UsageError(NO_HISTORY)
    found = f"Found {plural(len(files), 'transcript')} of this repository."
    if files and ask and not confirm(f"{found} Import their lessons and your messages? [y/N] "):
        raise UsageError("Nothing was read. Use --yes, or name the files.")
    return files


def _import_transcripts(timeline: Timeline, notes: Notes, root: Path) -> list[Note]:
    """Store the lessons and the user's messages. Print and return the lessons that are new."""
    added = learning.learn(timeline.actions(), root)
    learning.store_messages(timeline.messages(), notes.db)
    print(timeline.summary())
    for note in added:
        print(_format_lesson(note))
    count = plural(len(added), "note")
    print(f"Added {count}." if added else "Nothing new was found that still applies.")
    return added


def _look_for_rules(notes: Notes, args: Namespace, root: Path, *, can_ask: bool) -> None:
    """Have the model read the messages if the user agrees. An error does not fail the command."""
    try:
        reading = ReadingPass(notes, settings_from(args, root))
        if not reading.batches:
            return
        print(f"\n{reading.describe_cost()}", flush=True)
        answer = "y" if args.yes else None
        if can_ask and not args.yes:
            answer = read_answer("Go ahead? [y/N] ")
        if answer is None:
            print("Nothing was spent. Use --yes, or run: remind notes suggest")
        elif answer.lower() in ("y", "yes"):
            reading.run()
        else:
            reading.defer()
            print("No model will read these messages unless you run: remind notes suggest")
    except RemindError as error:
        advice = "Your messages are stored. To find rules in them later: remind notes suggest"
        print(f"remind: {printable(str(error))}\n{advice}", file=sys.stderr)


def _review_lessons(notes: Notes, lessons: Sequence[Note]) -> None:
    if not lessons or not confirm(f"\nGo through the {plural(len(lessons), 'lesson')}? [y/N] "):
        return
    for note in lessons:
        print(f"\n{_format_lesson(note)}")
        answer = read_answer("      [k]eep, [d]elete, [q]uit and keep the rest: ")
        if answer is None or answer.lower() in ("q", "quit"):
            return
        if answer.lower() in ("d", "delete"):
            notes.remove(note.id)


def _format_lesson(note: Note) -> str:
    fix = f" → {note.fix}" if note.fix and note.kind == "failure" else ""
    return f"{note.id:<6}{note.kind:<9}{one_line(note.text + fix, 200)}"
