"""The interface between memory and a host agent, which is any agent that memory serves.

The agent loop, the hooks, the adapters and `Memory` all use it.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from remind.config.settings import MemorySettings
from remind.core.actions import Action, Outcome
from remind.core.paths import find_root, state_dir
from remind.memory import environment, hook_events, recall, team, todos
from remind.memory.activity import ActivityLog
from remind.memory.advice import Advice, Advisory, Decision
from remind.memory.database import FILE_NAME, Database, StoreError
from remind.memory.deliveries import Deliveries
from remind.memory.fail_open import ErrorReporter
from remind.memory.gate.gate import Gate
from remind.memory.memory_agent import MemoryAgent
from remind.memory.notes import Notes
from remind.memory.options import MemoryOptions
from remind.memory.reminders import Reminders
from remind.memory.suggestions.messages import Messages
from remind.memory.user_store import user_store_path
from remind.memory.workspace import ShellView, Workspace

if TYPE_CHECKING:  # Hooks import this module before every action, and these are slow to import.
    from threading import Event

    from remind.memory.events import MemoryEvent
    from remind.memory.note import Note, NoteAuthor, NoteStatus
    from remind.models import Model, Usage


class Pending(NamedTuple):
    """Text that is waiting to be sent to the acting model. Either part may be empty."""

    note_changes: str  # What the user has changed in the notes.
    reminder: str

    @property
    def text(self) -> str:
        """Both parts as one message."""
        return _join_paragraphs(*self)


class HostSession:
    """One agent session's use of a repository's notes, gate and memory agent.

    A host makes its calls in this order:

        begin_turn              for each message from the user
            before_model        before each request to the acting model
            after_model         with its reply, which starts a numbered step
                propose         before each action of the reply
                answer, refuse  only if somebody was asked about the action
                notes_for_read  for text to attach to the action's result
                record          with the action's outcome, even if it did not run
            end_step            after the reply's last action
        finish                  before the turn ends; a reminder continues the turn
        close

    A host that cannot see the model's replies omits `after_model` and every `step` argument. Each
    recorded action is then one step. The remaining methods may be called at any time. All state is
    in the store, so each call may come from a new process that passes the same `session` id.

    `Memory` and the sidecar use shorthands: `begin_session`, `begin_later_turn` and `record_step`.

    Memory fails open: an internal error goes to `on_event` as `MemoryFailed`, and the call returns
    as if memory had nothing to say. Only `remember` and the methods of `notes` raise.

    `detached` means that actions run on another machine, so local files are never inspected.
    Without a `model` there are no reviews. `store` overrides the path of the database, and leaves
    out the user's store.
    """

    _actor = ""  # Names the acting agent in the activity log, unless it is the session's own.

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
        options: MemoryOptions = MemoryOptions(),  # noqa: B008 (it is frozen)
    ) -> None:
        folder = Path(root or ".")
        # With an explicit store, the folder is used as given, even if it is inside a repository.
        self.root = folder.resolve() if store else find_root(folder)
        self.settings = settings
        self._options = options
        self._emit = on_event or _ignore_event
        self._db = Database(store or state_dir(self.root) / FILE_NAME, fall_back=True)
        user_db = None if store else Database(user_store_path())
        self.notes = Notes(self._db, None if detached else self.root, user_db)
        self._workspace = None if detached else Workspace(self.root, shell)
        self._attach(session or _new_session_id(), model)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The calls of a turn, in order.

    def begin_turn(
        self,
        text: str,
        *,
        stop: Event | None = None,
        expansion: str = "",
        mid_turn: bool = False,
    ) -> str | None:
        """Record a message from the user, and return the notes to send to the model with it.

        `expansion` is the text of the custom command or skill that `text` starts. Anybody may
        have written it, so it is recorded as an action's output, and cannot become a rule.
        `mid_turn` means that the message joins a running turn, whose changes still count.
        Here and in other methods, setting `stop` ends any wait for a review.
        """
        self._errors.new_turn()
        request, own_words = text, text
        with self._errors.caught():
            self._activity.add("user", text)
            if expansion:
                name, *arguments = text.split(maxsplit=1)
                request, own_words = f"{text}\n\n{expansion}", "".join(arguments)
                started = Action("custom_command", {"name": name})
                self._activity.add_action(started, Outcome(expansion), actor="the user")
            self._activity.set(continued=0)
            self._gate.new_turn(request)
        with self._errors.caught():
            team.sync(self.notes, self.root)
        self._refresh_user_notes()
        if not mid_turn:
            with self._errors.caught():
                self._gate.conditions.begin_turn(reviewed=self._agent.is_active)
        recalled = ""
        with self._errors.caught():
            recalled = self._recall_for_message(request)
        with self._errors.caught():
            Messages(self._db).add(self.id, own_words)
            self._agent.look_for_rules()
        with self._errors.caught():
            self._agent.request_review(stop)
        return recalled or None

    def before_model(self) -> Pending:
        """Return the text to add to the next model request. Each piece is returned only once."""
        note_changes = reminder = ""
        self._refresh_user_notes()
        with self._errors.caught():
            note_changes = recall.take_changes(self.notes, self._activity)
        with self._errors.caught():
            if source := self._options.reminder_source:
                reminder = source(self.notes.list(self.id))
            else:
                reminder = self._reminders.take() or ""
        return Pending(note_changes, reminder)

    def after_model(self, step: int, text: str, usage: Usage) -> None:
        """Record the text and the cost of the model's reply, which starts step number `step`."""
        with self._errors.caught(), self._db.transaction():
            self._activity.begin_step(step, usage.tokens, usage.cost)
            if text.strip():
                self._activity.add("said", text)

    def propose(
        self,
        action: Action,
        *,
        step: int | None = None,
        read_only: bool = False,
        cwd: str | None = None,
    ) -> Advice:
        """Check an action before it runs. A reminder never holds an action that only reads.

        `cwd` is where the action starts, for hosts that give each action its own directory.
        """
        self._refresh_user_notes()
        with self._errors.caught():
            if cwd is not None:
                self._gate.move(cwd)
            advice = self._check_gate(action, step or self._activity.state().step + 1)
            only_reads = read_only or action.kind == "read"
            if not (advice.advisory or only_reads or self._options.reminder_source):
                advice = Advice(reminder=self._take_reminder())
            advice_filter = self._options.advice_filter
            return advice_filter(advice) if advice_filter else advice
        return Advice()

    def answer(
        self,
        advisory: Advisory,
        how: Decision,
        *,
        by_user: bool,
    ) -> None:
        """Record the answer to an advisory, given by the user or automatically on their behalf."""
        with self._errors.caught():
            self._gate.answer(advisory.id, how, by_user=by_user)

    def refuse(self, action: Action, reason: str) -> None:
        """Record that the user refused an action. With a reason, it is marked as a mistake."""
        if not reason.strip():
            return
        with self._errors.caught():
            self._activity.add("user", reason)
            Messages(self._db).add(self.id, reason)
            # Refusing to leave the sandbox says nothing against the command itself.
            if not action.outside:
                mistake = self._gate.mark_mistake(reason, action=action, author="user")
                self._omit_from_change_notice(mistake)

    def record(
        self,
        action: Action,
        outcome: Outcome,
        *,
        step: int | None = None,
        late: bool = False,
        cwd: str | None = None,
    ) -> None:
        """Record an action's outcome and learn from it. `cwd` is where the action started.

        `late` means that the action ended some time ago, so files may have changed since.
        """
        with self._errors.caught():
            if cwd is not None:
                self._gate.move(cwd)
            step = step or self._activity.begin_next_step()
            self._record(action, outcome, step, at=time.time() if late else None)

    def notes_for_read(self, action: Action, outcome: Outcome) -> str:
        """Return the notes about the files that an action read, once in each context, or "".

        Call this before `record`.
        """
        with self._errors.caught():
            if outcome.ok and self._options.fixed_recall is None:
                from remind.memory.attachments import attachment

                parsed = self._gate.tracker.parse(action, ran=True)
                return attachment(self.notes, self._deliveries("read"), self.id, parsed)
        return ""

    def end_step(self, stop: Event | None = None) -> None:
        """Request a review of the step. Only the blocking schedule waits for the review."""
        with self._errors.caught():
            self._agent.request_review(stop)

    def finish(self, text: str, *, stop: Event | None = None) -> str | None:
        """Check the agent's final message, and return a reminder if work is left undone.

        The host should then continue the turn. This happens at most once in a turn.
        """
        with self._errors.caught():
            self.notes.check_files()
            if self._activity.state().continued or self._options.reminder_source:
                return None
            with self._errors.caught():  # Notes that code checks speak even if the review fails.
                self._agent.review_final_message(text, stop)
            if stop is not None and stop.is_set():
                return None
            if reminder := _join_paragraphs(self._notes_for_finish(), self._reminders.take() or ""):
                self._activity.set(continued=1)
                return reminder
        return None

    def close(self) -> None:
        """Abandon any review in progress and close the store."""
        with self._errors.caught():
            self._agent.abandon()
        self.notes.close()

    def recall_after_compaction(self, request: str | None = None) -> str:
        """Return the recall for `request`, by default the user's last message. No turn begins."""
        if self._options.fixed_recall is not None:
            return ""
        self.forget_context()
        with self._errors.caught():
            if request is None:
                messages = self._activity.user_messages()
                request = messages[-1].text if messages else ""
            self.notes.check_files()
            return self._recall(request)
        return ""

    def forget_context(self) -> None:
        """Record that the model's context has lost messages, so that notes are sent again."""
        with self._errors.caught():
            for route in ("recall", "read"):
                self._deliveries(route).clear()

    def set_directory(self, cwd: str) -> None:
        """Say where the shell is now, so that recall never gives an earlier directory."""
        with self._errors.caught():
            environment.correct_directory(self.notes, self._activity, self.root, cwd)

    def is_duplicate(self, event: str, installation: str) -> bool:
        """Return whether another installation of the hooks has just reported the same event."""
        with self._errors.caught():
            return hook_events.is_duplicate(self._db, self.id, event, installation)
        return False

    # The acting model's to-do list.

    def todos(self) -> Sequence[Note]:
        """Return this session's to-dos, oldest first."""
        with self._errors.caught():
            return todos.session_list(self.notes, self.id)
        return []

    def set_todos(self, items: Sequence[tuple[str, NoteStatus]]) -> None:
        """Replace the acting model's to-do list. Each item is a text and a status."""
        with self._errors.caught():
            todos.replace(self.notes, self.id, self._activity.state().step, items)

    def supersede_todos(self, plan: str) -> None:
        """Close the models' unfinished to-dos that a plan covers, before its steps are added."""
        with self._errors.caught():
            todos.supersede_covered(self.notes, self.id, plan)

    # Shorthands for host agents that see only messages and actions.

    def begin_session(self, task: str) -> str | None:
        """Call `begin_turn` in a new session. `id` changes if the current session has been used."""
        with self._errors.caught():
            if self._activity.state().updated:
                self._agent.abandon()
                self._attach(_new_session_id(), self._agent.model)
        return self.begin_turn(task)

    def begin_later_turn(self, text: str) -> str | None:
        """Call `begin_turn` with a full recall, because the host does not report compactions."""
        with self._errors.caught():
            self._deliveries("recall").clear()
        return self.begin_turn(text)

    def record_step(self, action: Action, outcome: Outcome) -> str | None:
        """Make the calls that follow an action, and return the text for the model."""
        attached = self.notes_for_read(action, outcome)
        self.record(action, outcome)
        self.end_step()
        return _join_paragraphs(attached, self.before_model().text) or None

    def mark_wrong(self, reason: str) -> str | None:
        """Mark the last edit as a mistake that the agent already knows of. Return the note's id."""
        note = self.mark_mistake(reason)
        with self._errors.caught():
            self._omit_from_change_notice(note)
        return note.id if note else None

    # What the user does directly.

    def remember(self, text: str) -> Note:
        """Store a preference that the user typed. Raises StoreError if it will not last."""
        note = self.notes.add(text, kind="preference", session=self.id)
        if not self._db.is_saved:
            raise StoreError(
                f"The note is kept only until this session ends, because the store {self._db.path} "
                "cannot be used. For the cause, run: remind doctor"
            )
        return note

    def mark_mistake(
        self, reason: str, step: int | None = None, *, author: NoteAuthor = "user"
    ) -> Note | None:
        """Mark a step, by default the last edit, as a mistake. Return its note, if it has one."""
        with self._errors.caught():
            return self._gate.mark_mistake(reason, step=step, author=author)
        return None

    def record_user_command(self, action: Action, outcome: Outcome) -> None:
        """Record an action that the user ran between the agent's steps."""
        with self._errors.caught():
            self._record(action, outcome, self._activity.state().step, by_user=True)

    def record_undo(self, step: int, paths: Sequence[str], reason: str) -> None:
        """Record that the user undid a step. With a reason, the step is marked as a mistake."""
        with self._errors.caught():
            self.notes.check_files(changed=paths)
        undo = Action("undo", {"step": step, "paths": list(paths)})
        self.record_user_command(undo, Outcome(reason))
        if reason.strip():
            with self._errors.caught():
                self._omit_from_change_notice(self.mark_mistake(reason, step))

    # Control of the memory agent.

    def set_model(self, model: Model | None) -> None:
        """Use this model for later reviews. `None` turns reviews off."""
        self._agent.model = model

    def review_due(self) -> bool:
        """Return whether `review_now` has anything to do. This does not need a model."""
        with self._errors.caught():
            return self._agent.due()
        return False

    def review_now(self) -> None:
        """Run the reviews and the request for suggestions that are due, on the calling thread."""
        with self._errors.caught():
            self._agent.run_due()

    def wait_for_reviews(self, seconds: float) -> None:
        """Wait at most this long for the requested reviews, and again for suggestions."""
        with self._errors.caught():
            self._agent.wait(seconds)

    def _attach(self, session: str, model: Model | None) -> None:
        """Create the parts that belong to one session id. The store stays open."""
        self.id = session
        self._activity = ActivityLog(self._db, session)
        self._errors = ErrorReporter(self._activity, self._emit)
        self._gate = Gate(self._db, self.notes, self._workspace, session)
        self._reminders = Reminders(
            self.notes,
            self._activity,
            self._emit,
            gate_on=self.settings.gate,
            drop_repeats=self._options.drop_repeats,
        )
        self._agent = MemoryAgent(
            model,
            self.settings,
            self._options,
            gate=self._gate,
            reminders=self._reminders,
            errors=self._errors,
            emit=self._emit,
        )

    def _refresh_user_notes(self) -> None:
        with self._errors.caught():
            self.notes.refresh()

    def _take_reminder(self) -> str | None:
        return self._reminders.take()

    def _recall_for_message(self, text: str) -> str:
        self.notes.check_files()
        if (fixed := self._options.fixed_recall) is not None:
            recall.take_changes(self.notes, self._activity)
            return fixed if len(self._activity.user_messages()) <= 1 else ""
        recalled = self._recall(text)
        changes = recall.take_changes(self.notes, self._activity, told=recalled)
        return _join_paragraphs(recalled, changes)

    def _recall(self, request: str) -> str:
        if shell := self._workspace and self._workspace.shell:  # A resumed session has a new shell.
            self.set_directory(str(shell.cwd))
        deliveries = self._deliveries("recall")
        is_met = self._gate.conditions.is_met
        recalled = recall.recall(self.notes, self.id, request, deliveries, is_met)
        failures = self._gate.recurring_failures() if self.settings.gate else []
        return _join_paragraphs(recalled, recall.recall_failures(failures, deliveries))

    def _deliveries(self, route: str) -> Deliveries:
        """Return the record of what the model's context has been sent by this route."""
        return Deliveries(self._activity, route)

    def _notes_for_finish(self) -> str:
        self._refresh_user_notes()
        text = self._gate.conditions.speak_at_finish() if self.settings.gate else ""
        if text:
            self._activity.add("reminder", text)
        return text

    def _check_gate(self, action: Action, step: int) -> Advice:
        advice = self._gate.check(action, step) if self.settings.gate else Advice()
        if advisory := advice.advisory:
            self._activity.add("advisory", advisory.text, str(action), step=step, note=advisory.id)
        return advice

    def _record(
        self,
        action: Action,
        outcome: Outcome,
        step: int,
        *,
        at: float | None = None,
        by_user: bool = False,
    ) -> None:
        with self._db.transaction():
            self._activity.add_action(action, outcome, actor="the user" if by_user else self._actor)
            environment.track_directory(self.notes, self._activity, self.root, outcome.cwd)
            environment.observe(self.notes, self._activity, self._workspace, action, outcome)
        self._gate.record(action, outcome, step, at=at, by_user=by_user)

    def _omit_from_change_notice(self, note: Note | None) -> None:
        """Do not report this note as a change: the host agent has already sent its text."""
        if note:
            self.notes.update(note.id, by="gate", touched=0)


def _new_session_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"


def _join_paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def _ignore_event(event: MemoryEvent) -> None:
    pass
