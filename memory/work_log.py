"""What a session has changed and checked, for the conditions of rules and for reviews.

Changes are known from two sources. Actions show edits and visible writes, such as a redirection.
Snapshots of the files show every change, but need git and local files, so they are taken only
when something will read them, and never when memory is detached.
"""

import re
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.core.actions import Outcome
from remind.memory.activity import ActivityLog
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.gate.triggers import matching_commands
from remind.memory.notes import Notes, sanitize

if TYPE_CHECKING:  # It imports subprocess, which most hooks do not need.
    from remind.memory.file_snapshot import FileSnapshot

# The values are a stored format. `edited` is by an edit tool, and `wrote` by a command.
WorkKind = Literal["session", "turn", "edited", "wrote", "passed", "failed"]

ROWS_KEPT = 20_000  # In the whole store.
MAX_COMMAND_CHARS = 2_000
UNKNOWN_FILES = ""  # Stands for the files that a command such as `git checkout` changed.
TEMPORARY_FOLDERS = ("/tmp/", "/var/tmp/", "/private/", "/dev/")
LEADING_VARIABLE = r'\$?"?\$\{?(\w+)'  # After `cd "$x"`, a path begins with a second `$`.


class Work(NamedTuple):
    """A row of the `work` table. The default stands for the start of the log."""

    id: int = 0
    kind: WorkKind = "session"
    text: str = ""
    snapshot: str | None = None


class TurnSummary(NamedTuple):
    changed_files: list[str]
    checks: list[tuple[str, str]]  # Each command, with its latest result in words.


class WorkLog:
    """The log of one session. `notes.root` is None when memory is detached."""

    def __init__(self, notes: Notes, activity: ActivityLog) -> None:
        self._notes, self._activity = notes, activity
        self._db, self._session = notes.db, activity.session

    def begin_turn(self, *, reviewed: bool) -> None:
        """Mark the start of a turn. `reviewed` says whether the memory agent will read it."""
        notes = self._notes.checked_by_code(self._session)
        snapshot = self._take_snapshot() if reviewed or notes else None
        with self._db.transaction():
            self._db.run("DELETE FROM work WHERE session = ? AND kind = 'turn'", self._session)
            if not self.start_of("session").id:
                self._add("session", snapshot=snapshot)
            newest = self._add("turn", snapshot=snapshot)
            self._db.run("DELETE FROM work WHERE id <= ?", newest - ROWS_KEPT)

    def record(self, parsed: ParsedAction, outcome: Outcome, *, is_past: bool) -> None:
        """Log the files that an action visibly wrote, and its result if it is a check."""
        if parsed.action.is_edit:
            path = parsed.context.resolve(parsed.action.path)
            if outcome.ok and _is_project_file(path, parsed.context.root):
                self._add("edited", path)
            return
        required = [
            command
            for note in self._notes.checked_by_code(self._session)
            for command in matching_commands(note.unless_ran, parsed.commands)
        ]
        command_line = parsed.action.command
        for index, command in enumerate(parsed.commands):
            for path in files_written_by(command, command_line):
                self._add("wrote", path)
            if command in required or fx.is_check(command):
                passed = _has_passed(command, parsed, outcome)
                # A snapshot must show the files as the check saw them.
                later = parsed.commands[index + 1 :]
                is_comparable = (
                    passed
                    and command in required
                    and not (is_past or any(outdates_checks(each, command_line) for each in later))
                )
                snapshot = self._take_snapshot() if is_comparable else None
                self._add("passed" if passed else "failed", _command_text(command), snapshot)

    def start_of(self, period: Literal["session", "turn"]) -> Work:
        return next(iter(self._select("kind = ? LIMIT 1", period)), Work())

    def latest_checks(self) -> list[Work]:
        """Return the checks that ran, newest first, with those that other sessions can vouch for.

        A snapshot shows whether another session's result still applies to these files.
        """
        rows = self._db.rows(
            "SELECT id, kind, text, snapshot FROM work WHERE kind IN ('passed', 'failed') "
            "AND (session = ? OR (? AND (snapshot NOT NULL OR kind = 'failed'))) "
            "ORDER BY id DESC LIMIT 200",
            *(self._session, self._notes.root is not None),
        )
        return [Work(*row) for row in rows]

    def differing_since(self, start: Work, select: Callable[[str], bool] = bool) -> set[str]:
        """Return the selected files that differ from `start`, or else those that were written."""
        if start.snapshot and self._notes.root:
            from remind.memory import file_snapshot

            snapshot = file_snapshot.FileSnapshot.loads(start.snapshot)
            changed = file_snapshot.changed_since(self._notes.root, snapshot, select)
            if changed is not None:
                return changed
        writes = self._select("kind IN ('edited', 'wrote') AND id > ?", start.id)
        return {write.text for write in writes if write.text == UNKNOWN_FILES or select(write.text)}

    def changed_since(self, start: Work) -> set[str]:
        """Return the files that differ from `start` or were edited since, even if git ignores them.

        The result may include UNKNOWN_FILES.
        """
        edits = self._select("kind = 'edited' AND id > ?", start.id)
        return {edit.text for edit in edits} | self.differing_since(start)

    def files_changed_in_turn(self) -> list[str]:
        return sorted(self.changed_since(self.start_of("turn")) - {UNKNOWN_FILES})

    def summarize_turn(self) -> TurnSummary:
        """Return the files changed and the checks run since the user's message."""
        results: dict[str, str] = {}
        for work in self._select("id > ? ORDER BY id", self.start_of("turn").id):
            if work.kind in ("passed", "failed"):
                results.pop(work.text, None)
                results[work.text] = "passed" if work.kind == "passed" else "did not pass"
            else:
                outdated = [command for command, result in results.items() if result == "passed"]
                results |= dict.fromkeys(outdated, "passed, before later edits")
        return TurnSummary(self.files_changed_in_turn(), list(results.items()))

    def _take_snapshot(self) -> "FileSnapshot | None":
        from remind.memory import file_snapshot

        return file_snapshot.take(self._notes.root) if self._notes.root else None

    def _add(self, kind: WorkKind, text: str = "", snapshot: "FileSnapshot | None" = None) -> int:
        with self._db.transaction():
            self._activity.ensure_session()
            return self._db.run(
                "INSERT INTO work (session, kind, text, snapshot) VALUES (?, ?, ?, ?)",
                *(self._session, kind, sanitize(text[:MAX_COMMAND_CHARS])),
                snapshot.dumps() if snapshot else None,
            )

    def _select(self, condition: str, *params: object) -> list[Work]:
        sql = f"SELECT id, kind, text, snapshot FROM work WHERE session = ? AND {condition}"
        return [Work(*row) for row in self._db.rows(sql, self._session, *params)]


