"""Getting a usable reply from the model, through cut-off replies and a full context."""

import re
from dataclasses import dataclass
from threading import Event

from remind.agent import compaction
from remind.agent import events as e
from remind.agent.event_bus import EventBus
from remind.core.errors import RemindError
from remind.memory.host_session import HostSession
from remind.models import (
    ContextOverflow,
    Model,
    ModelError,
    OnDelta,
    Reply,
    Request,
    StaleThinking,
)
from remind.models.retry import reply_with_retries

ATTEMPTS = 4
MAX_TOKENS = 32_000
COMPACT_AT = 0.8  # Of the model's context.
WHOLE = ("end_turn", "tool_use", "stop_sequence", "pause_turn")
FULL = "model_context_window_exceeded"
CUT_OFF = "Your reply hit the output limit, and no call in it ran. Go on in smaller pieces."
NOTICES = {
    "max_tokens": CUT_OFF,
    "empty": "Your reply was empty. Go on, or say that you have finished.",
    "call_as_text": "Your reply wrote a tool call as text, so nothing ran. Call the tool itself.",
}
# Small models do this, and go on to invent the result.
CALL_AS_TEXT = re.compile(r'<tool[-_ ]?call>\s*\{\s*"name"')


@dataclass
class ReplyFetcher:
    model: Model
    effort: str
    bus: EventBus
    memory: HostSession
    stop: Event

    def fetch(self) -> Reply | None:
        """The model's next reply, with every call whole; None if it has nothing to say."""
        emit, context, used = self.bus.emit, self.bus.context, self.bus.stats.context
        if used and used + context.unread_tokens > COMPACT_AT * self.model.context_tokens:
            self.compact()

        faults: list[str] = []
        while len(faults) < ATTEMPTS:
            fault = self._attempt(faults)
            match fault:
                case Reply() as reply:
                    return reply
                case "empty" if fault in faults:
                    return None
                case _ if fault in NOTICES:
                    emit(e.Informed(NOTICES[fault]))
                case "stale_thinking":
                    emit(e.ThinkingDropped())
                case _ if fault == FULL and fault in faults:
                    raise ModelError(
                        f"The request does not fit in the context of {self.model.name}, even "
                        "after compaction. Shorten it, or use a model with more room."
                    )
                case _ if fault == FULL:
                    self.compact()
            faults.append(fault)
        raise ModelError(f"The model gave no usable reply in {ATTEMPTS} tries: {faults[-1]}.")

    def compact(self) -> None:
        """Replace the history with a summary, the notes and the user's last request."""
        events = list(self.bus.events)
        if not any(isinstance(event, e.MessageSent) for event in events):
            raise RemindError("There is nothing to compact yet.")
        self.bus.emit(e.WaitBegan("compaction"))
        reply = compaction.summarise(events, self.model.context_tokens, self._persist)
        request = compaction.last_request(events)
        notes = self.memory.recall_after_compaction(request)
        self.bus.emit(e.Compacted(reply.text, request, notes, reply.usage))

    def _attempt(self, faults: list[str]) -> Reply | str:
        """A usable reply, or the name of what was wrong with it."""
        emit, context = self.bus.emit, self.bus.context
        emit(e.WaitBegan("model"))
        max_tokens = 2 * MAX_TOKENS if "max_tokens" in faults else MAX_TOKENS
        request = Request(context.system, context.messages, context.tools, max_tokens, self.effort)
        try:
            reply = self._persist(request, lambda kind, text: emit(e.TextStreamed(kind, text)))
        except StaleThinking:
            return "stale_thinking"
        except ContextOverflow:
            return FULL

        reason, said = reply.stop_reason, bool(reply.text.strip())
        if reply.calls and reason in WHOLE:
            return reply
        if reason in WHOLE and CALL_AS_TEXT.search(reply.text) and "call_as_text" not in faults:
            emit(e.ReplyDiscarded("call_as_text", reply.usage))
            return "call_as_text"
        if (
            said
            and not reply.calls
            and reason not in ("refusal", "schema_enforcement_failed", FULL)
        ):
            return reply
        fault = "empty" if reason in WHOLE else reason
        emit(e.ReplyDiscarded(fault, reply.usage))
        if fault == "refusal":
            raise ModelError(f"The model refused. {reply.detail}".strip())
        return fault

    def _persist(self, request: Request, on_delta: OnDelta | None = None) -> Reply:
        return reply_with_retries(
            self.model,
            request,
            on_delta=on_delta,
            on_retry=lambda *retry: self.bus.emit(e.Retried(*retry)),
            stop=self.stop,
        )
