"""One review, from the activity to the notes, and whether one is due."""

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
from remind.memory.review.answer import Update, parse
from remind.memory.review.apply import Condemn, apply
from remind.memory.review.budget import budget
from remind.memory.review.view import look
from remind.models import Interrupted, Model, TransientError, Usage

SPOKE = "kind = 'finish' OR kind = 'user' AND text != ''"
LEASE_S = 3_600  # A process that died is noticed at once; this is for one that hangs.
FAULTS_BEFORE_REST = 3
LONGEST_REST_S = 300


class Reviewer:
    def __init__(
        self,
        reminders: Reminders,
        settings: MemorySettings,
        condemn: Condemn,
        emit: Callable[[MemoryEvent], None],
        extra_prompt: str = "",
    ) -> None:
        self.notes, self.activity, self.reminders = reminders.notes, reminders.activity, reminders
        self.settings, self.condemn, self.emit = settings, condemn, emit
        self.prompt = f"{request.PROMPT}\n{extra_prompt}" if extra_prompt else request.PROMPT
        self._lease = self._released = 0.0  # Leases go by the time at which they were taken.

    def in_flight(self) -> float | None:
        """For how many seconds some process has been reviewing this session."""
        state = self.activity.state()
        age = time.time() - state.lease_at
        held = state.lease_pid and state.lease_at != self._released and age < LEASE_S
        return age if held and _alive(state.lease_pid) else None

    def due(self) -> bool:
        """Whether something unread is worth a call that the budget allows."""
        state = self.activity.state()
        if self.in_flight() is not None or time.time() < state.rest_until:
            return False
        allowed = budget(state, self.settings)
        worth = f"(kind = 'action' OR {SPOKE})"
        if allowed == "backed_off":
            failed = "exit_code != 0 OR ending IN ('timeout', 'input', 'blocked', 'refused')"
            worth = f"({SPOKE} OR {failed})"
        unread = self.activity.entries(f"id > ? AND {worth} LIMIT 1", state.reviewed)
        return allowed != "stopped" and bool(unread)

    def review(self, model: Model, stop: threading.Event) -> bool:
        """Make a review if one is due. True if it left unread what would not fit."""
        self._announce_budget()
        with self.notes.db.transaction():
            if stop.is_set() or not self.due():
                return False
            self._lease = time.time()
            self.activity.set(lease_pid=os.getpid(), lease_at=self._lease)
        try:
            behind = self._review(model, stop)
        except Interrupted:
            return False
        finally:
            self.release()
        self._announce_budget()
        return behind

    def release(self) -> None:
        """Give the lease back. Should the store refuse, this process still knows that it ended."""
        if self._lease != self._released:
            self._released = self._lease
            sql = "UPDATE sessions SET lease_pid = 0 WHERE id = ? AND lease_at = ?"
            self.notes.db.run(sql, self.activity.session, self._lease)

    def _review(self, model: Model, stop: threading.Event) -> bool:
        self.notes.check_files()
        state, revision = self.activity.state(), self.notes.revision()
        view = look(self.notes, self.activity, request.room_for(model.context_tokens))
        self.emit(ReviewStarted(view.last.step))
        began, usage, error = time.monotonic(), None, None
        update: Update = {}
        try:
            reply = model.reply(request.build(view.input, self.prompt), stop=stop)
            guess = Usage(input=(len(self.prompt) + len(view.input)) // 3, cost=None)
            usage = reply.usage if reply.usage.tokens else guess
            update = parse(reply)
            apply(update, self.notes, view.evidence, state.id, view.last.step, self.condemn)
        except Interrupted:
            raise
        except Exception as caught:
            error = caught

        done = Reviewed(
            review=0,
            step=view.last.step,
            input=view.input,
            output=update,
            usage=usage or Usage(),
            seconds=time.monotonic() - began,
            reminder=update.get("reminder", ""),
            fault=describe(error) if error else "",
            model=model.name,
        )
        faults = state.faults + 1 if error else 0
        with self.notes.db.transaction():
            id = self.activity.add_review(done)
            self.activity.increase(memory_tokens=done.usage.tokens, memory_cost=done.usage.cost)
            # Steps stay unread if the call failed, but a bad answer is not paid for twice.
            reviewed = view.last.id if usage else state.reviewed
            self.activity.set(reviewed=reviewed, faults=faults, rest_until=_rest(faults, error))
            if done.reminder:
                # Made-up ids are left out. One that was shown and is gone makes the reminder stale.
                shown = view.note_ids - set(update.get("drop", ()))
                cites = [n for n in update.get("cites", ()) if n in shown or self.notes.get(n)]
                self.reminders.offer(id, view.last, revision, done.reminder, cites)
        self.emit(replace(done, review=id))
        return view.behind and not error

    def _announce_budget(self) -> None:
        state = self.activity.state()
        if (now := budget(state, self.settings)) != state.budget:
            self.activity.set(budget=now)
            self.activity.add("budget", now)
            self.emit(BudgetChanged(now))


def _rest(faults: int, error: Exception | None) -> float:
    """Until when to leave a failing model alone. The next step tries again; no timer does."""
    asked = (error.retry_after or 0) if isinstance(error, TransientError) else 0
    doubling = 5 * 2 ** min(faults - FAULTS_BEFORE_REST, 10) if faults >= FAULTS_BEFORE_REST else 0
    return time.time() + min(max(asked, doubling), LONGEST_REST_S) if error else 0


def _alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