def files_written_by(command: SimpleCommand, command_line: str = "") -> list[str]:
    """Return the project's files that a command visibly changes. A check's log does not count.

    `command_line` is the whole call, which may show that a variable names a temporary file.
    """
    if fx.is_check(command) or command.program == "mkdir":
        return []
    found = [
        UNKNOWN_FILES if "$" in path else path
        for path in map(command.context.resolve, fx.written_paths(command))
        if _is_project_file(path, command.context.root, command_line)
    ]
    creates_branch = fx.git_subcommand(command) and {"-b", "-c"} & {*command.flags}
    if fx.UNNAMED_FILES_WRITTEN in fx.effects_of(command) and not creates_branch:
        found.append(UNKNOWN_FILES)
    return found


def outdates_checks(command: SimpleCommand, command_line: str = "") -> bool:
    """Return whether a command changes files that an earlier check saw. `tee` only keeps a log."""
    return command.program != "tee" and bool(files_written_by(command, command_line))


def _is_project_file(path: str, root: str, command_line: str = "") -> bool:
    """Without a known root, any absolute path but a temporary one may be the project's."""
    if variable := re.match(LEADING_VARIABLE, path):
        is_temporary = re.search(rf'\b{variable[1]}="?\$\(mktemp\b', command_line)
        return not (is_temporary or variable[1] in ("HOME", "TMPDIR"))
    outside = ("/",) if root else TEMPORARY_FOLDERS
    return not path.startswith(("../", "~", *outside))


def _has_passed(command: SimpleCommand, parsed: ParsedAction, outcome: Outcome) -> bool:
    """Return whether the outcome shows that `command` ran to its end and succeeded."""
    from remind.memory.gate.action_result import ActionResult

    result = ActionResult(parsed, outcome)
    if outcome.ending != "exited" or outcome.exit_code or result.failed:
        return False
    rest = parsed.commands[parsed.commands.index(command) :]
    operators = {each.next_operator for each in rest[:-1]}
    is_unreported = command.optional or bool({"||", "&"} & {*operators, rest[-1].next_operator})
    only_describes = {"--help", "--version", "--dry-run", "--collect-only"} & {*command.flags}
    if is_unreported or only_describes:
        return False
    status_is_known = outcome.exit_code == 0 and (
        operators <= {"&&"} or (operators == {"|"} and bool(outcome.pipe_status))
    )
    return status_is_known or result.looks_successful


def _command_text(command: SimpleCommand) -> str:
    return shlex.join(command.argv)
