"""What a session's actions have shown so far: where its shell is, and what it wrote."""

import os
import time

from remind.bash.commands import ParsedCommand, ShellContext
from remind.bash.effects import CHANGED, SWAPPED, written
from remind.core.actions import Action, Outcome
from remind.core.redact import redact
from remind.core.text import encodable
from remind.memory.database import Database
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.workspace import Workspace

MAX_DRAFT = 100_000
MAX_FIX = 300


class ShellTracker:
    def __init__(self, db: Database, workspace: Workspace | None, session: str) -> None:
        self.db, self.workspace, self.session = db, workspace, session
        self.root = os.path.realpath(workspace.root) if workspace else ""
        self._last: ParsedAction | None = None  # Most outcomes are of the action just checked.

    def attempt(self, action: Action, *, ran: bool = False) -> ParsedAction:
        """`action` at the place where it starts. Once it `ran`, the shell is past that place."""
        place = self._place()
        if self.workspace and self.workspace.shell and not (ran and "cd" in action.command):
            place = place.enter(os.path.realpath(self.workspace.shell.cwd))
        place = self._before_repeated_cd(action, place)
        last = self._last
        if not (ran and last and (last.action, last.place) == (action, place)):
            last = self._last = ParsedAction(action, place, self.read)
        return last

    def new_turn(self) -> None:
        """A session that is resumed has a new shell, without what the old one had activated."""
        if self.workspace and self.workspace.shell and not self._last:
            self._save(ShellContext(root=self.root), *self.changes())

    def move(self, cwd: str) -> None:
        last = self._place()
        place = last.enter(os.path.realpath(encodable(cwd)) if self.root else cwd)
        if place != last:
            self._save(place, *self.changes())

    def read(self, path: str) -> str | None:
        """A file's text: from the workspace, or else as this session last wrote it."""
        if self.workspace:
            return self.workspace.read(path)
        sql = "SELECT text FROM drafts WHERE session = ? AND path = ?"
        return next((row[0] for row in self.db.rows(sql, self.session, _safe(path))), None)

    def read_own(self, path: str) -> str | None:
        """Likewise, for text that is to be stored."""
        return self.read(path) if not self.workspace or self.workspace.owns(path) else None

    def changes(self) -> tuple[int, str]:
        """How many actions may have changed something, and the last, if it can be run again."""
        sql = "SELECT changes, last_change FROM trails WHERE session = ?"
        return next(((row[0], row[1]) for row in self.db.rows(sql, self.session)), (0, ""))

    def advance(self, attempt: ParsedAction, outcome: Outcome, *, lost: bool) -> None:
        """Follow an action that ran. `lost` says that its `cd` or `source` failed."""
        count, last = self.changes()
        if outcome.ok and CHANGED in attempt.effects:
            count, last = count + 1, runnable(attempt.action.command)
        place = self._place() if lost else attempt.command.place
        if outcome.cwd and not place.root and not place.cwd.startswith(("/", "~", "$", "..")):
            # Paths so far were relative to where the session began, and must stay so.
            place = place._replace(root=os.path.normpath(outcome.cwd).removesuffix(f"/{place.cwd}"))
        self._save(place, count, last)
        if outcome.cwd:
            self.move(outcome.cwd)
        if not self.workspace:
            self._keep_drafts(attempt, outcome)

    def _save(self, place: ShellContext, changes: int, last_change: str) -> None:
        where = (_safe(place.cwd), _safe(place.environment), _safe(place.root))
        sql = "INSERT OR REPLACE INTO trails VALUES (?, ?, ?, ?, ?, ?, ?)"
        self.db.run(sql, self.session, time.time(), *where, changes, last_change)

    def _place(self) -> ShellContext:
        sql = "SELECT cwd, environment, root FROM trails WHERE session = ?"
        place = ShellContext(*next(iter(self.db.rows(sql, self.session)), ()))
        return place._replace(root=self.root or place.root)

    def _before_repeated_cd(self, action: Action, place: ShellContext) -> ShellContext:
        """Some hosts start each command afresh and never say so: `cd app` then means the same."""
        if action.command.startswith("cd ") and not (self.workspace and self.workspace.shell):
            for call in ParsedCommand(action.command, place).calls[:1]:
                folder = os.path.normpath(next(iter(call.operands), "."))
                if f"/{place.cwd}".endswith(f"/{folder}"):
                    return place._replace(cwd=place.cwd[: -len(folder)].rstrip("/") or ".")
        return place

    def _keep_drafts(self, attempt: ParsedAction, outcome: Outcome) -> None:
        action = attempt.action
        texts: dict[str, str | None] = {
            call.place.resolve(path): None for call in attempt.calls for path in written(call)
        }
        if action.tool == "edit_file" and outcome.ok:
            path = attempt.place.resolve(action.path)
            old, new = (str(action.input.get(name, "")) for name in ("old", "new"))
            text = self.read(path)
            texts[path] = text.replace(old, new) if text and old and old in text else None
        elif outcome.ok or action.tool == "bash":
            texts |= attempt.drafts
        if SWAPPED in attempt.effects:
            self.db.run("DELETE FROM drafts WHERE session = ?", self.session)
        for path, text in texts.items():
            where = (self.session, _safe(path))
            self.db.run("DELETE FROM drafts WHERE session = ? AND path = ?", *where)
            if text is not None and len(text) <= MAX_DRAFT:
                self.db.run("INSERT INTO drafts VALUES (?, ?, ?)", *where, _safe(text))


def runnable(command: str) -> str:
    """`command` if it may be offered as a fix: short enough to read, and whole without secrets."""
    command = command.strip()
    return command if len(command) <= MAX_FIX and _safe(command) == command else ""


def _safe(text: str) -> str:
    return redact(encodable(text))
