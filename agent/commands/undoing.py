"""Commands that take back changes: `/undo`, `/redo`, `/rewind` and `/recover`."""

from collections.abc import Sequence
from typing import TypeVar

from remind.agent.commands.results import (
    CommandResult,
    DraftResult,
    MenuItem,
    MenuResult,
    TextResult,
)
from remind.agent.session import Session
from remind.core.errors import RemindError, UsageError
from remind.core.text import one_line

CANCELLED = TextResult("Nothing was changed.")
T = TypeVar("T")


def undo(session: Session, reason: str) -> CommandResult:
    return None if session.undo(reason) else CANCELLED


def redo(session: Session, _: str) -> CommandResult:
    return None if session.redo() else CANCELLED


def rewind(session: Session, argument: str) -> CommandResult:
    if not (messages := list(session.messages().items())):
        raise RemindError("There is no message to rewind to.")
    if not argument:
        items = [
            MenuItem(f"/rewind {position}", f"{position}  {one_line(text, 200)}")
            for position, (_, text) in enumerate(messages, 1)
        ]
        return MenuResult("Rewind to before which message?", tuple(reversed(items)))
    number, text = _select(messages, argument, "/rewind [N]")
    return DraftResult(text) if session.rewind(number) else CANCELLED


def recover(session: Session, argument: str) -> CommandResult:
    if not (backups := session.backups()):
        raise RemindError("No undo, redo or rewind has replaced a file in this session.")
    if not argument:
        items = [
            MenuItem(
                f"/recover {position}",
                f"{position}  Before {backup.cause}",
                one_line(", ".join(backup.paths), 200),
            )
            for position, backup in enumerate(backups, 1)
        ]
        return MenuResult("Recover the files as they were", tuple(reversed(items)))
    position, _, path = argument.partition(" ")
    backup = _select(backups, position, "/recover [N] [PATH]")
    return None if session.recover(backup, path.strip()) else CANCELLED


def _select(items: Sequence[T], position: str, usage: str) -> T:
    for number, item in enumerate(items, 1):
        if position == str(number):
            return item
    raise UsageError(f"Usage: {usage}, where N is from 1 to {len(items)}.")
