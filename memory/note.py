"""A note: one remembered line."""

from dataclasses import dataclass
from typing import Literal, get_args

Kind = Literal["requirement", "preference", "todo", "environment", "fact", "fix", "failure"]
Scope = Literal["task", "repo"]
Status = Literal["open", "done", "superseded"]
Author = Literal["user", "team", "memory", "gate"]
NoteKind = Kind
NoteScope = Scope
NoteStatus = Status
NoteAuthor = Author

KINDS: tuple[Kind, ...] = get_args(Kind)
RULES: tuple[Kind, ...] = ("requirement", "preference")  # Only the user's words become these.
RULE_KINDS = RULES
TEXT_LIMIT = 4_000


@dataclass(frozen=True)
class Note:
    id: str
    kind: Kind
    scope: Scope
    text: str
    author: Author
    created: float
    updated: float
    session: str = ""
    step: int | None = None
    status: Status = "open"
    pinned: bool = False
    muted: bool = False
    stale: bool = False  # A file that it rests on has changed.
    unverified: bool = False  # Nothing that the user or a tool said bears it out.
    rests_on: tuple[str, ...] = ()
    on_command: str = ""
    on_path: str = ""
    fix: str = ""  # The command that worked after this failure.
    warned: int = 0
    heeded: int = 0
    wrong: int = 0
    quote: str = ""  # The user's own words behind a requirement or a preference.
    topic: str = ""  # How code finds a note that it keeps up to date.
    touched: int = 0  # The store's revision when the user last changed it.

    @property
    def is_users(self) -> bool:
        """Whether a person stands behind it, so that the memory agent must leave it alone."""
        return self.author in ("user", "team") or self.pinned or self.touched > 0

    @property
    def is_user_owned(self) -> bool:
        return self.is_users
