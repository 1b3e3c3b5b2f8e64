"""A suggestion: a rule that the user has not accepted yet, with the evidence for it."""

from dataclasses import asdict, dataclass
from typing import Literal

from remind.core.text import plural
from remind.memory import moments
from remind.memory.note import Note

SuggestionStatus = Literal["open", "accepted", "dismissed"]
# For each quote of the user, the sessions in which it occurs.
Evidence = dict[str, list[str]]


@dataclass(frozen=True)
class Rule:
    """The fields that an accepted suggestion gives to its note. `Note` explains them."""

    text: str
    on_command: str = ""
    on_path: str = ""
    on_finish: bool = False
    unless_changed: str = ""
    unless_ran: str = ""

    @property
    def moment(self) -> str:
        """When the rule would be shown, in words."""
        note = Note("", "preference", "repo", author="user", created=0, updated=0, **asdict(self))
        return moments.describe(note)


@dataclass(frozen=True)
class Suggestion:
    id: str
    rule: Rule
    evidence: Evidence
    source: str  # The other agent whose memory file the rule came from, or "".
    status: SuggestionStatus

    @property
    def quotes(self) -> list[str]:
        """The user's words, those that occur in the most sessions first."""
        return sorted(self.evidence, key=lambda quote: -len(self.evidence[quote]))

    @property
    def sessions(self) -> int:
        """The number of sessions in which the user asked for the rule."""
        return len({session for found in self.evidence.values() for session in found})

    @property
    def reason(self) -> str:
        """Why the rule is suggested, for the user."""
        if self.source and self.sessions < 2:
            return f"From {self.source}'s memory"
        return f"You asked for this in {plural(self.sessions, 'session')}"
