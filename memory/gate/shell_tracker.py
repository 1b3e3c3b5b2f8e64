"""Track a session's shell state, its count of changes and the files that it wrote.

The state is kept in the tables `trails` and `drafts`, because each hook runs in a new process.
"""

import os
import re
import time
from typing import NamedTuple

from remind.bash.commands import ParsedCommand, ShellContext
from remind.bash.effects import MAYBE_CHANGED, UNNAMED_FILES_WRITTEN
from remind.core.actions import Action, Outcome
from remind.core.redact import redact
from remind.core.text import encodable
from remind.memory.database import Database
from remind.memory.gate.dependencies import MAX_PATH_LENGTH
from remind.memory.gate.failures import Failure
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.workspace import Workspace

MAX_DRAFT_LENGTH = 100_000
MAX_FIX_LENGTH = 300
# Claude Code ends a result with this line when it undoes a `cd` out of the project.
DIRECTORY_RESET = r"(?m)^Shell cwd was reset to (/.*)\s*\Z"


class Changes(NamedTuple):
    """The session's successful actions that may have changed something."""

    total: int = 0
    last_command: str = ""  # Empty if the last change cannot be offered as a fix.


class ShellTracker:
    """Follows the actions of one session, so that each is parsed in the right directory."""

    def __init__(self, db: Database, workspace: Workspace | None, session: str) -> None:
        self.db, self.workspace, self.session = db, workspace, session
        self.root = os.path.realpath(workspace.root) if workspace else ""
        # A cache: most outcomes belong to the action that was just checked.
        self._last_parsed: ParsedAction | None = None

    def parse(self, action: Action, *, ran: bool = False) -> ParsedAction:
        """Parse `action` in the context where it starts. Pass `ran` if it has already run."""
        context = stored = self._stored_context()
        shell = self.workspace.shell if self.workspace else None
        may_have_moved_shell = ran and "cd" in action.command
        if not shell:
            context = _without_repeated_cd(action, context)
        elif not may_have_moved_shell:
            context = context.enter(os.path.realpath(shell.cwd))

        last = self._last_parsed
        if ran and last and (last.action, last.context) == (action, context):
            return last
        self._last_parsed = ParsedAction(action, context, self.read, None if shell else stored)
        return self._last_parsed

    def parse_call(self, failure: Failure) -> ParsedAction:
        """Parse the simple command of a stored failure, in the context where it failed."""
        context = ShellContext(failure.cwd, failure.environment, self.root)
        return ParsedAction(Action.bash(failure.call), context, self.read)

    def new_turn(self) -> None:
        """Reset the context on the first turn, because a resumed session has a new shell."""
        if self.workspace and self.workspace.shell and not self._last_parsed:
            self._save(ShellContext(root=self.root), self.changes())

    def move(self, cwd: str) -> None:
        """Set the directory in which the next action starts."""
        previous = self._stored_context()
        context = previous.enter(os.path.realpath(encodable(cwd)) if self.root else cwd)
        if context != previous:
            self._save(context, self.changes())

    def read(self, path: str) -> str | None:
        """Return a file's text from the workspace or, with none, as this session last wrote it."""
        if self.workspace:
            return self.workspace.read(path)
        sql = "SELECT text FROM drafts WHERE session = ? AND path = ?"
        rows = self.db.rows(sql, self.session, _storable(path))
        return str(rows[0]["text"]) if rows else None

    def read_for_storing(self, path: str) -> str | None:
        """Like `read`, but None for a file outside the repository or hidden by the sandbox."""
        return self.read(path) if not self.workspace or self.workspace.owns(path) else None

    def changes(self) -> Changes:
        sql = "SELECT changes, last_change FROM trails WHERE session = ?"
        rows = self.db.rows(sql, self.session)
        return Changes(*rows[0]) if rows else Changes()

    def advance(self, parsed: ParsedAction, outcome: Outcome, *, keep_context: bool) -> None:
        """Apply an action that ran. Pass `keep_context` if its `cd` or `source` failed."""
        changes = self.changes()
        if outcome.ok and MAYBE_CHANGED in parsed.effects:
            changes = Changes(changes.total + 1, offerable_fix(parsed.action.command))
        context = self._stored_context() if keep_context else parsed.command_line.context
        if reset := re.search(DIRECTORY_RESET, outcome.output[-MAX_PATH_LENGTH:]):
            context = context._replace(root=context.root or reset[1]).enter(reset[1])
        if outcome.cwd and not context.root and not context.cwd.startswith(("/", "~", "$", "..")):
            # Earlier paths are relative to the session's first directory, so that is the root.
            root = os.path.normpath(outcome.cwd).removesuffix(f"/{context.cwd}")
            context = context._replace(root=root)
        self._save(context, changes)
        if outcome.cwd:
            self.move(outcome.cwd)
        if not self.workspace:
            self._update_drafts(parsed, outcome)

    def _save(self, context: ShellContext, changes: Changes) -> None:
        sql = "INSERT OR REPLACE INTO trails VALUES (?, ?, ?, ?, ?, ?, ?)"
        self.db.run(sql, self.session, time.time(), *map(_storable, context), *changes)

    def _stored_context(self) -> ShellContext:
        sql = "SELECT cwd, environment, root FROM trails WHERE session = ?"
        rows = self.db.rows(sql, self.session)
        context = ShellContext(*rows[0]) if rows else ShellContext()
        return context._replace(root=self.root or context.root)

    def _update_drafts(self, parsed: ParsedAction, outcome: Outcome) -> None:
        """Store the new text of the files that the action wrote, and forget what is now unknown."""
        action = parsed.action
        texts: dict[str, str | None] = dict.fromkeys(parsed.paths_written_by_commands)
        if action.replacement and outcome.ok:
            path = parsed.context.resolve(action.path)
            old, new, _ = action.replacement
            text = self.read(path)
            texts[path] = text.replace(old, new) if text and old and old in text else None
        elif outcome.ok or action.kind == "shell":
            texts |= parsed.drafts
        if UNNAMED_FILES_WRITTEN in parsed.effects:
            self.db.run("DELETE FROM drafts WHERE session = ?", self.session)
        for path, text in texts.items():
            key = (self.session, _storable(path))
            self.db.run("DELETE FROM drafts WHERE session = ? AND path = ?", *key)
            if text is not None and len(text) <= MAX_DRAFT_LENGTH:
                self.db.run("INSERT INTO drafts VALUES (?, ?, ?)", *key, _storable(text))


def offerable_fix(command: str) -> str:
    """Return `command`, or an empty string if it is too long to show or contains a secret."""
    command = command.strip()
    return command if len(command) <= MAX_FIX_LENGTH and _storable(command) == command else ""


def _without_repeated_cd(action: Action, context: ShellContext) -> ShellContext:
    """Return the parent context if the action starts with `cd app` and is already in `app`.

    Some hosts start every command in the same directory without reporting it. There, a second
    `cd app` leads to `app` and not to `app/app`.
    """
    if action.command.startswith("cd "):
        for command in ParsedCommand(action.command, context).commands[:1]:
            folder = os.path.normpath(next(iter(command.operands), "."))
            if f"/{context.cwd}".endswith(f"/{folder}"):
                return context._replace(cwd=context.cwd[: -len(folder)].rstrip("/") or ".")
    return context


def _storable(text: str) -> str:
    return redact(encodable(text))
