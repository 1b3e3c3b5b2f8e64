"""The events of a session.

The model's context, the screen, resumed sessions, exports and statistics are all derived from the
sequence of events. Every event is written to the session log, except those in `UnloggedEvent`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from remind.agent.questions import Answer, Question
from remind.config.settings import Approve
from remind.core.actions import Action, Image, Outcome
from remind.memory.events import MemoryEvent, ReviewStarted
from remind.models import Reply, ToolSchema, Usage
from remind.sandbox.grants import SCOPE_LABELS, Grant, Scope, describe
from remind.sandbox.snapshots.uncopied import UncopiedChange

Mode = Approve | Literal["plan"]
TurnEnding = Literal["done", "failed", "limit", "stuck", "interrupted"]


@dataclass(frozen=True)
class SessionStarted:
    """The system prompt and tools were set. Thinking blocks are valid only with the same ones."""

    id: str
    root: str
    model: str
    system: str
    tools: tuple[ToolSchema, ...]


@dataclass(frozen=True)
class PreambleSent:
    """Background text for the model. It is sent again when it changes and after a compaction."""

    topic: Literal[
        "environment", "workspace", "instructions", "skills", "servers", "subagents", "role", "plan"
    ]
    text: str
    source: str = ""  # The file that instructions came from. Each file is tracked separately.
    on_touch: bool = False  # They were sent because a file that they cover was used.


@dataclass(frozen=True)
class Attachment:
    path: str
    text: str = ""
    image: Image | None = None


@dataclass(frozen=True)
class MessageSent:
    """The user sent a message."""

    text: str
    attachments: tuple[Attachment, ...] = ()
    expansion: str = ""  # The text of the custom command or skill that the message starts.


@dataclass(frozen=True)
class UserRan:
    """The user ran a command of their own."""

    action: Action
    outcome: Outcome


@dataclass(frozen=True)
class Recalled:
    """Notes from memory were sent to the model with the user's message."""

    text: str


@dataclass(frozen=True)
class Reminded:
    """A reminder from the memory agent was sent to the model."""

    text: str
    call: str = ""  # The id of the tool call that the reminder holds, if any.


@dataclass(frozen=True)
class ModelReplied:
    step: int
    reply: Reply


@dataclass(frozen=True)
class ReplyDiscarded:
    """A reply was paid for but cannot be used: it was cut off, refused or malformed."""

    reason: str
    usage: Usage


@dataclass(frozen=True)
class Retried:
    """A request failed and is retried in `wait` seconds. Discard the text that it streamed."""

    reason: str
    attempt: int
    wait: float


@dataclass(frozen=True)
class Answered:
    """A question about a tool call was answered, by the user or automatically."""

    call: str
    question: Question
    answer: Answer


@dataclass(frozen=True)
class ActionStarted:
    call: str  # The model's id for the call; empty for the user's own command.
    action: Action


@dataclass(frozen=True)
class ActionFinished:
    """Emitted exactly once for every tool call, whether or not it ran."""

    call: str
    action: Action
    outcome: Outcome


@dataclass(frozen=True)
class SnapshotTaken:
    """An action that may change files is about to run."""

    step: int
    snapshot: str  # Empty if none could be taken.
    path: str  # The file that an edit changes; empty if the action may change any file.
    branch: str


@dataclass(frozen=True)
class FilesChanged:
    """An action changed the working tree from one snapshot to another."""

    step: int
    before: str
    after: str
    path: str = ""  # This and `branch` are as in `SnapshotTaken`.
    branch: str = ""
    uncopied: tuple[UncopiedChange, ...] = ()
    diff: str = ""  # Shortened for display. Empty for an edit, whose outcome has the diff.
    killed: bool = False  # remind was killed during the action, so `after` is from the resume.


@dataclass(frozen=True)
class BackedUp:
    """Files were saved for `/recover`, because `cause` is about to replace them."""

    backup: str
    cause: str  # A phrase such as "the undo of step 3".
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Undone:
    step: int
    paths: tuple[str, ...]
    reason: str = ""
    merged: tuple[str, ...] = ()  # Those of `paths` that keep later edits.
    left: tuple[str, ...] = ()  # What was not reverted, each with the reason.


