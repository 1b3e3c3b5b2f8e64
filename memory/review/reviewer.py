"""Decide whether a review is due, and run it: call the model, update the notes, log the result."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from remind.config.settings import MemorySettings
from remind.memory.events import BudgetChanged, MemoryEvent, Reviewed, ReviewStarted
from remind.memory.fail_open import describe
from remind.memory.reminders import Reminders
from remind.memory.review import request
from remind.memory.review.answer import NotesUpdate, parse
from remind.memory.review.apply import MarkMistake, NotesEditor
from remind.memory.review.budget import budget_state
from remind.memory.review.view import ReviewView, build_view
from remind.models import Interrupted, Model, TransientError, Usage

LEASE_SECONDS = 3_600  # For a process that hangs. One that has exited is detected at once.
ERRORS_BEFORE_BACKOFF = 3
FIRST_BACKOFF_SECONDS = 5
MAX_BACKOFF_SECONDS = 300


class Reviewer:
    """Runs the reviews of one session.

    Several processes can share a session, so a review holds a lease in the store while it runs.
    """

    def __init__(
        self,
        reminders: Reminders,
        settings: MemorySettings,
        mark_mistake: MarkMistake,
        emit: Callable[[MemoryEvent], None],
        extra_prompt: str = "",
    ) -> None:
        self.activity = reminders.activity
        self._notes = reminders.notes
        self._reminders = reminders
        self._settings = settings
        self._mark_mistake = mark_mistake
        self._emit = emit
        self._prompt = f"{request.PROMPT}\n{extra_prompt}" if extra_prompt else request.PROMPT
        # A lease is identified by the time at which it was acquired.
        self._acquired_lease = 0.0
        self._released_lease = 0.0

    def running_seconds(self) -> float | None:
        """Return how long the current review, in any process, has run. None if there is none."""
        state = self.activity.state()
        if not state.lease_pid or state.lease_at == self._released_lease:
            return None
        age = time.time() - state.lease_at
        return age if age < LEASE_SECONDS and _process_exists(state.lease_pid) else None

    def due(self) -> bool:
        """Return whether there is new activity that can be reviewed now, within the budget."""
        state = self.activity.state()
        if self.running_seconds() is not None or time.time() < state.rest_until:
            return False
        budget = budget_state(state, self._settings)
        if budget == "stopped":
            return False
        failed_only = budget == "backed_off"
        return self.activity.has_message_or_action_after(state.reviewed, failed_only=failed_only)

    def review(self, model: Model, stop: threading.Event) -> bool:
        """Run one review if it is due. Return True if it succeeded but not all new steps fit."""
        self._report_budget_change()
        with self._notes.db.transaction():
            if stop.is_set() or not self.due():
                return False
            self._acquired_lease = time.time()
            self.activity.set(lease_pid=os.getpid(), lease_at=self._acquired_lease)
        try:
            has_backlog = self._review_with_lease(model, stop)
        except Interrupted:
            return False
        finally:
            self.release_lease()
        self._report_budget_change()
        return has_backlog

    def release_lease(self) -> None:
        """Release the lease. This process treats it as released even if the write fails."""
        if self._acquired_lease != self._released_lease:
            self._released_lease = self._acquired_lease
            self.activity.release_lease(self._acquired_lease)

    def _review_with_lease(self, model: Model, stop: threading.Event) -> bool:
        self._notes.check_files()
        state = self.activity.state()
        revision = self._notes.revision()
        view = build_view(self._notes, self.activity, request.max_input_size(model.context_tokens))
        step = view.last_entry.step
        editor = NotesEditor(self._notes, view.evidence, state.id, step, self._mark_mistake)
        self._emit(ReviewStarted(step))

        started = time.monotonic()
        update: NotesUpdate = {}
        usage: Usage | None = None  # Stays None if the model does not reply.
        error: Exception | None = None
        try:
            reply = model.reply(request.build(view.input, self._prompt), stop=stop)
            usage = reply.usage if reply.usage.tokens else self._estimate_usage(view)
            update = parse(reply)
            editor.apply(update)
        except Interrupted:
            raise
        except Exception as caught:
            error = caught

        result = Reviewed(
            review=0,  # The store assigns the id below.
            step=step,
            input=view.input,
            output=update,
            usage=usage or Usage(),
            seconds=time.monotonic() - started,
            reminder=update.get("reminder", ""),
            fault=describe(error) if error else "",
            model=model.name,
        )
        error_count = state.faults + 1 if error else 0
        # The steps of a failed request are sent again. Those of a malformed reply are not, since
        # that would pay for them twice.
        last_reviewed_id = view.last_entry.id if usage else state.reviewed
        with self._notes.db.transaction():
            review_id = self.activity.add_review(result)
            self.activity.increase(memory_tokens=result.usage.tokens, memory_cost=result.usage.cost)
            self.activity.set(
                reviewed=last_reviewed_id,
                faults=error_count,
                rest_until=time.time() + _backoff_seconds(error, error_count) if error else 0,
            )
            if result.reminder:
                cites = self._valid_citations(update, view)
                self._reminders.queue(review_id, view.last_entry, revision, result.reminder, cites)
        self._emit(replace(result, review=review_id))
        return view.has_backlog and not error

    def _estimate_usage(self, view: ReviewView) -> Usage:
        """Estimate the usage, at three characters a token, for a server that reports none."""
        return Usage(input=(len(self._prompt) + len(view.input)) // 3, cost=None)

    def _valid_citations(self, update: NotesUpdate, view: ReviewView) -> list[str]:
        """Return the cited note ids, without those that the model invented or dropped itself.

        A note that the user deleted during the review stays cited, and makes the reminder stale.
        """
        shown = view.note_ids - set(update.get("drop", ()))
        cited = update.get("cites", ())
        return [note_id for note_id in cited if note_id in shown or self._notes.get(note_id)]

    def _report_budget_change(self) -> None:
        state = self.activity.state()
        budget = budget_state(state, self._settings)
        if budget != state.budget:
            self.activity.set(budget=budget)
            self.activity.add("budget", budget)
            self._emit(BudgetChanged(budget))


def _backoff_seconds(error: Exception, error_count: int) -> float:
    """Return how long to pause reviews after `error_count` consecutive errors.

    No timer retries the review: the first step after the pause does.
    """
    seconds = 0.0
    if error_count >= ERRORS_BEFORE_BACKOFF:
        seconds = FIRST_BACKOFF_SECONDS * 2 ** min(error_count - ERRORS_BEFORE_BACKOFF, 10)
    if isinstance(error, TransientError) and error.retry_after:
        seconds = max(seconds, error.retry_after)
    return min(seconds, MAX_BACKOFF_SECONDS)


def _process_exists(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
