"""Keep a session going when the server rejects, or the model refuses, something in its history."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from remind.agent import events as e
from remind.agent.context import escape_tags, user_command_text
from remind.agent.event_bus import EventBus
from remind.agent.omission import Part, omit_from_blocks, omit_from_request, part_key, parts_in
from remind.agent.rejection_search import RejectionSearch, parts_named_in
from remind.core.actions import Action, Outcome
from remind.core.text import one_line
from remind.models import ModelError, Reply, Request, RequestRejected

Result = Literal["omitted", "stale_thinking", "rejected_history"]

MAX_DESCRIBED_PARTS = 3
MAX_REFUSALS_IN_TURN = 2
MESSAGE_LEFT_OUT = "Your message is left out of the conversation, so you can send another."


@dataclass(frozen=True)
class Recovery:
    """Recovers from the failure of `request`. Each method raises if the turn cannot go on."""

    bus: EventBus
    request: Request
    send: Callable[[Request], Reply]

    def after_rejection(self, error: RequestRejected) -> Result:
        """Omit what the server rejects, or return the problem that the caller has to solve."""
        if not (parts := parts_named_in(error.reason, self.request)):
            with self._search() as search:
                if not search.rejects(search.parts):  # Test requests have no thinking.
                    if omit_from_request(self.request, ()).messages == self.request.messages:
                        raise error
                    return "stale_thinking"
                if not search.rejects([]):
                    parts = search.find(search.parts)
                elif search.rejects_any_history():
                    raise error
        if not parts:
            return "rejected_history"
        self._omit(parts, f"The server rejected it ({one_line(error.reason, 200).rstrip('.')}).")
        if self._includes_user_message(parts):
            raise ModelError(f"{error} {MESSAGE_LEFT_OUT}")
        return "omitted"

    def after_refusal(self, detail: str) -> None:
        """Omit what is new since the last reply. If that did not help before, search the rest."""
        refusal = f"The model refused. {detail}".strip()
        is_repeated = self._refusals_since(e.ModelReplied) > 1
        parts = self._search_for_refused_parts() if is_repeated else []
        refusals = self._refusals_since(e.MessageSent)
        if refusals > MAX_REFUSALS_IN_TURN or (refusals > 1 and not parts):
            parts += self._user_messages()
        parts = parts or self._new_parts() or self._user_messages()
        if not parts:
            raise ModelError(refusal)
        self._omit(parts, refusal)
        if self._includes_user_message(parts):
            raise ModelError(
                f"{refusal} {MESSAGE_LEFT_OUT} If this repeats, use /new, or change the model."
            )

    def _search_for_refused_parts(self) -> list[Part]:
        with self._search() as search:
            is_in_parts = search.rejects(search.parts) and not search.rejects([])
            return search.find(search.parts) if is_in_parts else []

    @contextmanager
    def _search(self) -> Iterator[RejectionSearch]:
        search = RejectionSearch(self.request, self.send)
        self.bus.emit(e.WaitBegan("model"))
        try:
            yield search
        finally:
            if search.usage.tokens:
                self.bus.emit(
                    e.ReplyDiscarded("a test to find what the server rejects", search.usage)
                )

    def _omit(self, parts: Sequence[Part], reason: str) -> None:
        described = ", ".join(part.description for part in parts[:MAX_DESCRIBED_PARTS])
        if (more := len(parts) - MAX_DESCRIBED_PARTS) > 0:
            described += f" and {more} more"
        self.bus.emit(e.ContentOmitted(tuple(part.key for part in parts)))
        self.bus.emit(e.Warned(f"Left out of the conversation: {described}. {reason}"))

    def _refusals_since(self, boundary: type) -> int:
        recent = takewhile(lambda event: not isinstance(event, boundary), self.bus.events[::-1])
        return sum(
            isinstance(each, e.ReplyDiscarded) and each.reason == "refusal" for each in recent
        )

    def _new_parts(self) -> list[Part]:
        """Return the results, messages and attachments that the model has not replied to."""
        blocks = [
            block
            for block in self.request.messages[-1]["content"]
            if not block.get("text", "").startswith("<remind-")
            or block["text"].startswith("<remind-attachment>")
        ]
        return list(parts_in(blocks))

    def _user_messages(self) -> list[Part]:
        """Return the messages that the user sent in this turn."""
        turn = takewhile(lambda event: not isinstance(event, e.TurnEnded), self.bus.events[::-1])
        texts = [escape_tags(event.text) for event in turn if isinstance(event, e.MessageSent)]
        return list(parts_in([{"type": "text", "text": text} for text in texts]))

    def _includes_user_message(self, parts: Sequence[Part]) -> bool:
        return not set(parts).isdisjoint(self._user_messages())


def without_omitted(events: Sequence[e.Event]) -> list[e.Event]:
    """Return the events without what was later omitted, so that a compaction does not resend it."""
    keys: set[str] = set()
    kept = []
    for event in reversed(events):
        if isinstance(event, e.ContentOmitted):
            keys.update(event.parts)
        kept.append(_blank_omitted(event, keys) if keys else event)
    return kept[::-1]


def _blank_omitted(event: e.Event, keys: set[str]) -> e.Event:
    blank = Outcome("[left out]", 0)
    match event:
        case e.MessageSent(text) if part_key("text", escape_tags(text)) in keys:
            return e.MessageSent(blank.output)
        case e.UserRan(action) if part_key("text", user_command_text(event)) in keys:
            return e.UserRan(Action(action.tool, {}), blank)
        case e.ModelReplied(step, reply):
            content = tuple(omit_from_blocks(reply.content, keys))
            return e.ModelReplied(step, replace(reply, content=content))
        case e.ActionFinished(call, action) if part_key("call", call) in keys:
            return e.ActionFinished(call, Action(action.tool, {}), blank)
        case e.ActionFinished(call, action) if part_key("result", call) in keys:
            return e.ActionFinished(call, action, blank)
    return event
