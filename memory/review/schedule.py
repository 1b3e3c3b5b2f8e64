"""Reviews run beside the agent, on a thread that exists only while there is one to make."""

import math
import threading
import time

from remind.memory.fail_open import Faults
from remind.memory.reminders import WINDOW
from remind.memory.review.reviewer import Reviewer
from remind.models import Model

POLL_S = 0.02  # For what cannot wake us: the user's key, or a review in another process.
MESSAGE_WAIT_S = 2.0


class Schedule:
    def __init__(self, reviewer: Reviewer, faults: Faults) -> None:
        self.reviewer, self._faults = reviewer, faults
        self._wanted: Model | None = None
        self._lock = threading.Lock()
        self._idle = threading.Event()
        self._idle.set()
        self._closed = threading.Event()

    def request(self, model: Model) -> None:
        """Ask for a review. Requests made during one are all served by the next."""
        with self._lock:
            self._wanted = model
            if self._idle.is_set() and not self._closed.is_set():
                self._idle.clear()
                threading.Thread(target=self._work, name="memory agent", daemon=True).start()

    def run(self, model: Model) -> None:
        """Review on this thread for as long as new steps keep coming, or until a review fails."""
        while self.reviewer.due() and not self._closed.is_set():
            self.reviewer.review(model, self._closed)
            if self.reviewer.activity.state().faults:
                break

    def wait(
        self, seconds: float, stop: threading.Event | None = None, slow_after: float = math.inf
    ) -> bool:
        """Wait up to `seconds` until no review is left to make. False if that was not enough.

        One that has taken longer than `slow_after` is reported, and never waited for again.
        """
        deadline = time.monotonic() + seconds
        while not self._closed.is_set() and not (stop and stop.is_set()):
            idle, age = self._idle.is_set(), self.reviewer.in_flight()
            if idle and age is None:
                break
            if (age or 0) > slow_after:
                self.report_slow()
                return False
            if time.monotonic() >= deadline:
                return False
            (self._closed if idle else self._idle).wait(POLL_S)
        return True

    def await_message(self, stop: threading.Event | None, slow_after: float) -> None:
        """A quick turn can end before its request was read, and so before its to-dos are known."""
        activity = self.reviewer.activity
        state = activity.state()
        unread = activity.entries("kind = 'user' AND id > ? LIMIT 1", state.reviewed)
        late = unread and not self.wait(MESSAGE_WAIT_S, stop, slow_after)
        if late and state.step - unread[0].step > WINDOW:
            self.report_slow()

    def report_slow(self) -> None:
        self._faults.report("The memory agent is slow to answer, so work goes on without it.")

    def close(self) -> None:
        """Abandon a review in flight. Its steps stay unread, for whoever resumes the session."""
        self._closed.set()
        self._idle.wait(0.1)
        self.reviewer.release()

    def _work(self) -> None:
        while True:
            with self._lock:
                model, self._wanted = self._wanted, None
                if model is None or self._closed.is_set():
                    self._idle.set()
                    return
            with self._faults.caught():
                while self.reviewer.review(model, self._closed):
                    pass
