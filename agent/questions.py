"""Questions that the loop asks the user before an action: an advisory, an approval, or both."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from remind.core.actions import Action
from remind.memory.advice import Advisory

Choice = Literal[
    # Answers to an advisory. A choice that runs the action also approves it, once.
    "accept",  # Do not run the action.
    "override",  # Run it anyway.
    "edit",  # Run the command in `Answer.text` instead.
    "fix",  # Run the advisory's known fix instead.
    "forget",  # Run it, and delete the recorded failure.
    # Answers to an approval.
    "once",
    "always",  # Run it, and allow `Question.prefixes` from now on.
    "no",
]


@dataclass(frozen=True)
class Question:
    action: Action
    advisory: Advisory | None = None
    approval: str = ""  # Why the action needs approval; empty if it needs none.
    prefixes: tuple[str, ...] = ()  # What "always" would allow; empty if it is not offered.
    diff: str = ""  # A preview of the change, if the action is an edit.
    call: str = ""  # The model's id for the tool call.


@dataclass(frozen=True)
class Answer:
    choice: Choice
    text: str = ""  # The edited command, or the reason for a "no".
    by_user: bool = True  # False if a countdown or a fixed rule answered.
    unattended: bool = False  # True if no user is present, so asking again would be pointless.


Ask = Callable[[Question], Answer]


def unattended(question: Question) -> Answer:
    """Answer when no user is present: accept every advisory and approve nothing."""
    return Answer("accept" if question.advisory else "no", by_user=False, unattended=True)
