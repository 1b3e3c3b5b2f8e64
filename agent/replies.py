"""Get a usable reply from the model, retrying after a bad reply or a full context."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from threading import Event

from remind.agent import compaction
from remind.agent import events as e
from remind.agent.conversation import conversation
from remind.agent.event_bus import EventBus
from remind.agent.recovery import Recovery, without_omitted
from remind.core.errors import RemindError
from remind.memory.host_session import HostSession
from remind.models import (
    ContextOverflow,
    Model,
    ModelError,
    OnDelta,
    Reply,
    Request,
    RequestRejected,
    StaleThinking,
    Usage,
)
from remind.models.retry import reply_with_retries

MAX_REPLY_ATTEMPTS = 4
MAX_TOKENS = 32_000
COMPACT_AT = 0.8  # A share of the model's context window.
SUMMARY_FITS_BELOW = 0.95  # Some servers silently truncate a request that does not fit.
COMPLETE_STOP_REASONS = ("end_turn", "tool_use", "stop_sequence", "pause_turn")
CONTEXT_FULL = "model_context_window_exceeded"
STILL_TOO_LONG = (
    "The request does not fit even after compaction. Shorten it, or use a model with a larger "
    "context."
)
CUT_OFF = "Your reply hit the output limit, and no call in it ran. Continue in smaller pieces."
UNUSABLE_REPLY_NOTICES = {
    "max_tokens": CUT_OFF,
    "empty": "Your reply was empty. Continue, or say that you have finished.",
    "call_as_text": "Your reply wrote a tool call as text, so nothing ran. Call the tool itself.",
}
# Small models sometimes write a tool call as text, and then invent its result.
CALL_AS_TEXT = re.compile(r'<tool[-_ ]?call>\s*\{\s*"name"')


@dataclass
class ReplyFetcher:
    model: Model
    effort: str
    bus: EventBus
    memory: HostSession
    stop: Event

    def fetch(self) -> Reply | None:
        """Return the model's next usable reply, or None if it replies with nothing twice."""
        if self.bus.stats.context and self._context_used() > COMPACT_AT * self.model.context_tokens:
            # The request may still fit, and its own rejection leads to a recovery.
            with suppress(RequestRejected):
                self.compact()

        problems: list[str] = []
        while len(problems) < MAX_REPLY_ATTEMPTS:
            result = self._request_reply(problems)
            if isinstance(result, Reply):
                return result
            if result == "omitted":  # Each omission shortens the history, so this cannot loop.
                continue
            if result == "empty" and result in problems:
                return None
            self._prepare_retry(result, repeated=result in problems)
            problems.append(result)
        raise ModelError(
            f"The model gave no usable reply in {MAX_REPLY_ATTEMPTS} attempts: {problems[-1]}. "
            "Send the message again, or choose another model."
        )

    def compact(self, focus: str = "", *, history_is_usable: bool = True) -> None:
        """Replace the history with a summary, the notes and the user's messages.

        Pass `history_is_usable=False` if the server has just refused the history.
        """
        events = without_omitted(conversation(self.bus.events))
        if not any(isinstance(event, e.MessageSent) for event in events):
            raise RemindError("There is nothing to compact yet.")
        self.bus.emit(e.WaitBegan("compaction"))
        size, spent = self.model.context_tokens, Usage(cost=0)

        def ask(request: Request) -> Reply:
            nonlocal spent
            reply = self._send(request)
            spent += reply.usage
            return reply

        fits = history_is_usable and self._context_used() < SUMMARY_FITS_BELOW * size
        summary = compaction.summarise(events, self._request() if fits else None, focus, size, ask)
        earlier, request = compaction.kept_messages(events, size)
        notes = self.memory.recall_after_compaction(request)
        ending = compaction.latest_ending(events)
        self.bus.emit(e.Compacted(summary.text, request, notes, spent, earlier, ending))

    def _context_used(self) -> int:
        return self.bus.stats.context + self.bus.context.unread_tokens

    def _request(self, max_tokens: int = MAX_TOKENS) -> Request:
        context = self.bus.context
        return Request(context.system, context.messages, context.tools, max_tokens, self.effort)

    def _request_reply(self, earlier_problems: list[str]) -> Reply | str:
        """Make one attempt. Return a usable reply, or the name of the problem with it."""
        emit = self.bus.emit
        emit(e.WaitBegan("model"))
        max_tokens = 2 * MAX_TOKENS if "max_tokens" in earlier_problems else MAX_TOKENS
        request = self._request(max_tokens)
        try:
            reply = self._send(request, lambda kind, text: emit(e.TextStreamed(kind, text)))
        except StaleThinking:
            return "stale_thinking"
        except ContextOverflow as error:
            if CONTEXT_FULL in earlier_problems:
                raise ModelError(f"{error} {STILL_TOO_LONG}") from error
            return CONTEXT_FULL
        except RequestRejected as error:
            return Recovery(self.bus, request, self._send).after_rejection(error)

        if problem := _find_problem(reply, check_text="call_as_text" not in earlier_problems):
            emit(e.ReplyDiscarded(problem, reply.usage))
        if problem == "refusal":
            Recovery(self.bus, request, self._send).after_refusal(reply.detail)
            return "omitted"
        return problem or reply

    def _prepare_retry(self, problem: str, *, repeated: bool) -> None:
        """Change the context so that the next attempt can avoid the problem."""
        if problem in UNUSABLE_REPLY_NOTICES:
            self.bus.emit(e.Informed(UNUSABLE_REPLY_NOTICES[problem]))
        elif problem == "stale_thinking":
            self.bus.emit(e.ThinkingDropped())
        elif problem == "rejected_history":
            self.bus.emit(e.Warned("The server rejected the history, so it is being summarised."))
            self.compact(history_is_usable=False)
        elif problem == CONTEXT_FULL:
            if repeated:
                raise ModelError(f"The context of {self.model.name} is full. {STILL_TOO_LONG}")
            self.compact(history_is_usable=False)

    def _send(self, request: Request, on_delta: OnDelta | None = None) -> Reply:
        return reply_with_retries(
            self.model,
            request,
            on_delta=on_delta,
            on_retry=lambda *retry: self.bus.emit(e.Retried(*retry)),
            stop=self.stop,
        )


def final_text(replies: list[Reply]) -> str:
    """Return the last reply's text, joined to the cut-off replies that it continues."""
    cut = takewhile(lambda reply: reply.stop_reason == "max_tokens", reversed(replies[:-1]))
    return "".join(reply.text for reply in [*reversed(list(cut)), *replies[-1:]])


def _find_problem(reply: Reply, *, check_text: bool) -> str:
    """Return the name of the problem that makes a reply unusable, or "" if it is usable."""
    reason = reply.stop_reason
    complete = reason in COMPLETE_STOP_REASONS
    if reply.calls:
        return "" if complete else reason
    if complete and check_text and CALL_AS_TEXT.search(reply.text):
        return "call_as_text"
    if reply.text.strip() and reason not in ("refusal", "schema_enforcement_failed", CONTEXT_FULL):
        return ""
    return "empty" if complete else reason
