"""The result of checking a proposed action against memory."""

from dataclasses import dataclass
from typing import Literal

# What became of an advisory. "always accepted" also accepts the note's later advisories.
Decision = Literal["accepted", "always accepted", "overridden", "forgotten"]


@dataclass(frozen=True)
class Advisory:
    """A warning about one action. `text` is for the model, and the later fields are its parts."""

    id: str  # The id of the note that matched.
    text: str
    earlier: str = ""  # The earlier action; empty for a note with a trigger.
    error: str = ""  # The earlier action's error, or the note's text.
    when: str = ""  # When the earlier action ran, in words.
    why: str = ""  # Why the note matches and still applies.
    fix: str = ""  # A command that worked, complete and runnable.
    binding: bool = False  # The note is from a person, so the user is asked again on a retry.
    auto_accept: bool = False  # It is to be accepted without asking the user.


@dataclass(frozen=True)
class Advice:
    """If `advisory` or `reminder` is set, hold the action and give the model that text."""

    advisory: Advisory | None = None
    reminder: str | None = None
    stuck: str | None = None  # Why the agent should be paused: it keeps repeating a failed action.
