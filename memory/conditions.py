"""Check the conditions of notes, and select the notes that speak at the end of a turn.

No model is involved. A note with two conditions is silent if either is met.
"""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand
from remind.core.actions import Outcome
from remind.core.text import one_line
from remind.memory.activity import ActivityLog
from remind.memory.deliveries import Deliveries
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.gate.triggers import (
    command_patterns,
    matches_command,
    matches_glob,
    matching_commands,
)
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.memory.recall import REQUEST_WINS, format_note
from remind.memory.work_log import UNKNOWN_FILES, WorkLog, files_written_by, outdates_checks

MAX_FINISH_NOTES = 10
FINISH_HEADING = "This turn changed files, so these notes apply before you finish:"


class Conditions:
    """The conditions of notes, as they stand in one session."""

    def __init__(self, notes: Notes, activity: ActivityLog) -> None:
        self.work = WorkLog(notes, activity)
        self._notes, self._session = notes, activity.session
        # The notes that continued this turn, and that the agent has not yet acted on.
        self._awaited = Deliveries(activity, "finish")

    def begin_turn(self, *, reviewed: bool) -> None:
        self._awaited.clear()
        self.work.begin_turn(reviewed=reviewed)

    def is_met(self, note: Note, proposed: ParsedAction | None = None) -> bool:
        """Return whether a condition silences the note.

        The commands of `proposed` that come before the note's trigger count as already run, so
        `make test && git push` meets a condition that `make test` has passed.
        """
        if proposed and _is_the_requested_command(note, proposed):
            return True
        earlier = _commands_before_trigger(note, proposed) if proposed else []
        if note.unless_changed and self._has_changed(note.unless_changed, earlier):
            return True
        return bool(note.unless_ran) and self._has_passed(note.unless_ran, earlier)

    def speak_at_finish(self) -> str:
        """Return the notes for the end of this turn that are not met, or "". Count a warning."""
        notes = [note for note in self._notes.checked_by_code(self._session) if note.on_finish]
        if not notes or not self.work.files_changed_in_turn():
            return ""
        unmet = [note for note in notes if not self.is_met(note)][:MAX_FINISH_NOTES]
        if not unmet:
            return ""
        for note in unmet:
            self._notes.add_to_counter(note.id, "warned")
        self._awaited.add(unmet)
        lines = [
            f"{format_note(note, moment=False)} {unmet_reason(note)}".strip() for note in unmet
        ]
        return "\n".join([FINISH_HEADING, *lines, REQUEST_WINS])

    def record(self, parsed: ParsedAction, outcome: Outcome, *, is_past: bool) -> None:
        """Log an action that ran. `is_past` means that files may have changed since.

        A note that continued the turn counts as heeded once it is met or, if it has no condition,
        once the agent acts at all.
        """
        self.work.record(parsed, outcome, is_past=is_past)
        for note in filter(None, map(self._notes.get, self._awaited.sent())):
            if not note.has_condition or self.is_met(note):
                self._awaited.remove(note.id)
                self._notes.add_to_counter(note.id, "heeded")

    def _has_changed(self, glob: str, earlier: Sequence[SimpleCommand]) -> bool:
        root = self._notes.root
        matches = partial(matches_glob, glob=glob, root=str(root or ""))
        if any(matches(path) for command in earlier for path in files_written_by(command) if path):
            return True
        if root:
            from remind.memory import file_snapshot  # It imports subprocess, which is slow.

            base, on_base_branch = file_snapshot.branch_base(root)
            changed = file_snapshot.changed_since(root, base, matches) if base else None
            # A push from a base branch moves its base, so the session's changes count as well.
            if changed or (changed is not None and not on_base_branch):
                return bool(changed)
        since_start = self.work.differing_since(self.work.start_of("session"), matches)
        return bool(since_start - {UNKNOWN_FILES})

    def _has_passed(self, words: str, earlier: Sequence[SimpleCommand]) -> bool:
        patterns = command_patterns(words)
        return bool(patterns) and all(self._is_current(pattern, earlier) for pattern in patterns)

    def _is_current(self, pattern: list[str], earlier: Sequence[SimpleCommand]) -> bool:
        """Return whether the command's latest run passed, and no file has changed since."""
        guards_trigger = True
        for command in reversed(earlier):
            guards_trigger &= command.next_operator == "&&"
            if guards_trigger and matches_command(command, pattern) and not command.optional:
                return True
            if outdates_checks(command):
                return False
        for check in self.work.latest_checks():
            commands = ParsedCommand(check.text, ShellContext()).commands
            if any(matches_command(command, pattern) for command in commands):
                return check.kind == "passed" and not self.work.changed_since(check)
        return False


def unmet_reason(note: Note) -> str:
    """Return what the note's conditions still lack, as sentences, or "" if it has none."""
    sentences = (
        (note.unless_changed, "No file that matches `{}` has changed."),
        (note.unless_ran, "`{}` has not passed since the last change."),
    )
    return " ".join(text.format(one_line(value, 80)) for value, text in sentences if value)


def _is_the_requested_command(note: Note, proposed: ParsedAction) -> bool:
    """Return whether each command that triggers the note is the one that `unless_ran` asks for."""
    triggers = matching_commands(note.on_command, proposed.commands)
    return bool(triggers) and matching_commands(note.unless_ran, triggers) == triggers


def _commands_before_trigger(note: Note, proposed: ParsedAction) -> list[SimpleCommand]:
    triggers = matching_commands(note.on_command, proposed.commands)
    if not triggers:
        return []
    return list(takewhile(lambda command: command not in triggers, proposed.commands))
