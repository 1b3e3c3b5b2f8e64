"""What a new note may rest on. The agent's claims, recall and reminders are no part of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from remind.memory.activity import ActivityEntry
from remind.memory.words import is_literal, share, stems, words


@dataclass
class Evidence:
    messages: Sequence[str]  # The user's, in order.
    tools: str  # Actions that ran, and their output.
    spoke_at: float = 0.0  # When the last message came.

    @classmethod
    def of(cls, messages: Sequence[ActivityEntry], entries: Sequence[ActivityEntry]) -> "Evidence":
        tools = "\n".join(f"{entry.text}\n{entry.detail}" for entry in entries if entry.ran)
        return cls([m.text for m in messages], tools, messages[-1].at if messages else 0.0)

    def bears_out(self, text: str) -> bool:
        """Every number, path and name in `text` was seen, and a fair part of its other words."""
        wanted = stems(text)
        literals = {word for word in wanted if is_literal(word)}
        found = {word for word in wanted if word in self._user or word in self._tools}
        return literals <= found and len(found) >= len(wanted) / 3

    def user_said(self, quote: str) -> bool:
        return bool(words(quote)) and _plain(quote).strip(" .,;:!'\"") in self._user

    def borrowed(self, text: str) -> bool:
        """Whether `text` owes more to some output than to the user."""
        wanted = stems(text)
        theirs = {word for word in wanted if word in self._user}
        return sum(word in self._tools for word in wanted - theirs) > len(theirs)

    def restated(self, text: str, since: float) -> bool:
        """Whether the user has asked for it again after that moment."""
        return self.spoke_at > since and share(text, self.messages[-1]) >= 0.7

    @cached_property
    def _user(self) -> str:
        return "\n".join(map(_plain, self.messages))

    @cached_property
    def _tools(self) -> str:
        return self.tools.casefold()


def _plain(text: str) -> str:
    """Models straighten quotation marks, drop backticks and join lines when they copy."""
    return " ".join(text.casefold().translate(str.maketrans("‘’“”‹", "''\"\"<", "`*")).split())
