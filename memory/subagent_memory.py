"""A sub-agent's use of its session's memory."""

from threading import Event

from remind.memory.deliveries import Deliveries
from remind.memory.host_session import HostSession, Pending
from remind.models import Usage


class SubagentMemory(HostSession):
    """Shares the session's notes, failures and activity log, but has advisories of its own.

    The prompt is not recorded, because only the user's own words can become a rule. Reminders are
    left for the main agent, whose work the memory agent follows.
    """

    _actor = "a sub-agent"

    def __init__(self, session: HostSession, name: str) -> None:
        vars(self).update(vars(session))
        self._gate = session._gate.for_subagent(name)
        self._name = name

    def begin_turn(self, text: str, **_: object) -> str | None:
        return self.recall_after_compaction(text) or None

    def before_model(self) -> Pending:
        return Pending("", "")

    def after_model(self, step: int, text: str, usage: Usage) -> None:
        with self._errors.caught():
            self._activity.increase(agent_tokens=usage.tokens, agent_cost=usage.cost)

    def end_step(self, stop: Event | None = None) -> None:
        """Do nothing: the session's step is reviewed once the sub-agent has ended."""

    def finish(self, text: str, *, stop: Event | None = None) -> str | None:
        return None

    def close(self) -> None:
        """Settle the sub-agent's advisories. The session's store stays open."""
        with self._errors.caught():
            self._gate.settle_advisories()

    def _deliveries(self, route: str) -> Deliveries:
        return super()._deliveries(f"{route} {self._name}")

    def _take_reminder(self) -> str | None:
        return None
