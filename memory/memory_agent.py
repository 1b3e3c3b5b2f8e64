"""Decide when a session calls the memory model: for reviews, and to look for suggested rules."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from remind.config.settings import MemorySettings
from remind.memory.fail_open import ErrorReporter
from remind.memory.gate.gate import Gate
from remind.memory.options import MemoryOptions
from remind.memory.reminders import Reminders

if TYPE_CHECKING:  # Hooks import this module before every action, and these are slow to import.
    from threading import Event

    from remind.memory.events import MemoryEvent
    from remind.memory.review.schedule import Schedule
    from remind.memory.suggestions.background import BackgroundFinder
    from remind.models import Model


class MemoryAgent:
    """One session's requests to the memory model. With `settings.agent` off, there are none.

    Without a `model` it makes no request itself, but can tell that one is due, and can wait for a
    review that another process runs.
    """

    def __init__(
        self,
        model: Model | None,
        settings: MemorySettings,
        options: MemoryOptions,
        *,
        gate: Gate,
        reminders: Reminders,
        errors: ErrorReporter,
        emit: Callable[[MemoryEvent], None],
    ) -> None:
        self.model = model
        self._settings = settings
        self._options = options
        self._gate = gate
        self._reminders = reminders
        self._activity = reminders.activity
        self._errors = errors
        self._emit = emit
        self._schedule: Schedule | None = None
        self._finder: BackgroundFinder | None = None

    @property
    def is_active(self) -> bool:
        """Whether this process makes requests."""
        return self.model is not None and self._settings.agent

    def look_for_rules(self) -> None:
        """Start a background request for suggested rules, if one is due."""
        if self.model and (finder := self._rule_finder()):
            finder.start(self.model)

    def request_review(self, stop: Event | None) -> None:
        """Request a review of what is new. Only the blocking schedule waits for it."""
        if not (self.model and self._settings.agent):
            return
        reviews, slow_after = self._reviews(), self._options.slow_after
        reviews.request(self.model)
        if self._settings.schedule != "blocking":
            reviews.wait(0, stop, slow_after)  # Only reports a review that has become slow.
        elif not reviews.wait(slow_after, stop, slow_after):
            reviews.report_slow()

    def review_final_message(self, text: str, stop: Event | None) -> None:
        """Review the acting model's final message and wait, if a rule or a to-do is open."""
        if not self._settings.agent:
            return
        reviews, slow_after = self._reviews(), self._options.slow_after
        reviews.await_message(stop, slow_after)
        if not self._reminders.notes.has_open_work(self._activity.session):
            return
        self._activity.add("finish", text)
        if self.model:
            reviews.request(self.model)
        if not reviews.wait(self._options.last_review_wait, stop, slow_after):
            reviews.report_slow()

    def due(self) -> bool:
        """Return whether `run_due` has anything to do."""
        if (finder := self._rule_finder()) and finder.due():
            return True
        return self._settings.agent and self._reviews().reviewer.due()

    def run_due(self) -> None:
        """Make the requests that are due, on the calling thread."""
        if not (self.model and self._settings.agent):
            return
        self._reviews().run(self.model)
        if finder := self._rule_finder():
            finder.run(self.model)

    def wait(self, seconds: float) -> None:
        """Wait at most this long for the requested reviews, and again for suggestions."""
        self._reviews().wait(seconds)
        if self._finder:
            self._finder.wait(seconds)

    def abandon(self) -> None:
        """Abandon the requests in progress."""
        schedule, self._schedule = self._schedule, None
        if schedule:
            schedule.close()
        finder, self._finder = self._finder, None
        if finder:
            finder.close()

    def _reviews(self) -> Schedule:
        """Return the review schedule. It is built at first use, because its imports are slow."""
        if self._schedule is None:
            from remind.memory.review.reviewer import Reviewer
            from remind.memory.review.schedule import Schedule

            reviewer = Reviewer(
                self._reminders,
                self._settings,
                partial(self._gate.mark_mistake, author="memory"),
                self._emit,
                self._options.extra_review_prompt,
            )
            self._schedule = Schedule(reviewer, self._errors)
        return self._schedule

    def _rule_finder(self) -> BackgroundFinder | None:
        """Return what looks for suggested rules, or None if that is off. Its imports are slow."""
        if self._finder is None and self._settings.agent and self._options.suggest:
            from remind.memory.suggestions.background import BackgroundFinder

            self._finder = BackgroundFinder(
                self._reminders.notes, self._activity, self._settings, self._errors, self._emit
            )
        return self._finder
