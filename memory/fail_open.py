"""Memory fails open: a fault is reported, and the agent goes on without it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from remind.core.errors import RemindError
from remind.core.redact import redact
from remind.core.text import one_line
from remind.memory.activity import ActivityLog

if TYPE_CHECKING:  # A hook would wait for these before every action.
    from remind.memory.events import MemoryEvent


class ErrorReporter:
    def __init__(self, activity: ActivityLog, emit: Callable[[MemoryEvent], None]) -> None:
        self.activity, self.emit = activity, emit
        self._told: set[str] = set()

    @contextmanager
    def caught(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.report(describe(error))
        finally:
            while self.activity.db.notices:
                self.report(self.activity.db.notices.pop(0))

    def report(self, message: str) -> None:
        """Each fault is told once a turn."""
        from remind.memory.events import MemoryFailed

        if message not in self._told:
            self._told.add(message)
            with suppress(RemindError):
                self.activity.add("fault", message)
            with suppress(Exception):  # The fault may be that the host cannot take an event.
                self.emit(MemoryFailed(message))

    def new_turn(self) -> None:
        self._told.clear()


Faults = ErrorReporter


def describe(error: Exception) -> str:
    prefix = "" if isinstance(error, RemindError) else f"{type(error).__name__} in memory: "
    return one_line(redact(f"{prefix}{error}"), 600)
