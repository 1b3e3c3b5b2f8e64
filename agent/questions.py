"""Questions for the user, and their answers. A front end answers both kinds through `Ask`.

A `Question` precedes an action, and covers an advisory, an approval or both. Anything else is an
`OptionQuestion`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from remind.core.actions import Action
from remind.memory.advice import Advisory

Choice = Literal[
    # Answers to an advisory. A choice that runs the action also approves it, once.
    "accept",  # Do not run the action.
    "always_accept",  # Do not run it, and accept this note's later advisories without asking.
    "override",  # Run it anyway.
    "edit",  # Run the command in `Answer.text` instead.
    "fix",  # Run the advisory's known fix instead.
    "forget",  # Run it, and delete the recorded failure.
    # Answers to an approval.
    "once",
    "always",  # Run it, and allow `Question.prefixes` from now on.
    "no",
    # The answer to an `OptionQuestion`. If nobody answers it, the choice is "no".
    "option",  # The option in `Answer.key`.
]


@dataclass(frozen=True)
class Question:
    action: Action
    advisory: Advisory | None = None
    approval: str = ""  # Why the action needs approval; empty if it needs none.
    prefixes: tuple[str, ...] = ()  # What "always" would allow; empty if it is not offered.
    diff: str = ""  # A preview of the change, if the action is an edit.
    call: str = ""  # The model's id for the tool call.
    subagent: str = ""  # The title of the sub-agent that proposed the action, if one did.


@dataclass(frozen=True)
class TextInput:
    """Text that the user types, or edits, after choosing an option."""

    placeholder: str = ""
    initial: str = ""
    required: bool = True


@dataclass(frozen=True)
class Option:
    key: str  # One lowercase letter or digit.
    label: str
    effect: str = ""  # What choosing it does, if the label does not say.
    text_input: TextInput | None = None


@dataclass(frozen=True)
class OptionQuestion:
    """A question that only a person can answer: it has no default and no countdown."""

    title: str
    detail: str
    options: tuple[Option, ...]
    markdown: bool = False  # Whether `detail` is Markdown rather than plain text.
    diff: str = ""  # Shown below the detail.


@dataclass(frozen=True)
class Answer:
    choice: Choice
    text: str = ""  # The edited command, the reason for a "no", or an option's text input.
    by_user: bool = True  # False if a countdown or a fixed rule answered.
    unattended: bool = False  # True if no user is present, so asking again would be pointless.
    key: str = ""  # The key of the chosen `Option`; empty if none was chosen.


AnyQuestion = Question | OptionQuestion
Ask = Callable[[AnyQuestion], Answer]  # Blocks until the answer. Any thread may call it.


def unattended(question: AnyQuestion) -> Answer:
    """Answer when no user is present: accept every advisory, and approve or choose nothing."""
    has_advisory = isinstance(question, Question) and question.advisory
    return Answer("accept" if has_advisory else "no", by_user=False, unattended=True)
