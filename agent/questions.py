"""The one way in which the loop asks a person: about an advisory, an approval, or both at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from remind.core.actions import Action
from remind.memory.advice import Advisory

Choice = Literal[
    # To an advisory. Those that run the action also approve it, once.
    "accept",
    "override",
    "edit",
    "fix",
    "forget",
    # To an approval.
    "once",
    "always",
    "no",
]


@dataclass(frozen=True)
class Question:
    action: Action
    advisory: Advisory | None = None
    approval: str = ""  # Why the action needs approval; empty where it needs none.
    prefixes: tuple[str, ...] = ()  # What "always" would allow; empty where it is not offered.
    diff: str = ""


@dataclass(frozen=True)
class Answer:
    choice: Choice
    text: str = ""  # The edited command, or the reason for a no.
    by_user: bool = True  # False where a countdown or a fixed rule answered.


Ask = Callable[[Question], Answer]


def unattended(question: Question) -> Answer:
    """With nobody to ask, advice is taken and nothing is approved."""
    return Answer("accept" if question.advisory else "no", by_user=False)
