"""What a host agent reports to a hook and what the hook replies, in terms that fit them all.

These are named tuples because every hook pays for defining them, and dataclasses cost more.
"""

from pathlib import Path
from typing import NamedTuple

from remind.core.actions import Action, Outcome


class SessionOpened(NamedTuple):
    """The model has a new context: a session began or resumed, or its context was compacted."""

    after_compaction: bool = False


class PromptSubmitted(NamedTuple):
    """The user sent a message. Text that the host agent generated must not be reported this way."""

    text: str
    accepts_context: bool = True  # Whether an `AddContext` reply would reach the agent.


class ContextCompacted(NamedTuple):
    """The model's context is losing messages, and the host agent accepts no reply to this."""


class CallProposed(NamedTuple):
    """A tool call is about to run. A call that makes several changes has an action for each."""

    actions: list[Action]
    can_ask_user: bool = False  # Whether the host agent would honour an `AskUser` reply.
    from_subagent: bool = False


class CallFinished(NamedTuple):
    """A tool call has ended."""

    actions: list[Action]
    outcome: Outcome
    # Whether an `AddContext` reply would reach the main agent. If not, the text is kept for later.
    accepts_context: bool = True


class OutcomesReported(NamedTuple):
    """The host agent reported outcomes outside its usual event for a finished call."""

    outcomes: list[tuple[Action, Outcome]]
    late: bool = False  # The actions ended some time ago, so files may have changed since.


class FinishProposed(NamedTuple):
    """The agent is about to end its turn."""

    final_message: str
    already_continued: bool = False  # A hook has already continued this turn.


HookEvent = (
    SessionOpened
    | PromptSubmitted
    | ContextCompacted
    | CallProposed
    | CallFinished
    | OutcomesReported
    | FinishProposed
)


class HookInput(NamedTuple):
    """An event, with the session and the place in which it happened."""

    event: HookEvent
    session_id: str  # The host agent's own id.
    root: Path  # The repository.
    cwd: str  # The agent's current directory, with symlinks resolved.


class AddContext(NamedTuple):
    """Add `text` to the model's next request, and show `user_notice`, if any, to the user."""

    text: str
    user_notice: str = ""


class Deny(NamedTuple):
    """Do not run the proposed call, and give the model `reason` as its result."""

    reason: str


class AskUser(NamedTuple):
    """Run the proposed call only if the user confirms it after reading `question`."""

    question: str


class ContinueTurn(NamedTuple):
    """Do not end the turn, and send the model `reason`."""

    reason: str


HookReply = AddContext | Deny | AskUser | ContinueTurn
