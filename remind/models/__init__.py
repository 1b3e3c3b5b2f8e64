"""The interface to a model. Messages use the format of the Messages API for every provider."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any, Literal, Protocol

from remind.core.errors import RemindError

Block = dict[str, Any]
Message = dict[str, Any]
ToolSchema = dict[str, Any]
OnDelta = Callable[[Literal["text", "thinking"], str], None]


@dataclass(frozen=True)
class Usage:
    """Token counts and their cost in dollars. The cost is None if a price is unknown."""

    input: int = 0  # Excludes cached tokens.
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost: float | None = 0.0

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )

    def __str__(self) -> str:
        if self.cost is None:
            return f"{self.tokens / 1000:,.1f}k tokens"
        return "<$0.01" if 0 < self.cost < 0.005 else f"${self.cost:,.2f}"


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[Message]
    tools: Sequence[ToolSchema] = ()
    max_tokens: int = 32_000
    effort: str = ""
    cache_messages: bool = True  # Set it if a later request will extend these messages.


@dataclass(frozen=True)
class Reply:
    content: tuple[Block, ...]
    stop_reason: str
    usage: Usage = Usage()
    model: str = ""
    detail: str = ""  # The reason for a refusal, if the server gives one.

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")

    @property
    def calls(self) -> list[Block]:
        return [block for block in self.content if block["type"] == "tool_use"]


class ModelError(RemindError):
    """A request failed. Unless it is a `TransientError`, retrying it unchanged will not help."""


class TransientError(ModelError):
    """An error worth retrying: an overload, a rate limit, a lost connection or a broken stream."""

    def __init__(self, message: str, retry_after: float | None = None, attempts: int = 8) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.attempts = attempts  # The total number of attempts to allow.


class ContextOverflow(ModelError):
    """The request is larger than the model's context."""


class StaleThinking(ModelError):
    """The server no longer accepts the thinking blocks in the history."""


class RequestRejected(ModelError):
    """The server rejected the request as invalid, perhaps because of something in the history."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason  # The server's own words.


class Interrupted(Exception):
    """The caller set `stop`."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def context_tokens(self) -> int: ...

    def reply(
        self, request: Request, on_delta: OnDelta | None = None, stop: Event | None = None
    ) -> Reply:
        """Make one attempt. Raises a `ModelError`, or `Interrupted` soon after `stop` is set."""
