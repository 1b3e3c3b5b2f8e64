"""`Memory`: the one way in, for our own agent and for any other."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from remind.config.settings import MemorySettings
from remind.core.actions import Action, Outcome
from remind.core.paths import find_root, state_dir
from remind.memory import environment, recall, team
from remind.memory.activity import ActivityLog
from remind.memory.advice import Advice, Advisory
from remind.memory.database import FILE_NAME, Database
from remind.memory.fail_open import Faults
from remind.memory.gate.gate import Gate
from remind.memory.notes import LIVE, Notes
from remind.memory.reminders import Reminders
from remind.memory.workspace import ShellView, Workspace

if TYPE_CHECKING:
    from threading import Event

    from remind.memory.events import MemoryEvent
    from remind.memory.note import Note
    from remind.memory.review.schedule import Schedule
    from remind.models import Model, Usage

__all__ = ["Advice", "Advisory", "Memory"]


class Memory:
    """The notes, the gate and the memory agent of the repository around `root`, for one session.

    `start`, `user`, `propose`, `result` and `finish` never raise for a fault of memory: it goes to
    `on_event`, and the action goes through. With `detached`, the actions happen on another machine.
    Without a `model` there are no reviews; `configured` takes it from the user's settings.
    """

    slow_after = 30.0  # Seconds: the longest wait for a blocking review, and the start of "slow".
    last_review_wait = 10.0

    def __init__(
        self,
        root: Path | str | None = None,
        *,
        detached: bool = False,
        session: str | None = None,
        model: Model | None = None,
        settings: MemorySettings = MemorySettings(),  # noqa: B008 (it is frozen)
        shell: ShellView | None = None,
        on_event: Callable[[MemoryEvent], None] | None = None,
        store: Path | None = None,
    ) -> None:
        # With a store of its own, `root` is a scratch folder, whatever repository lies above it.
        self.root = Path(root or ".").resolve() if store else find_root(Path(root or "."))
        self.settings = settings
        self.model = model
        self.db = Database(store or state_dir(self.root) / FILE_NAME, fall_back=True)
        self.notes = Notes(self.db, None if detached else self.root)
        self._workspace = None if detached else Workspace(self.root, shell)
        self._on_event = on_event
        self._own_ids = session is None
        self._host_counts_steps = False
        self._enter(session or _new_id())

    @classmethod
    def configured(cls, root: Path | str | None = None, **options: Any) -> Self:
        """Memory as the user's settings describe it, with the memory agent if a model is set up."""
        from remind.config.load import load
        from remind.models.connect import is_configured, memory_model

        root = find_root(Path(root or "."))
        settings = load(root)
        model = memory_model(settings) if is_configured(settings) else None
        return cls(root, model=model, settings=settings.memory, **options)

    def start(self, task: str, *, stop: Event | None = None) -> str | None:
        """Begin a session, and return the notes to give the agent with its task."""
        with self._faults.caught():
            if self._own_ids and self.activity.state().updated:
                self._stop_reviews()
                self._enter(_new_id())
        return self.user(task, stop=stop)

    def user(self, text: str, *, stop: Event | None = None) -> str | None:
        """Begin a turn, and return the notes to give the agent with the user's message."""
        self._faults.new_turn()
        with self._faults.caught():
            self.activity.add("user", text)
            self.activity.set(continued=0)
            self.gate.new_turn()
        with self._faults.caught():
            team.sync(self.notes, self.root)
        told = changes = ""
        with self._faults.caught():
            self.notes.check_files()
            told = recall.recall(self.notes, self.session, text)
            changes = recall.take_changes(self.notes, self.activity, told=told)
        self.review(stop)
        return _joined(told, changes)

    def propose(self, action: Action | Mapping[str, Any], *, read_only: bool = False) -> Advice:
        """Ask before an action runs. A reminder never holds one that is `read_only`."""
        action = Action.of(action)
        with self._faults.caught():
            step = self._step()
            advice = self.gate.check(action, step) if self.settings.gate else Advice()
            if advisory := advice.advisory:
                self.activity.add(
                    "advisory", advisory.text, str(action), step=step, note=advisory.id
                )
            if advisory or advice.stuck or read_only or action.tool == "read_file":
                return advice
            return Advice(reminder=self.reminders.take())
        return Advice()

    def result(
        self,
        action: Action | Mapping[str, Any],
        exit_code: int | None,
        output: str,
        cwd: str | None = None,
    ) -> str | None:
        """Report what came of an action, and return what to tell the agent with its output."""
        self.record(Action.of(action), Outcome(output, exit_code, cwd=cwd))
        return self.end_step()

    def finish(self, text: str, *, stop: Event | None = None) -> str | None:
        """Ask before the agent ends its turn. A reminder continues it, at most once a turn."""
        with self._faults.caught():
            self.notes.check_files()
            if self.activity.state().continued:
                return None
            self.schedule.await_message(stop, self.slow_after)
            owed = f"kind IN ('requirement', 'todo') AND {LIVE} LIMIT 1"
            if self.notes.where(owed, self.session):
                self.activity.add("finish", text)
                self._ask()
                if not self.schedule.wait(self.last_review_wait, stop, self.slow_after):
                    self.schedule.report_slow()
            if not (stop and stop.is_set()) and (reminder := self.reminders.take()):
                self.activity.set(continued=1)
                return reminder
        return None

    def close(self) -> None:
        with self._faults.caught():
            self._stop_reviews()
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The rest is for remind's own hosts.

    def begin_step(self, number: int, said: str, usage: Usage) -> None:
        self._host_counts_steps = True
        with self._faults.caught(), self.db.transaction():
            self.activity.begin_step(number, usage.tokens, usage.cost)
            if said.strip():
                self.activity.add("said", said)

    def record(
        self, action: Action, outcome: Outcome, *, by_user: bool = False, late: bool = False
    ) -> None:
        """Remember an outcome, without a review. Files may have changed under a `late` one."""
        with self._faults.caught():
            with self.db.transaction():
                step = self._step()
                if not self._host_counts_steps and not by_user:
                    self.activity.begin_step(step)
                self.activity.add_action(action, outcome, by_user=by_user)
                environment.observe(self.notes, self.activity, self.root, action, outcome)
            at = time.time() if late else None
            self.gate.record(action, outcome, step, at=at, by_user=by_user)

    def end_step(self, stop: Event | None = None) -> str | None:
        """The step's review and all that there is to tell, for a host with one way to tell it."""
        self.review(stop)
        return _joined(self.take_changes(), self.take_reminder())

    def review(self, stop: Event | None = None) -> None:
        """Ask for a review. Only the blocking schedule waits for it."""
        with self._faults.caught():
            if self._ask():
                blocking = self.settings.schedule == "blocking"
                seconds = self.slow_after if blocking else 0
                if not self.schedule.wait(seconds, stop, self.slow_after) and blocking:
                    self.schedule.report_slow()

    def take_changes(self) -> str:
        """What the user has done to the notes since the model was last told."""
        with self._faults.caught():
            return recall.take_changes(self.notes, self.activity)
        return ""

    def take_reminder(self) -> str | None:
        with self._faults.caught():
            return self.reminders.take()
        return None

    def answer(
        self,
        advisory: Advisory,
        how: Literal["accepted", "overridden", "forgotten"],
        *,
        by_user: bool,
    ) -> None:
        with self._faults.caught():
            self.gate.answer(advisory.id, how, by_user=by_user)

    def refused(self, action: Action, why: str) -> None:
        """The user said no. With a reason, that makes the action a mistake."""
        with self._faults.caught():
            if why.strip():
                self.activity.add("user", why)
                if not action.input.get("outside"):  # Then the no is to where, not to what.
                    self._heard(self.gate.condemn(why, action=action, author="user"))

    def wrong(self, why: str, step: int | None = None) -> Note | None:
        """The user says that the last edit, or that step's, was a mistake."""
        with self._faults.caught():
            return self.gate.condemn(why, step=step, author="user")
        return None

    def undone(self, step: int, paths: Sequence[str], why: str) -> None:
        with self._faults.caught():
            self.notes.check_files(changed=paths)
        undo = Action("undo", {"step": step, "paths": list(paths)})
        self.record(undo, Outcome(why), by_user=True)
        with self._faults.caught():
            if why.strip():
                self._heard(self.gate.condemn(why, step=step, author="user"))

    def remember(self, text: str) -> Note:
        return self.notes.add(text, kind="preference", session=self.session)

    def standing(self, request: str) -> str:
        """The recall for `request` once more, after a compaction. It begins no turn."""
        with self._faults.caught():
            self.notes.check_files()
            return recall.recall(self.notes, self.session, request)
        return ""

    def settle(self, seconds: float) -> None:
        """Give the reviews that were asked for this long to end."""
        with self._faults.caught():
            self.schedule.wait(seconds)

    def due(self) -> bool:
        """Whether `review_now` would make a review. This needs no model."""
        with self._faults.caught():
            return self.settings.agent and self.schedule.reviewer.due()
        return False

    def review_now(self) -> None:
        with self._faults.caught():
            if self.model and self.settings.agent:
                self.schedule.run(self.model)

    @cached_property
    def schedule(self) -> Schedule:
        from remind.memory.review.reviewer import Reviewer
        from remind.memory.review.schedule import Schedule

        condemn = partial(self.gate.condemn, author="memory")
        reviewer = Reviewer(self.reminders, self.settings, condemn, self._emit)
        return Schedule(reviewer, self._faults)

    def _enter(self, session: str) -> None:
        self.session = session
        self.activity = ActivityLog(self.db, session)
        self._faults = Faults(self.activity, self._emit)
        self.gate = Gate(self.db, self.notes, self._workspace, session)
        self.reminders = Reminders(self.notes, self.activity, self._emit, self.settings.gate)

    def _heard(self, note: Note | None) -> None:
        """The host has told the model the user's reason, so its note is no news."""
        if note:
            self.notes.update(note.id, by="gate", touched=0)

    def _step(self) -> int:
        return self.activity.state().step + (0 if self._host_counts_steps else 1)

    def _ask(self) -> bool:
        if model := self.settings.agent and self.model:
            self.schedule.request(model)
        return bool(model)

    def _stop_reviews(self) -> None:
        if schedule := self.__dict__.pop("schedule", None):
            schedule.close()

    def _emit(self, event: MemoryEvent) -> None:
        if self._on_event:
            self._on_event(event)


def _new_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"


def _joined(*parts: str | None) -> str | None:
    return "\n\n".join(filter(None, parts)) or None
