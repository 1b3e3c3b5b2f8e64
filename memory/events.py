"""The events that memory sends to its host agent. They may arrive on the memory agent's thread."""

from dataclasses import dataclass
from typing import Any, Literal

from remind.models import Usage

ReminderStatus = Literal["delivered", "stale", "repeat", "gate", "muted"]
BudgetState = Literal["full", "backed_off", "stopped"]


@dataclass(frozen=True)
class ReviewStarted:
    step: int


@dataclass(frozen=True)
class Reviewed:
    """One call of the memory agent, with its complete input and output."""

    review: int
    step: int
    input: str
    output: dict[str, Any]  # The arguments of `update_notes`; empty if it was not called.
    usage: Usage
    seconds: float
    reminder: str = ""
    fault: str = ""  # The name under which `error` is stored.
    model: str = ""

    @property
    def error(self) -> str:
        """The error message if the call failed or its answer was malformed, otherwise empty."""
        return self.fault


@dataclass(frozen=True)
class ReminderSettled:
    """A review's reminder was delivered, or dropped for the reason given."""

    review: int
    fate: ReminderStatus


@dataclass(frozen=True)
class MessagesRead:
    """The memory model read stored messages of the user, to find rules to suggest."""

    usage: Usage


@dataclass(frozen=True)
class BudgetChanged:
    state: BudgetState


@dataclass(frozen=True)
class MemoryFailed:
    """Memory had an internal error, and the agent continued without it."""

    message: str


MemoryEvent = (
    ReviewStarted | Reviewed | ReminderSettled | MessagesRead | BudgetChanged | MemoryFailed
)


def memory_error(event: object) -> str:
    """Return the error message if the event reports an error in memory, or else an empty string."""
    match event:
        case MemoryFailed(message) | Reviewed(error=message):
            return message
        case _:
            return ""
