"""Memory fails open: an internal error is reported, and the agent continues without memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from remind.core.errors import RemindError
from remind.core.redact import redact
from remind.core.text import one_line
from remind.memory.activity import ActivityLog

if TYPE_CHECKING:  # Slow to import, and hooks import this module before every action.
    from remind.memory.events import MemoryEvent


class ErrorReporter:
    """Reports memory's errors to the activity log and to the host agent."""

    def __init__(self, activity: ActivityLog, emit: Callable[[MemoryEvent], None]) -> None:
        self.activity, self.emit = activity, emit
        self._reported: set[str] = set()

    @contextmanager
    def caught(self) -> Iterator[None]:
        """Report and suppress any exception in the block. Also report the store's notices."""
        try:
            yield
        except Exception as error:
            self.report(describe(error))
        finally:
            while self.activity.db.notices:
                self.report(self.activity.db.notices.pop(0))

    def report(self, message: str) -> None:
        """Report an error, unless the same message was already reported in this turn."""
        from remind.memory.events import MemoryFailed

        if message not in self._reported:
            self._reported.add(message)
            with suppress(RemindError):
                self.activity.add("fault", message)
            with suppress(Exception):  # The host agent's event handler may itself be what failed.
                self.emit(MemoryFailed(message))

    def new_turn(self) -> None:
        self._reported.clear()


def describe(error: Exception) -> str:
    """Return an exception as one line for the user, without secrets."""
    prefix = "" if isinstance(error, RemindError) else f"{type(error).__name__} in memory: "
    return one_line(redact(f"{prefix}{error}"), 600)
