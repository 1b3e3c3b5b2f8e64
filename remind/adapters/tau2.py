"""τ²-Bench's own agent, with `Memory` added.

`python -m remind.adapters.tau2` is the `tau2` command, with one more agent: `--agent remind`.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

from remind.adapters.arguments import checked, model_settings
from remind.agent.context import inert, tagged
from remind.agent.stats import SessionStats
from remind.config.load import load
from remind.core.actions import Action, Outcome
from remind.core.errors import UsageError
from remind.memory.events import MemoryEvent, MemoryFailed, Reviewed
from remind.memory.host_session import HostSession, MemoryOptions
from remind.models import Usage
from remind.models.connect import memory_model

try:
    from tau2.agent.llm_agent import LLMAgent, LLMAgentState
    from tau2.data_model.message import (
        AssistantMessage,
        Message,
        MultiToolMessage,
        ToolCall,
        ToolMessage,
        UserMessage,
    )
    from tau2.registry import registry
except ModuleNotFoundError:
    absent = (
        "This needs τ²-Bench, which is not the package named tau2. Check out "
        "sierra-research/tau2-bench and run, with Python 3.12 or 3.13: pip install -e CHECKOUT"
    )
    raise (SystemExit if __name__ == "__main__" else UsageError)(absent) from None

AGENT_PROMPT, REVIEW_PROMPT = (
    Path(__file__).with_name(f"tau2_{name}.md").read_text() for name in ("agent", "review")
)
MOST_HOLDS = 3  # In a row. The harness does not see held replies, so its step limit cannot.
HELD = "Not run: this reply was held, and none of its calls ran."
UNSENT = "Your last message was not sent to the user. Send it again, or act first."


class RemindAgent(LLMAgent):
    """Entries of `llm_args` with dotted names are remind's settings; the rest go to the model.

    Each conversation starts with no notes. Advisories, reminders and the replies that they held are
    in the model's history only: the harness replays its own to score it.
    """

    def __init__(
        self,
        tools: list[Any],
        domain_policy: str,
        llm: str,
        llm_args: dict[str, Any] | None = None,
        **_: object,
    ) -> None:
        ours = {name: value for name, value in (llm_args or {}).items() if "." in name}
        theirs = {name: value for name, value in (llm_args or {}).items() if name not in ours}
        super().__init__(tools, domain_policy, llm, theirs)
        server = {"agent.base_url": theirs["api_base"]} if "api_base" in theirs else {}
        acting = {} if {"memory.provider", "memory.model"} <= {*ours} else model_settings(llm)

        self._folder = tempfile.TemporaryDirectory(prefix="remind-tau2-")
        root = Path(self._folder.name)
        settings = load(root, acting | server | checked(ours), Path(os.devnull))
        if model := memory_model(settings):
            model.sdk()  # A missing SDK or key stops the run, which would else measure no reviews.
            model.endpoint.key()
        self.memory = HostSession(
            root,
            detached=True,
            model=model,
            settings=settings.memory,
            on_event=self._count,
            store=root / "memory.db",
            options=MemoryOptions(extra_review_prompt=REVIEW_PROMPT.format(policy=domain_policy)),
        )
        self._tally = SessionStats()
        self._faults: list[str] = []
        self._billed = 0.0
        self._calls: dict[str, Action] = {}

    @property
    def system_prompt(self) -> str:
        return f"{super().system_prompt}\n{AGENT_PROMPT}"

    def generate_next_message(
        self, message: Message, state: LLMAgentState
    ) -> tuple[AssistantMessage, LLMAgentState]:
        news = self._hear(message)
        for holds_left in range(MOST_HOLDS, -1, -1):
            state.messages += news[:-1]
            reply, state = super().generate_next_message(news[-1], state)
            self._begin_step(reply)
            if not (holds_left and (news := self._hold(reply))):
                break
        return self._billing(reply), state

    def stop(self, message: Message | None = None, state: LLMAgentState | None = None) -> None:
        self.memory.close()
        self._folder.cleanup()

    def _hear(self, message: Message) -> list[Message]:
        """Tell memory, and return the messages as the model should read them."""
        if isinstance(message, UserMessage):
            return [_with(message, "recall", self.memory.begin_turn(message.content or ""))]
        results = message.tool_messages if isinstance(message, MultiToolMessage) else [message]
        for result in results:
            if action := self._calls.pop(result.id, None):
                outcome = Outcome(result.content or "", int(result.error))
                self.memory.record(action, outcome, step=self._tally.steps)
        self.memory.end_step()
        *others, last = results
        return [*map(_with, others), _with(last, "reminder", self.memory.before_model().reminder)]

    def _begin_step(self, reply: AssistantMessage) -> None:
        tokens = reply.usage or {}
        usage = Usage(
            tokens.get("prompt_tokens", 0),
            tokens.get("completion_tokens", 0),
            cost=reply.cost or None,  # The harness gives 0 where it knows no price.
        )
        self._tally.steps += 1
        self._tally.agent += usage
        self._calls = {
            call.id: Action(call.name, call.arguments) for call in reply.tool_calls or ()
        }
        self.memory.after_model(self._tally.steps, reply.content or "", usage)

    def _hold(self, reply: AssistantMessage) -> list[Message]:
        """What the model is told in place of the reply's effect; nothing lets the reply through."""
        if not reply.tool_calls:
            if not (reminder := self.memory.finish(reply.content or "")):
                return []
            told = f"{tagged('reminder', reminder)}\n{tagged('notice', UNSENT)}"
            return [UserMessage(role="user", content=told)]
        advice = {call.id: self._advice(call) for call in reply.tool_calls}
        if not any(advice.values()):
            return []
        for action in self._calls.values():
            self.memory.record(action, Outcome(HELD, ending="held"), step=self._tally.steps)
        return [
            ToolMessage(id=call, role="tool", content=f"{told}\n{HELD}".lstrip(), error=True)
            for call, told in advice.items()
        ]

    def _advice(self, call: ToolCall) -> str:
        advice = self.memory.propose(self._calls[call.id], step=self._tally.steps)
        if advice.advisory:
            self._tally.advisories += 1
            return tagged("advisory", advice.advisory.text)
        return tagged("reminder", advice.reminder) if advice.reminder else ""

    def _billing(self, reply: AssistantMessage) -> AssistantMessage:
        """The reply, charged with all that was spent since the last, with the figures so far."""
        stats = self._tally
        spent = (stats.agent.cost or 0) + (stats.memory.cost or 0)
        cost, self._billed = spent - self._billed, spent
        figures = {
            "agent": vars(stats.agent),
            "memory": vars(stats.memory),
            **{name: getattr(stats, name) for name in ("advisories", "reminders", "reviews")},
            "memory_faults": [*self._faults],
        }
        raw = {**(reply.raw_data or {}), "remind": figures}
        return reply.model_copy(update={"cost": cost, "raw_data": raw})

    def _count(self, event: MemoryEvent) -> None:
        self._tally.apply(event)
        match event:
            case MemoryFailed(fault) | Reviewed(fault=fault) if fault:
                self._faults.append(fault)


def _with(message: Message, tag: str = "", told: str | None = None) -> Message:
    content = inert(message.content or "") + (f"\n{tagged(tag, told)}" if told else "")
    return message.model_copy(update={"content": content})


registry.register_agent_factory(RemindAgent, "remind")

if __name__ == "__main__":
    from tau2.cli import main

    main()
