"""Look for suggestions during a session, one request at a time, within the memory budget."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Event, Thread
from typing import TYPE_CHECKING

from remind.config.settings import MemorySettings
from remind.memory.activity import ActivityLog
from remind.memory.events import MemoryEvent, MessagesRead
from remind.memory.fail_open import ErrorReporter
from remind.memory.notes import Notes
from remind.memory.review.budget import budget_state
from remind.memory.suggestions.messages import Messages
from remind.models import Interrupted

if TYPE_CHECKING:
    from remind.models import Model

# A request is worth its fixed cost once either number is reached by the unread messages.
DUE_AT_MESSAGES = 20
DUE_AT_SESSIONS = 5
# Set when a request starts, and ended by its success. It thus keeps other processes from sending
# the same messages, and delays the retry after an error.
PAUSE_SECONDS = 600


class BackgroundFinder:
    """Runs `RuleFinder` for one session, and adds its cost to that session's memory spending."""

    def __init__(
        self,
        notes: Notes,
        activity: ActivityLog,
        settings: MemorySettings,
        errors: ErrorReporter,
        emit: Callable[[MemoryEvent], None],
    ) -> None:
        self._notes = notes
        self._activity = activity
        self._settings = settings
        self._errors = errors
        self._emit = emit
        self._closed = Event()
        self._thread: Thread | None = None

    def due(self) -> bool:
        """Return whether enough messages are unread, and the budget has room for a request."""
        [(paused_until,)] = self._notes.db.rows("SELECT until FROM suggestion_pause")
        messages = Messages(self._notes.db)
        unread = messages.unread(deferred=False, limit=DUE_AT_MESSAGES)
        sessions = {message.session for message in unread}
        return (
            (len(unread) >= DUE_AT_MESSAGES or len(sessions) >= DUE_AT_SESSIONS)
            and time.time() >= paused_until
            and messages.has_several_sessions()
            and budget_state(self._activity.state(), self._settings) == "full"
        )

    def start(self, model: Model) -> None:
        """Call `run` on a new thread, if a request is due."""
        if not (self._thread and self._thread.is_alive()) and self.due():
            self._thread = Thread(target=self.run, args=(model,), name="suggestions", daemon=True)
            self._thread.start()

    def run(self, model: Model) -> None:
        """Read one batch of messages, if a request is due. Errors are reported, not raised."""
        with self._errors.caught():
            with self._notes.db.transaction():
                if self._closed.is_set() or not self.due():
                    return
                self._pause_until(time.time() + PAUSE_SECONDS)
            with suppress(Interrupted):
                self._read_batch(model)
            self._pause_until(0)

    def wait(self, seconds: float) -> None:
        """Wait at most this long for the request that `start` began."""
        if self._thread:
            self._thread.join(seconds)

    def close(self) -> None:
        """Abandon any request. Its messages stay unread."""
        self._closed.set()
        self.wait(0.2)

    def _read_batch(self, model: Model) -> None:
        from remind.memory.suggestions.finder import RuleFinder  # Hooks only call `due`.

        finder = RuleFinder(self._notes, model.context_tokens)
        try:
            for batch in finder.batches(deferred=False)[:1]:
                finder.read(batch, partial(model.reply, stop=self._closed))
        finally:
            if (usage := finder.usage).tokens:
                self._activity.increase(memory_tokens=usage.tokens, memory_cost=usage.cost)
                self._emit(MessagesRead(usage))

    def _pause_until(self, until: float) -> None:
        self._notes.db.run("UPDATE suggestion_pause SET until = ?", until)
