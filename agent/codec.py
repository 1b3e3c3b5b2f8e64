"""Convert events to and from JSON. These names and the events' fields are a stored format."""

import json
from dataclasses import dataclass

from remind.agent import events as e
from remind.agent.events import Event
from remind.core.errors import UsageError
from remind.core.formats import convert
from remind.memory import events as memory

STORED_NAME_BY_TYPE: dict[type, str] = {
    e.SessionStarted: "session_started",
    e.PreambleSent: "briefed",
    e.MessageSent: "user_spoke",
    e.UserRan: "user_ran",
    e.Recalled: "recalled",
    e.Reminded: "reminded",
    e.ModelReplied: "model_replied",
    e.ReplyDiscarded: "reply_discarded",
    e.Retried: "retried",
    e.Answered: "answered",
    e.ActionStarted: "action_started",
    e.ActionFinished: "action_finished",
    e.FilesChanged: "files_changed",
    e.Undone: "undone",
    e.Redone: "redone",
    e.Informed: "informed",
    e.Compacted: "compacted",
    e.ThinkingDropped: "thinking_dropped",
    e.ModelChanged: "model_changed",
    e.ModeChanged: "mode_changed",
    e.NetworkChanged: "network_changed",
    e.GrantDecided: "grant_decided",
    e.Warned: "warned",
    e.TurnEnded: "turn_ended",
    memory.ReviewStarted: "review_started",
    memory.Reviewed: "reviewed",
    memory.ReminderSettled: "reminder_settled",
    memory.MessagesRead: "messages_read",
    memory.BudgetChanged: "budget_changed",
    memory.MemoryFailed: "memory_faulted",
    e.TextStreamed: "text_streamed",
    e.OutputStreamed: "output_streamed",
    e.WaitBegan: "wait_began",
}
TYPE_BY_STORED_NAME = {name: event_type for event_type, name in STORED_NAME_BY_TYPE.items()}


@dataclass(frozen=True)
class _Envelope:
    """The fields that every line has."""

    type: str
    at: float


def encode(event: Event, at: float) -> str:
    """Return one line of JSON: the event's `type`, its Unix time `at`, and its fields."""
    return json.dumps(
        {"type": STORED_NAME_BY_TYPE[type(event)], "at": round(at, 3), **vars(event)}, default=vars
    )


def decode(line: str | bytes) -> tuple[float, Event]:
    """Return the time and the event in a line from `encode`. Raises ValueError if it is invalid."""
    try:
        data = json.loads(line)
        envelope = convert(data, _Envelope, "event")
        return envelope.at, convert(data, TYPE_BY_STORED_NAME[envelope.type], envelope.type)
    except (KeyError, UsageError, RecursionError) as error:
        raise ValueError(f"not an event: {error!r}") from error
