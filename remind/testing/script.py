"""The entries of a script: replies, errors, and functions that choose one from the request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any, Literal, Union

from remind.models import Block, Usage

Body = dict[str, Any]
Part = str | Block
Entry = Union[Part, Sequence[Part], "Turn", "ErrorReply", Callable[[Body], "Entry"]]


def call(name: str, /, **input: Any) -> Block:
    return {"type": "tool_use", "name": name, "input": input}


def bash(command: str, **input: Any) -> Block:
    return call("bash", command=command, **input)


def thinking(text: str = "") -> Block:
    """Return a thinking block, which the server signs and later checks."""
    return {"type": "thinking", "thinking": text}


class Turn:
    """One reply.

    `delay` delays the first byte by that many seconds, or until an event is set. `pace` is the
    seconds between words. Without `usage`, tokens are estimated from sizes. If
    `stop_reason` is `max_tokens`, a final call's JSON is truncated.
    """

    def __init__(
        self,
        *parts: Part,
        stop_reason: str = "",
        delay: float | Event = 0.0,
        pace: float = 0.0,
        usage: Usage | None = None,
        detail: str = "",
    ) -> None:
        self.blocks: list[Block] = [
            {"type": "text", "text": part} if isinstance(part, str) else part
            for part in parts
            if part
        ]
        calls = any(block["type"] == "tool_use" for block in self.blocks)
        self.stop_reason = stop_reason or ("tool_use" if calls else "end_turn")
        self.delay = delay
        self.pace = pace
        self.usage = usage
        self.detail = detail


@dataclass(frozen=True)
class ErrorReply:
    """An HTTP error, or with `cut`, a stream of `turn` that stops after that many events.

    A broken stream ends cleanly (`close`), with a lost connection (`reset`), or with an event that
    reports `status` (`error`). A negative `cut` counts from the end, and 0 is an empty body.
    """

    status: int = 529
    message: str = "Scripted error"
    retry_after: float | None = None
    cut: int | None = None
    ending: Literal["close", "reset", "error"] = "close"
    turn: Entry = "This reply is never finished."


def resolve(entry: Entry, body: Body) -> Turn | ErrorReply:
    """Return the reply or error that `entry` specifies for the request `body`."""
    if callable(entry):
        return resolve(entry(body), body)
    if isinstance(entry, Turn | ErrorReply):
        return entry
    return Turn(entry) if isinstance(entry, str | dict) else Turn(*entry)
