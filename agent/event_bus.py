"""Deliver each event to the model's context, the statistics, the log and the front end."""

import time
from contextlib import suppress
from threading import Lock

from remind.agent.context import Context
from remind.agent.events import Emit, Event, UnloggedEvent, Warned
from remind.agent.session_log import Log
from remind.agent.stats import SessionStats


class EventBus:
    def __init__(self, log: Log | None, listener: Emit, *, resume: bool = False) -> None:
        self.events: list[Event] = []
        self.context = Context()
        self.stats = SessionStats()
        self._log: Log | None = log
        self._listener = listener
        self._lock = Lock()
        self._saving = True
        for event in log.resume() if log and resume else ():
            self._apply(event)

    def emit(self, event: Event) -> None:
        """Publish an event, from any thread. It is written before the front end receives it."""
        warning = None
        if not isinstance(event, UnloggedEvent):
            with self._lock:
                self._apply(event)
                warning = self._save(event)
        self._listener(event)
        if warning:
            self._listener(warning)

    def close(self) -> None:
        with self._lock:
            if self._log:
                if not self._saving:
                    with suppress(OSError):
                        self._log.flush()
                self._log.close()
            self._log = None

    def _apply(self, event: Event) -> None:
        self.events.append(event)
        self.context.apply(event)
        self.stats.apply(event)

    def _save(self, event: Event) -> Warned | None:
        """Write the event to the log. Return a warning for the first of a series of errors."""
        if self._log is None:
            return None
        was_saving, self._saving = self._saving, True
        try:
            self._log.append(event, time.time())
        except OSError as error:
            self._saving = False
            if was_saving:
                return Warned(
                    f"This session is not being saved to {self._log.path.parent}: "
                    f"{error.strerror}. Fix that before you quit, and nothing will be lost."
                )
        return None
