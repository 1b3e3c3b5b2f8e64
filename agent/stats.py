"""A session's figures: a fold over the events."""

from dataclasses import dataclass

from remind.agent import events as e
from remind.memory.events import ReminderSettled, Reviewed
from remind.models import Usage


@dataclass
class SessionStats:
    agent: Usage = Usage()
    memory: Usage = Usage()
    dollars: float = 0  # What both agents have spent, as far as prices are known.
    context: int = 0  # Tokens in the last request and its reply.
    steps: int = 0
    advisories: int = 0
    heeded: int = 0
    overridden: int = 0
    wrong: int = 0  # Overridden, and then the action succeeded.
    reviews: int = 0
    reminders: int = 0
    dropped: int = 0
    _advised: e.Answered | None = None  # The last advisory, until it is known what came of it.
    _advised_at: int = 0

    def apply(self, event: e.Event) -> None:
        match event:
            case e.ModelReplied(step, reply):
                self.steps = step
                self.agent += self._paid(reply.usage)
                self.context = reply.usage.tokens
            case e.ReplyDiscarded(usage=usage):
                self.agent += self._paid(usage)
            case e.Compacted(usage=usage):
                self.agent += self._paid(usage)
                self.context = 0
            case e.Answered(question=question) if question.advisory:
                self.advisories += 1
                self.heeded += 1
                self._advised, self._advised_at = event, self.steps
            case e.ActionFinished(_, action, outcome) if (
                self._advised
                and action == self._advised.question.action
                and self.steps <= self._advised_at + 1
                and outcome.ran
            ):
                self.heeded -= 1
                self.overridden += 1
                self.wrong += outcome.ok
                self._advised = None
            case Reviewed(usage=usage):
                self.reviews += 1
                self.memory += self._paid(usage)
            case ReminderSettled(fate=fate):
                self.reminders += fate == "delivered"
                self.dropped += fate != "delivered"

    def _paid(self, usage: Usage) -> Usage:
        self.dollars += usage.cost or 0
        return usage
