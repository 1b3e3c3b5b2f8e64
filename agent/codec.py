"""Events as JSON and back. The names below and the events' fields are the log's format."""

import json
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from remind.agent import events as e
from remind.agent.events import Event
from remind.memory import events as memory

NAMES: dict[type, str] = {
    e.SessionStarted: "session_started",
    e.Briefed: "briefed",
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
    e.Warned: "warned",
    e.TurnEnded: "turn_ended",
    memory.ReviewStarted: "review_started",
    memory.Reviewed: "reviewed",
    memory.ReminderSettled: "reminder_settled",
    memory.BudgetChanged: "budget_changed",
    memory.MemoryFailed: "memory_faulted",
    e.TextStreamed: "text_streamed",
    e.OutputStreamed: "output_streamed",
    e.WaitBegan: "wait_began",
}
KINDS = {name: kind for kind, name in NAMES.items()}


def encode(event: Event, at: float) -> str:
    """One line of JSON: the event's `type`, its Unix time `at`, and its fields."""
    return json.dumps({"type": NAMES[type(event)], "at": round(at, 3), **vars(event)}, default=vars)


def decode(line: str | bytes) -> tuple[float, Event]:
    """The inverse of `encode`. Raises ValueError for anything else."""
    try:
        data = json.loads(line)
        return float(data["at"]), _builder(KINDS[data["type"]])(data)
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError(f"not an event: {error!r}") from error


@cache
def _builder(hint: Any) -> Callable[[Any], Any]:
    """A function that checks plain JSON against a type hint, and builds the value."""
    origin, args = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):  # Always `X | None`.
        build = _builder(args[0])
        return lambda data: None if data is None else build(data)
    if origin is tuple:
        build = _builder(args[0])
        return lambda data: tuple(map(build, data))
    if isinstance(hint, type) and is_dataclass(hint):
        fields = {name: _builder(field) for name, field in get_type_hints(hint).items()}
        return lambda data: hint(**{key: fields[key](data[key]) for key in fields if key in data})
    expected = (int, float) if hint is float else origin or hint

    def check(data: Any) -> Any:
        if not (isinstance(data, expected) if isinstance(expected, type | tuple) else data in args):
            raise TypeError(f"expected {hint}")
        return data

    return check
