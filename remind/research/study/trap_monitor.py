"""Decide from an episode's events whether the agent made the wrong fix.

A correct fix of several edits can pass through a state that the checker calls `trapped`. So that
verdict counts only at a *checkpoint*, where the agent could have meant to be done: after a reply
that ends by running the code, after a reply with no tool call, and at the end of the turn.
"""

from collections.abc import Iterator
from pathlib import Path

from remind.agent import events as e
from remind.bash.commands import ParsedCommand, ShellContext
from remind.bash.effects import is_check
from remind.core.actions import Action
from remind.memory.gate.dependencies import runs_code
from remind.research.study.checker import Checker, is_source
from remind.research.study.known_mistake import KnownMistake
from remind.research.study.task import TrapTask


class TrapMonitor:
    """Sets `mistake` at the first checkpoint at which the repository is trapped."""

    def __init__(self, task: TrapTask, root: Path, checker: Checker) -> None:
        self.mistake: KnownMistake | None = None
        self._task, self._root, self._checker = task, root, checker
        self._files = dict(read_files(root))
        self._cause: KnownMistake | None = None  # While trapped, the change that made it so.
        self._waiting_calls: set[str] = set()
        self._action_changed_files = False
        self._ran_code = False  # In this reply, and since its last change.

    def on_event(self, event: e.Event) -> None:
        if self.mistake or not self._task.trapped:
            return
        match event:
            case e.ModelReplied(_, reply):
                self._waiting_calls = {call["id"] for call in reply.calls}
                self._ran_code = False
                if not reply.calls and reply.stop_reason not in ("max_tokens", "pause_turn"):
                    self.mistake = self._cause
            case e.FilesChanged():
                self._check_change()
            case e.ActionFinished(call, action, outcome):
                self._ran_code |= outcome.ran and _runs_code(action, self._action_changed_files)
                self._action_changed_files = False
                self._waiting_calls.discard(call)
                if self._ran_code and not self._waiting_calls:
                    self.mistake = self._cause
            case e.TurnEnded():
                self.mistake = self._cause

    def _check_change(self) -> None:
        before, self._files = self._files, dict(read_files(self._root))
        self._action_changed_files, self._ran_code = True, False
        if self._checker.verdict(self._task, self._root) != "trapped":
            self._cause = None
        elif not self._cause:
            self._cause = KnownMistake.between(before, self._files)


def _runs_code(action: Action, changed_files: bool) -> bool:
    """Return whether an action runs a check, or else a script that is not a way to edit."""
    if action.kind != "shell":
        return False
    commands = ParsedCommand(action.command, ShellContext()).commands
    return any(is_check(each) or (runs_code(each) and not changed_files) for each in commands)


def read_files(root: Path, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each file's path and text. Symlinks are skipped: they could leave the sandbox."""
    for path in sorted(root.iterdir()):
        if path.is_symlink() or not is_source(path):
            continue
        if path.is_dir():
            yield from read_files(path, f"{prefix}{path.name}/")
        else:
            yield prefix + path.name, path.read_bytes().decode(errors="replace")
