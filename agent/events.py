"""Everything that happens in a session.

The log of these is the truth: the model's context, the screen, resume, exports and figures are
all folds over it. Only the `Live` ones are not written down.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from remind.agent.questions import Answer, Question
from remind.config.settings import Approve
from remind.core.actions import Action, Image, Outcome
from remind.memory.events import MemoryEvent, ReviewStarted
from remind.models import Reply, ToolSchema, Usage

TurnEnding = Literal["done", "failed", "limit", "stuck", "interrupted"]


@dataclass(frozen=True)
class SessionStarted:
    """The prompt and tools are kept because thinking blocks are bound to them."""

    id: str
    root: str
    model: str
    system: str
    tools: tuple[ToolSchema, ...]


@dataclass(frozen=True)
class Briefed:
    """Standing facts for the model, told again when they change and after a compaction."""

    topic: Literal["environment", "instructions"]
    text: str


@dataclass(frozen=True)
class Attachment:
    path: str
    text: str = ""
    image: Image | None = None


@dataclass(frozen=True)
class MessageSent:
    text: str
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class UserRan:
    """The user ran a command of their own."""

    action: Action
    outcome: Outcome


@dataclass(frozen=True)
class Recalled:
    text: str


@dataclass(frozen=True)
class Reminded:
    text: str
    call: str = ""  # The call that it holds back, and whose result it is.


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
    """The attempt failed, and what it streamed is void. The next begins in `wait` seconds."""

    reason: str
    attempt: int
    wait: float


@dataclass(frozen=True)
class Answered:
    call: str
    question: Question
    answer: Answer


@dataclass(frozen=True)
class ActionStarted:
    call: str  # The model's id for the call; empty for the user's own command.
    action: Action


@dataclass(frozen=True)
class ActionFinished:
    """Every call gets exactly one, whether or not it was started."""

    call: str
    action: Action
    outcome: Outcome


@dataclass(frozen=True)
class FilesChanged:
    """A step changed the working tree from one snapshot to another."""

    step: int
    before: str
    after: str


@dataclass(frozen=True)
class Undone:
    step: int
    paths: tuple[str, ...]
    reason: str = ""


@dataclass(frozen=True)
class Redone:
    step: int
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Informed:
    """remind itself told the model something, such as that its reply was cut off."""

    text: str


@dataclass(frozen=True)
class Compacted:
    """From here on, the model sees this in place of all that came before."""

    summary: str
    request: str
    notes: str
    usage: Usage


@dataclass(frozen=True)
class ThinkingDropped:
    """The server refused the thinking blocks so far, which are left out from here on."""


@dataclass(frozen=True)
class ModelChanged:
    model: str


@dataclass(frozen=True)
class ModeChanged:
    """The user changed the approval mode. A resumed session does not restore it."""

    mode: Approve


@dataclass(frozen=True)
class NetworkChanged:
    """The user turned the shell's network on or off. A resumed session does not restore it."""

    allowed: bool
    saved: bool = False  # The choice also applies to later sessions in this repository.

    def __str__(self) -> str:
        scope = "this repository" if self.saved else "this session"
        state = f"on for {scope}" if self.allowed else "off"
        return f"The network is {state}, from the next command."


@dataclass(frozen=True)
class Warned:
    """Something that the user should know, and the model need not."""

    text: str


@dataclass(frozen=True)
class TurnEnded:
    ending: TurnEnding
    message: str = ""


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
    """What the loop is waiting for, until its next event."""

    on: Literal["model", "review", "compaction", "snapshot"]


Live = TextStreamed | OutputStreamed | WaitBegan | ReviewStarted
Event = (
    SessionStarted
    | Briefed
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
    | FilesChanged
    | Undone
    | Redone
    | Informed
    | Compacted
    | ThinkingDropped
    | ModelChanged
    | ModeChanged
    | NetworkChanged
    | Warned
    | TurnEnded
    | MemoryEvent
    | Live
)
Emit = Callable[[Event], None]
