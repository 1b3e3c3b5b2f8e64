from typing import get_args

from remind.agent.codec import STORED_NAME_BY_TYPE
from remind.agent.events import Event

# Logs and headless output hold these. A new event adds one, and none ever changes.
RELEASED = [
    "session_started",
    "briefed",
    "user_spoke",
    "user_ran",
    "recalled",
    "reminded",
    "model_replied",
    "reply_discarded",
    "retried",
    "answered",
    "action_started",
    "action_finished",
    "files_changed",
    "undone",
    "redone",
    "snapshot_taken",
    "backed_up",
    "rewound",
    "recovered",
    "informed",
    "compacted",
    "thinking_dropped",
    "model_changed",
    "warned",
    "turn_ended",
    "review_started",
    "reviewed",
    "reminder_settled",
    "budget_changed",
    "memory_faulted",
    "text_streamed",
    "output_streamed",
    "wait_began",
    "mode_changed",
    "network_changed",
    "subagent_event",
    "plan_accepted",
]


def test_the_names_of_events_are_those_released():
    assert set(STORED_NAME_BY_TYPE.values()) >= set(RELEASED)


def test_every_event_has_a_name():
    assert set(STORED_NAME_BY_TYPE) == set(get_args(Event))
