"""Run reviews on a background thread, which exists only while a review is requested."""

import math
import threading
import time

from remind.memory.fail_open import ErrorReporter
from remind.memory.reminders import WINDOW_STEPS
from remind.memory.review.reviewer import Reviewer
from remind.models import Model

# Waiting polls, because it must also notice the caller's `stop` and reviews in other processes.
POLL_SECONDS = 0.02
MESSAGE_WAIT_SECONDS = 2.0


class Schedule:
    """Runs one session's reviews one at a time, and lets the host agent wait for them."""

    def __init__(self, reviewer: Reviewer, errors: ErrorReporter) -> None:
        self.reviewer = reviewer
        self._errors = errors
        self._requested_model: Model | None = None  # Set while a request is pending.
        self._lock = threading.Lock()
        self._idle = threading.Event()
        self._idle.set()
        self._closed = threading.Event()

    def request(self, model: Model) -> None:
        """Request a background review. Requests made during a review are merged into the next."""
        with self._lock:
            self._requested_model = model
            if self._idle.is_set() and not self._closed.is_set():
                self._idle.clear()
                threading.Thread(target=self._work, name="memory agent", daemon=True).start()

    def run(self, model: Model) -> None:
        """Review on the calling thread until no review is due or a review fails."""
        while self.reviewer.due() and not self._closed.is_set():
            self.reviewer.review(model, self._closed)
            if self.reviewer.activity.state().faults:
                break

    def wait(
        self, seconds: float, stop: threading.Event | None = None, slow_after: float = math.inf
    ) -> bool:
        """Wait until no review is pending or running, or `stop` is set. Return False on timeout.

        A review that has run for over `slow_after` seconds is reported and counts as a timeout.
        """
        deadline = time.monotonic() + seconds
        while not self._closed.is_set():
            if stop is not None and stop.is_set():
                break
            idle = self._idle.is_set()
            running_for = self.reviewer.running_seconds()
            if idle and running_for is None:
                break
            if running_for is not None and running_for > slow_after:
                self.report_slow()
                return False
            if time.monotonic() >= deadline:
                return False
            if idle:  # The review is running in another process.
                self._closed.wait(POLL_SECONDS)
            else:
                self._idle.wait(POLL_SECONDS)
        return True

    def await_message(self, stop: threading.Event | None, slow_after: float) -> None:
        """Wait briefly for the review of the user's message, if it has not been reviewed yet.

        A short turn can otherwise end before its requirements and to-dos have been noted.
        """
        activity = self.reviewer.activity
        state = activity.state()
        message = activity.user_message_after(state.reviewed)
        if message is None or self.wait(MESSAGE_WAIT_SECONDS, stop, slow_after):
            return
        if state.step - message.step > WINDOW_STEPS:
            self.report_slow()

    def report_slow(self) -> None:
        self._errors.report("The memory agent is slow to answer, so work goes on without it.")

    def close(self) -> None:
        """Abandon any running review. Its steps are reviewed if the session is resumed."""
        self._closed.set()
        self._idle.wait(0.1)
        self.reviewer.release_lease()

    def _work(self) -> None:
        while True:
            with self._lock:
                model, self._requested_model = self._requested_model, None
                if model is None or self._closed.is_set():
                    self._idle.set()
                    return
            with self._errors.caught():
                has_backlog = True
                while has_backlog:
                    has_backlog = self.reviewer.review(model, self._closed)
