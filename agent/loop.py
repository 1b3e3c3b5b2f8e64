"""Run a turn: request a reply and execute its tool calls, until the model is done or stopped."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from remind.agent import events as e
from remind.agent import preamble
from remind.agent.event_bus import EventBus
from remind.agent.executor import ActionExecutor, Stuck
from remind.agent.mentions import read_mentions
from remind.agent.plan import PlanMode
from remind.agent.replies import CUT_OFF, ReplyFetcher
from remind.config.settings import AgentSettings
from remind.memory.host_session import HostSession
from remind.models import Interrupted, Reply


@dataclass(frozen=True)
class Loop:
    settings: AgentSettings
    bus: EventBus
    memory: HostSession
    replies: ReplyFetcher
    executor: ActionExecutor
    stop: Event
    plan: PlanMode | None = None  # None in a sub-agent, which has no plan to offer.
    inbox: deque[str] = field(default_factory=deque)  # Messages sent while a turn is running.

    @property
    def dollars_spent(self) -> float:
        """What counts towards the session's cost limit."""
        return self.bus.stats.dollars

    def turn(self, text: str) -> e.TurnEnded:
        """Run a turn for the user's message. The caller emits the returned event."""
        self._send_environment()
        context = self.executor.context
        context.shell.files.refresh()
        preamble.send_workspace(self.bus, context.root, context.shell)
        self.executor.conventions.send_at_start(self.bus)
        self._send_user_message(text)
        try:
            return self._run_steps()
        except Interrupted:
            return e.TurnEnded("interrupted")
        except Stuck as stuck:
            return e.TurnEnded("stuck", str(stuck))

    def take_inbox(self) -> list[str]:
        """Remove and return the queued messages. Thread-safe: each is returned only once."""
        taken = []
        with suppress(IndexError):
            while True:
                taken.append(self.inbox.popleft())
        return taken

    def _run_steps(self) -> e.TurnEnded:
        reviewed = False
        for _ in range(self.settings.max_steps):
            if 0 < self.settings.max_cost <= self.dollars_spent:
                limit = f"Stopped at the cost limit of ${self.settings.max_cost:g} (--max-cost)."
                return e.TurnEnded("limit", limit)
            self._prepare_request()
            if not (reply := self.replies.fetch()):
                return e.TurnEnded("done")
            self._record_reply(reply)

            if reply.calls:
                self.executor.execute(reply.calls)
                self.memory.end_step(self.stop)
            elif reply.stop_reason == "max_tokens":
                self.bus.emit(e.Informed(CUT_OFF))
            elif reply.stop_reason != "pause_turn" and not self._send_queued_messages():
                if self.plan and self.plan.active:
                    ends = not (self.plan.offer(reply.text) or self.stop.is_set())
                else:
                    ends = reviewed or not self._remind_of_unfinished_work(reply.text)
                    reviewed = True
                if ends:
                    return e.TurnEnded("done")
            if self.stop.is_set():
                raise Interrupted
        limit = f"Stopped at the limit of {self.settings.max_steps} steps (--max-steps)."
        return e.TurnEnded("limit", limit)

    def _prepare_request(self) -> None:
        """Add everything to the model's context that has arrived since the last request."""
        self._send_environment()
        if self.plan:
            self.plan.send_state()
        self._send_queued_messages()
        for notice in self.executor.context.shell.take_notices():
            self.bus.emit(e.Informed(notice))
        pending = self.memory.before_model()
        if pending.note_changes:
            self.bus.emit(e.Informed(pending.note_changes))
        if pending.reminder:
            self.bus.emit(e.Reminded(pending.reminder))

    def _record_reply(self, reply: Reply) -> None:
        stats = self.bus.stats
        step = stats.steps + 1
        first_without_price = reply.usage.cost is None and stats.agent.cost is not None
        self.bus.emit(e.ModelReplied(step, reply))
        if self.settings.max_cost and first_without_price:
            warning = (
                f"--max-cost cannot be enforced: {reply.model} has no known price. "
                f'Set one under [models."{reply.model}"] in your config.'
            )
            self.bus.emit(e.Warned(warning))
        self.memory.after_model(step, reply.text, reply.usage)

    def _send_environment(self) -> None:
        context = self.executor.context
        preamble.send_environment(self.bus, context.root, context.shell)

    def _send_queued_messages(self) -> bool:
        """Send the user's queued messages to the model. Return whether there were any."""
        queued = [] if self.stop.is_set() else self.take_inbox()
        for text in queued:
            self._send_user_message(text, mid_turn=True)
        return bool(queued)

    def _send_user_message(self, text: str, *, mid_turn: bool = False) -> None:
        context = self.executor.context
        mentions = read_mentions(text, (context.shell.start_dir, context.root), self._is_private)
        conventions = self.executor.conventions
        expansion = conventions.expansion(text)
        self.bus.emit(e.MessageSent(text, tuple(mentions.attachments.values()), expansion))
        conventions.send_for_paths(self.bus, mentions.paths)
        if mentions.warning:
            self.bus.emit(e.Warned(mentions.warning))
        if recall := self.memory.begin_turn(
            text, stop=self.stop, expansion=expansion, mid_turn=mid_turn
        ):
            self.bus.emit(e.Recalled(recall))

    def _is_private(self, path: Path) -> bool:
        needs_approval = bool(self.executor.context.policy.judge_read(str(path)).ask)
        return needs_approval or self.executor.conventions.catalog.restricts_reading(path)

    def _remind_of_unfinished_work(self, final_message: str) -> bool:
        """Have the memory agent review the final message. Return whether it sent a reminder."""
        self.bus.emit(e.WaitBegan("review"))
        reminder = self.memory.finish(final_message, stop=self.stop)
        if not reminder or self.stop.is_set():
            return False
        self.bus.emit(e.Reminded(reminder))
        return True
