"""τ²-Bench's own agent, with remind's memory added.

`python -m remind.adapters.tau2` is the `tau2` command, with one more agent: `--agent remind`.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

from remind.adapters.arguments import checked, model_settings
from remind.agent.context import escape_tags, tagged
from remind.agent.stats import SessionStats
from remind.config.load import load
from remind.core.actions import Action, Outcome
from remind.core.errors import UsageError
from remind.memory.events import MemoryEvent, MemoryFailed, Reviewed
from remind.memory.host_session import HostSession
from remind.memory.options import MemoryOptions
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
    explanation = (
        "This needs τ²-Bench, which is not the package named tau2. Check out "
        "sierra-research/tau2-bench and run, with Python 3.12 or 3.13: pip install -e CHECKOUT"
    )
    raise (SystemExit if __name__ == "__main__" else UsageError)(explanation) from None

AGENT_PROMPT, REVIEW_PROMPT = (
    Path(__file__).with_name(f"tau2_{name}.md").read_text() for name in ("agent", "review")
)
MAX_CONSECUTIVE_HOLDS = 3  # The harness's step limit does not count held replies.
HELD_CALL_RESULT = "Not run: this reply was held, and none of its calls ran."
UNSENT_MESSAGE_NOTICE = "Your last message was not sent to the user. Send it again, or act first."


class RemindAgent(LLMAgent):
    """The harness's `LLMAgent`, with advisories and reminders.

    Entries of `llm_args` with dotted names are remind's settings; the rest go to the model. Each
    conversation starts with no notes. Advisories, reminders and held replies appear only in the
    model's history, because the harness replays its own history to score the conversation.
    """

    def __init__(
        self,
        tools: list[Any],
        domain_policy: str,
        llm: str,
        llm_args: dict[str, Any] | None = None,
        **_: object,
    ) -> None:
        remind_args = {name: value for name, value in (llm_args or {}).items() if "." in name}
        model_args = {
            name: value for name, value in (llm_args or {}).items() if name not in remind_args
        }
        super().__init__(tools, domain_policy, llm, model_args)
        server = {"agent.base_url": model_args["api_base"]} if "api_base" in model_args else {}
        acting = (
            {} if {"memory.provider", "memory.model"} <= {*remind_args} else model_settings(llm)
        )

        self._folder = tempfile.TemporaryDirectory(prefix="remind-tau2-")
        root = Path(self._folder.name)
        settings = load(root, acting | server | checked(remind_args), Path(os.devnull))
        if model := memory_model(settings):
            model.sdk()  # Fail now if the SDK or key is missing, rather than run with no reviews.
            model.endpoint.key()
        self.memory = HostSession(
            root,
            detached=True,
            model=model,
            settings=settings.memory,
            on_event=self._on_memory_event,
            store=root / "memory.db",
            options=MemoryOptions(
                suggest=False, extra_review_prompt=REVIEW_PROMPT.format(policy=domain_policy)
            ),
        )
        self._stats = SessionStats()
        self._errors: list[str] = []
        self._billed = 0.0
        self._calls: dict[str, Action] = {}

    @property
    def system_prompt(self) -> str:
        return f"{super().system_prompt}\n{AGENT_PROMPT}"

    def generate_next_message(
        self, message: Message, state: LLMAgentState
    ) -> tuple[AssistantMessage, LLMAgentState]:
        incoming = self._receive(message)
        for holds_left in range(MAX_CONSECUTIVE_HOLDS, -1, -1):
            state.messages += incoming[:-1]
            reply, state = super().generate_next_message(incoming[-1], state)
            self._begin_step(reply)
            if not (holds_left and (incoming := self._hold(reply))):
                break
        return self._with_cost(reply), state

    def stop(self, message: Message | None = None, state: LLMAgentState | None = None) -> None:
        self.memory.close()
        self._folder.cleanup()

    def _receive(self, message: Message) -> list[Message]:
        """Record an incoming message in memory, and return the messages for the model."""
        if isinstance(message, UserMessage):
            return [_annotated(message, "recall", self.memory.begin_turn(message.content or ""))]
        results = message.tool_messages if isinstance(message, MultiToolMessage) else [message]
        for result in results:
            if action := self._calls.pop(result.id, None):
                outcome = Outcome(result.content or "", int(result.error))
                self.memory.record(action, outcome, step=self._stats.steps)
        self.memory.end_step()
        *others, last = results
        return [
            *map(_annotated, others),
            _annotated(last, "reminder", self.memory.before_model().reminder),
        ]

    def _begin_step(self, reply: AssistantMessage) -> None:
        tokens = reply.usage or {}
        usage = Usage(
            tokens.get("prompt_tokens", 0),
            tokens.get("completion_tokens", 0),
            cost=reply.cost or None,  # The harness gives 0 where it knows no price.
        )
        self._stats.steps += 1
        self._stats.agent += usage
        self._calls = {
            call.id: Action(call.name, call.arguments) for call in reply.tool_calls or ()
        }
        self.memory.after_model(self._stats.steps, reply.content or "", usage)

    def _hold(self, reply: AssistantMessage) -> list[Message]:
        """Return the messages that answer a held reply, or [] to let the reply through."""
        if not reply.tool_calls:
            if not (reminder := self.memory.finish(reply.content or "")):
                return []
            text = f"{tagged('reminder', reminder)}\n{tagged('notice', UNSENT_MESSAGE_NOTICE)}"
            return [UserMessage(role="user", content=text)]
        advice = {call.id: self._advice(call) for call in reply.tool_calls}
        if not any(advice.values()):
            return []
        for action in self._calls.values():
            self.memory.record(
                action, Outcome(HELD_CALL_RESULT, ending="held"), step=self._stats.steps
            )
        return [
            ToolMessage(
                id=call, role="tool", content=f"{text}\n{HELD_CALL_RESULT}".lstrip(), error=True
            )
            for call, text in advice.items()
        ]

    def _advice(self, call: ToolCall) -> str:
        advice = self.memory.propose(self._calls[call.id], step=self._stats.steps)
        if advice.advisory:
            self._stats.advisories += 1
            return tagged("advisory", advice.advisory.text)
        return tagged("reminder", advice.reminder) if advice.reminder else ""

    def _with_cost(self, reply: AssistantMessage) -> AssistantMessage:
        """Return the reply with the cost since the previous reply, and the totals."""
        stats = self._stats
        spent = (stats.agent.cost or 0) + (stats.memory.cost or 0)
        cost, self._billed = spent - self._billed, spent
        figures = {
            "agent": vars(stats.agent),
            "memory": vars(stats.memory),
            **{name: getattr(stats, name) for name in ("advisories", "reminders", "reviews")},
            "memory_faults": [*self._errors],
        }
        raw = {**(reply.raw_data or {}), "remind": figures}
        return reply.model_copy(update={"cost": cost, "raw_data": raw})

    def _on_memory_event(self, event: MemoryEvent) -> None:
        self._stats.apply(event)
        match event:
            case MemoryFailed(error) | Reviewed(error=error) if error:
                self._errors.append(error)


def _annotated(message: Message, tag: str = "", text: str | None = None) -> Message:
    """Return `message` with its own tags escaped, and with `text` appended inside `tag`."""
    content = escape_tags(message.content or "") + (f"\n{tagged(tag, text)}" if text else "")
    return message.model_copy(update={"content": content})


registry.register_agent_factory(RemindAgent, "remind")

if __name__ == "__main__":
    from tau2.cli import main

    main()
