"""Where every event goes: to the log, into the folds, and then to the front end."""

import time
from contextlib import suppress
from threading import Lock

from remind.agent.context import Context
from remind.agent.events import Emit, Event, Live, Warned
from remind.agent.session_log import Log
from remind.agent.stats import SessionStats


class EventBus:
    def __init__(self, log: Log, listener: Emit, *, resume: bool = False) -> None:
        self.events: list[Event] = []
        self.context = Context()
        self.stats = SessionStats()
        self._log: Log | None = log
        self._listener = listener
        self._lock = Lock()
        self._saving = True
        for event in log.resume() if resume else ():
            self._fold(event)

    def emit(self, event: Event) -> None:
        """Safe from any thread. An event is on disk before the front end hears of it."""
        warning = None
        if not isinstance(event, Live):
            with self._lock:
                self._fold(event)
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

    def _fold(self, event: Event) -> None:
        self.events.append(event)
        self.context.apply(event)
        self.stats.apply(event)

    def _save(self, event: Event) -> Warned | None:
        """A log that cannot be written does not stop the work. The user is told once."""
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
                    f"{error.strerror}. It will be, whole, if you mend that before you quit."
                )
        return None