@dataclass(frozen=True)
class Redone:
    step: int
    paths: tuple[str, ...]
    merged: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rewound:
    """The user went back to before one of their messages. The last fields are as in `Undone`."""

    message: int  # Counts every `MessageSent` in the log, from 1.
    text: str
    conversation: bool
    files: bool
    paths: tuple[str, ...] = ()
    merged: tuple[str, ...] = ()
    left: tuple[str, ...] = ()


@dataclass(frozen=True)
class Recovered:
    """The user put back files that an undo, a redo or a rewind had replaced."""

    paths: tuple[str, ...]


@dataclass(frozen=True)
class Informed:
    """remind sent the model a notice, for example that its reply was cut off."""

    text: str


@dataclass(frozen=True)
class Compacted:
    """The model's history was replaced by a summary, the user's messages and the notes."""

    summary: str
    request: str
    notes: str
    usage: Usage
    earlier: tuple[str, ...] = ()  # The user's messages before `request`.
    ending: TurnEnding | None = None  # How the turn of `request` ended, if it has.


@dataclass(frozen=True)
class ThinkingDropped:
    """The server rejected the earlier thinking blocks, so later requests omit them."""


@dataclass(frozen=True)
class ContentOmitted:
    """The server did not accept some parts of the history, so later requests omit them."""

    parts: tuple[str, ...]  # Keys from `omission.part_key`.


@dataclass(frozen=True)
class ModelChanged:
    model: str


@dataclass(frozen=True)
class ModeChanged:
    """The user changed the mode. A resumed session restores only plan mode."""

    mode: Mode


@dataclass(frozen=True)
class PlanAccepted:
    """The user accepted the model's plan, possibly after editing it."""

    plan: str
    edited: bool


@dataclass(frozen=True)
class NetworkChanged:
    """The user turned the shell's network on or off. A resumed session does not restore it."""

    allowed: bool
    saved: bool = False  # The choice also applies to later sessions in this repository.

    def __str__(self) -> str:
        scope = "this repository" if self.saved else "this session"
        state = f"on for {scope}" if self.allowed else "limited to what you allow"
        return f"The network is {state}, from the next command."


@dataclass(frozen=True)
class GrantDecided:
    """The user allowed, denied or withdrew grants. A resumed session does not restore them."""

    grants: tuple[Grant, ...]
    decision: Scope | Literal["denied", "withdrawn"]

    def __str__(self) -> str:
        if self.decision == "denied" or self.decision == "withdrawn":
            return f"Permission {self.decision}: {describe(self.grants)}."
        return f"Allowed {SCOPE_LABELS[self.decision]}: {describe(self.grants)}."


@dataclass(frozen=True)
class Warned:
    """A warning for the user. The model does not see it."""

    text: str


@dataclass(frozen=True)
class TurnEnded:
    ending: TurnEnding
    message: str = ""
    refused: int = 0  # How many of the turn's actions, with those of sub-agents, were refused.


@dataclass(frozen=True)
class SubagentEvent:
    """An event of the sub-agent that a tool call started. Its `MessageSent` is not the user's."""

    call: str
    event: "Event"


@dataclass(frozen=True)
class TextStreamed:
    kind: Literal["text", "thinking"]
    text: str


@dataclass(frozen=True)
class OutputStreamed:
    call: str
    text: str


@dataclass(frozen=True)
class WaitBegan:
    """The loop began to wait for something. The wait ends at its next event."""

    on: Literal["model", "review", "compaction", "snapshot"]


UndoEvent = Undone | Redone | Rewound | Recovered
UnloggedEvent = TextStreamed | OutputStreamed | WaitBegan | ReviewStarted
Event = (
    SessionStarted
    | PreambleSent
    | MessageSent
    | UserRan
    | Recalled
    | Reminded
    | ModelReplied
    | ReplyDiscarded
    | Retried
    | Answered
    | ActionStarted
    | ActionFinished
    | SnapshotTaken
    | FilesChanged
    | BackedUp
    | Undone
    | Redone
    | Rewound
    | Recovered
    | Informed
    | Compacted
    | ThinkingDropped
    | ContentOmitted
    | ModelChanged
    | ModeChanged
    | PlanAccepted
    | NetworkChanged
    | GrantDecided
    | Warned
    | TurnEnded
    | SubagentEvent
    | MemoryEvent
    | UnloggedEvent
)
Emit = Callable[[Event], None]
