"""A note: one short piece of text that remind remembers, with its origin and its state."""

from dataclasses import dataclass
from typing import Literal, get_args

NoteKind = Literal["requirement", "preference", "todo", "environment", "fact", "fix", "failure"]
NoteScope = Literal["task", "repo", "user"]
NoteStatus = Literal["open", "doing", "done", "superseded"]
NoteAuthor = Literal["user", "team", "memory", "gate", "agent"]

KINDS: tuple[NoteKind, ...] = get_args(NoteKind)
# Notes of these kinds are made only from the user's words.
RULE_KINDS: tuple[NoteKind, ...] = ("requirement", "preference")
# Open notes of these kinds are recalled at every turn.
STANDING_KINDS: tuple[NoteKind, ...] = (*RULE_KINDS, "todo")
TEXT_LIMIT = 4_000


@dataclass(frozen=True)
class Note:
    id: str
    kind: NoteKind
    scope: NoteScope
    text: str
    author: NoteAuthor
    created: float
    updated: float
    session: str = ""
    step: int | None = None
    status: NoteStatus = "open"
    pinned: bool = False
    muted: bool = False
    stale: bool = False  # A file in `rests_on` has changed since the note was written.
    unverified: bool = False  # No message from the user and no tool output supports the note.
    rests_on: tuple[str, ...] = ()  # The files that the note depends on.
    on_command: str = ""  # A trigger: show the note before a command with these words.
    on_path: str = ""  # A trigger: show the note before an edit of a file that matches this glob.
    fix: str = ""  # The command that worked after this failure.
    warned: int = 0  # How many advisories the note has given.
    heeded: int = 0  # How many of those advisories were followed.
    wrong: int = 0  # How many of those advisories proved wrong.
    quote: str = ""  # The user's words from which a requirement or a preference was taken.
    topic: str = ""  # The lookup key of a note that code keeps up to date.
    touched: int = 0  # The store's revision when the user last changed the note, or 0.
    on_finish: bool = False  # A trigger: show the note when a turn that changed files ends.
    unless_changed: str = ""  # A condition: be silent once a file that matches this glob changed.
    unless_ran: str = ""  # A condition: be silent if this command passed since the last change.
    auto_accept: bool = False  # Its advisories are accepted without asking the user.

    @property
    def is_open(self) -> bool:
        return self.status in ("open", "doing")

    @property
    def has_trigger(self) -> bool:
        return bool(self.on_command or self.on_path or self.on_finish)

    @property
    def has_condition(self) -> bool:
        return bool(self.unless_changed or self.unless_ran)

    def is_left_over_in(self, session: str) -> bool:
        """Return whether this is a to-do that another session left unfinished."""
        return self.kind == "todo" and self.session not in ("", session)

    @property
    def is_user_owned(self) -> bool:
        """Whether a person wrote, pinned or changed the note. The memory agent may not edit it."""
        return self.author in ("user", "team") or self.pinned or self.touched > 0
