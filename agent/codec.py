"""Convert events to and from JSON. These names and the events' fields are a stored format."""

import json
from dataclasses import dataclass
from typing import Any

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
    e.SnapshotTaken: "snapshot_taken",
    e.BackedUp: "backed_up",
    e.Rewound: "rewound",
    e.Recovered: "recovered",
    e.Informed: "informed",
    e.Compacted: "compacted",
    e.ThinkingDropped: "thinking_dropped",
    e.ContentOmitted: "content_omitted",
    e.ModelChanged: "model_changed",
    e.ModeChanged: "mode_changed",
    e.PlanAccepted: "plan_accepted",
    e.NetworkChanged: "network_changed",
    e.GrantDecided: "grant_decided",
    e.Warned: "warned",
    e.TurnEnded: "turn_ended",
    e.SubagentEvent: "subagent_event",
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
    return json.dumps(_to_object(event, round(at, 3)), default=vars)


def decode(line: str | bytes) -> tuple[float, Event]:
    """Return the time and the event in a line from `encode`. Raises ValueError if it is invalid."""
    try:
        return _from_object(json.loads(line))
    except (KeyError, UsageError, RecursionError) as error:
        raise ValueError(f"not an event: {error!r}") from error


def _to_object(event: Event, at: float) -> dict[str, Any]:
    nested = {"event": _to_object(event.event, at)} if isinstance(event, e.SubagentEvent) else {}
    return {"type": STORED_NAME_BY_TYPE[type(event)], "at": at, **vars(event), **nested}


def _from_object(data: Any) -> tuple[float, Event]:
    envelope = convert(data, _Envelope, "event")
    event_type = TYPE_BY_STORED_NAME[envelope.type]
    if event_type is e.SubagentEvent:
        return envelope.at, e.SubagentEvent(str(data["call"]), _from_object(data["event"])[1])
    return envelope.at, convert(data, event_type, envelope.type)
