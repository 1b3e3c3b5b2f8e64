"""Select the events that are still part of the conversation after the user has rewound it."""

from collections.abc import Iterable

from remind.agent import events as e

# These describe the connection to the model, which a rewind does not take back.
KEPT_BY_REWIND = e.SessionStarted | e.ThinkingDropped


def conversation(events: Iterable[e.Event]) -> list[e.Event]:
    """Return `events` without those that a rewind of the conversation took back."""
    return [event for _, event in _numbered(events)]


def user_messages(events: Iterable[e.Event]) -> dict[int, str]:
    """Return the user's messages in the conversation, by their number in the whole log."""
    numbered = _numbered(events)
    return {number: event.text for number, event in numbered if isinstance(event, e.MessageSent)}


def _numbered(events: Iterable[e.Event]) -> list[tuple[int, e.Event]]:
    """Pair each event of the conversation with the number of the last message that it follows."""
    kept: list[tuple[int, e.Event]] = []
    number = 0
    for event in events:
        number += isinstance(event, e.MessageSent)
        if isinstance(event, e.Rewound) and event.conversation:
            kept = [
                (follows, each)
                for follows, each in kept
                if follows < event.message or isinstance(each, KEPT_BY_REWIND)
            ]
        kept.append((number, event))
    return kept
