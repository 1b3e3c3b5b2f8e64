"""A turn: the model replies and acts, step by step, until it is done or stopped."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event

from remind.agent import briefing
from remind.agent import events as e
from remind.agent.event_bus import EventBus
from remind.agent.executor import ActionExecutor, Stuck
from remind.agent.mentions import attachments
from remind.agent.replies import CUT_OFF, ReplyFetcher
from remind.config.settings import AgentSettings
from remind.memory.host_session import HostSession
from remind.models import Interrupted


@dataclass(frozen=True)
class Loop:
    settings: AgentSettings
    bus: EventBus
    memory: HostSession
    speaker: ReplyFetcher
    actor: ActionExecutor
    stop: Event
    inbox: deque[str] = field(default_factory=deque)  # What the user typed meanwhile.

    def turn(self, text: str) -> e.TurnEnded:
        self._brief()
        briefing.on_instructions(self.bus, self.actor.tools.root)
        self._hear(text)
        try:
            return self._work()
        except Interrupted:
            return e.TurnEnded("interrupted")
        except Stuck as stuck:
            return e.TurnEnded("stuck", str(stuck))

    def take_inbox(self) -> list[str]:
        """Safe from any thread: each message goes to one taker."""
        taken = []
        with suppress(IndexError):
            while True:
                taken.append(self.inbox.popleft())
        return taken

    def _work(self) -> e.TurnEnded:
        emit, stats, memory = self.bus.emit, self.bus.stats, self.memory
        reviewed = False
        for _ in range(self.settings.max_steps):
            if 0 < self.settings.max_cost <= stats.dollars:
                limit = f"Stopped at the cost limit of ${self.settings.max_cost:g} (--max-cost)."
                return e.TurnEnded("limit", limit)
            self._brief()
            self._hear_queued()
            pending = memory.before_model()
            if pending.note_changes:
                emit(e.Informed(pending.note_changes))
            self._remind(pending.reminder)

            if not (reply := self.speaker.reply()):
                return e.TurnEnded("done")
            step, unpriced = stats.steps + 1, stats.agent.cost is None
            emit(e.ModelReplied(step, reply))
            if self.settings.max_cost and reply.usage.cost is None and not unpriced:
                emit(e.Warned(f"--max-cost cannot be kept: {reply.model} has no known price."))
            memory.after_model(step, reply.text, reply.usage)

            if reply.calls:
                self.actor.perform(reply.calls)
                memory.end_step(self.stop)
            elif reply.stop_reason == "max_tokens":
                emit(e.Informed(CUT_OFF))
            elif reply.stop_reason != "pause_turn" and not self._hear_queued():
                if reviewed or not self._last_review(reply.text):
                    return e.TurnEnded("done")
                reviewed = True
            if self.stop.is_set():
                raise Interrupted
        limit = f"Stopped at the limit of {self.settings.max_steps} steps (--max-steps)."
        return e.TurnEnded("limit", limit)

    def _brief(self) -> None:
        briefing.on_environment(self.bus, self.actor.tools.root, self.actor.tools.shell)

    def _hear_queued(self) -> bool:
        queued = [] if self.stop.is_set() else self.take_inbox()
        for text in queued:
            self._hear(text)
        return bool(queued)

    def _hear(self, text: str) -> None:
        files = attachments(text, self.actor.tools.root, self.actor.policy)
        self.bus.emit(e.MessageSent(text, files))
        if recall := self.memory.begin_turn(text, stop=self.stop):
            self.bus.emit(e.Recalled(recall))

    def _remind(self, reminder: str | None) -> bool:
        if reminder:
            self.bus.emit(e.Reminded(reminder))
        return bool(reminder)

    def _last_review(self, answer: str) -> bool:
        """Whether the memory agent finds something left undone. An interrupt skips the wait."""
        self.bus.emit(e.WaitBegan("review"))
        reminder = self.memory.finish(answer, stop=self.stop)
        return not self.stop.is_set() and self._remind(reminder)
