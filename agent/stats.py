"""A session's usage and counters, accumulated from its events."""

from dataclasses import dataclass, field

from remind.agent import events as e
from remind.memory.events import MessagesRead, ReminderSettled, Reviewed
from remind.models import Usage

ADVISORY_COUNTERS = ("advisories", "heeded", "overridden", "wrong")


@dataclass
class SessionStats:
    agent: Usage = Usage()
    memory: Usage = Usage()
    dollars: float = 0  # What both agents have spent, as far as prices are known.
    context: int = 0  # Tokens in the last request and its reply.
    steps: int = 0
    advisories: int = 0  # Warnings before an action. The user or a countdown answers each.
    heeded: int = 0
    overridden: int = 0
    wrong: int = 0  # Overridden, and then the action succeeded.
    reviews: int = 0
    reminders: int = 0  # The memory agent's messages that reached the acting model.
    dropped: int = 0  # Those that did not.
    _last_advisory: e.Answered | None = None  # The last advisory, until it is overridden.
    _advisory_step: int = 0
    _subagents: dict[str, "SessionStats"] = field(default_factory=dict)  # By the id of the call.

    def apply(self, event: e.Event) -> None:
        match event:
            case e.ModelReplied(step, reply):
                self.steps = step
                self.agent += self._add_cost(reply.usage)
                self.context = reply.usage.tokens
            case e.ReplyDiscarded(usage=usage):
                self.agent += self._add_cost(usage)
            case e.Compacted(usage=usage):
                self.agent += self._add_cost(usage)
                self.context = 0
            case e.Rewound(conversation=True):
                self.context = 0
            case e.Answered(question=question) if question.advisory:
                self.advisories += 1
                self.heeded += 1
                self._last_advisory, self._advisory_step = event, self.steps
            case e.ActionFinished(_, action, outcome) if (
                self._last_advisory
                and action == self._last_advisory.question.action
                and self.steps <= self._advisory_step + 1
                and outcome.ran
            ):
                self.heeded -= 1
                self.overridden += 1
                self.wrong += outcome.ok
                self._last_advisory = None
            case e.SubagentEvent(call, nested):
                self._apply_subagent_event(call, nested)
            case _:
                self._apply_memory_event(event)

    def _apply_memory_event(self, event: e.Event) -> None:
        match event:
            case Reviewed(usage=usage):
                self.reviews += 1
                self.memory += self._add_cost(usage)
            case MessagesRead(usage):  # The memory model searched the user's messages for rules.
                self.memory += self._add_cost(usage)
            case ReminderSettled(fate=fate):
                self.reminders += fate == "delivered"
                self.dropped += fate != "delivered"

    def _apply_subagent_event(self, call: str, event: e.Event) -> None:
        """Add a sub-agent's usage and advisories. Its steps and context are not the session's."""
        match event:
            case e.ModelReplied(_, reply):
                self.agent += self._add_cost(reply.usage)
            case e.ReplyDiscarded(usage=usage) | e.Compacted(usage=usage):
                self.agent += self._add_cost(usage)
        own = self._subagents.setdefault(call, SessionStats())
        before = {name: getattr(own, name) for name in ADVISORY_COUNTERS}
        own.apply(event)
        for name, count in before.items():
            setattr(self, name, getattr(self, name) + getattr(own, name) - count)

    def _add_cost(self, usage: Usage) -> Usage:
        """Add the cost of `usage` to the total, and return `usage`."""
        self.dollars += usage.cost or 0
        return usage
