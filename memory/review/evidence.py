"""Check the memory agent's claims against the user's messages and the output of tools.

The acting agent's own statements, recalled notes and reminders are not evidence. Otherwise a
wrong note could confirm itself by being repeated.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from remind.memory.activity import ActivityEntry
from remind.memory.words import is_literal, stems, word_overlap, words

MIN_RESTATED_OVERLAP = 0.7  # The fraction of a note's words that a message must repeat.
# Models straighten quotation marks and drop Markdown when they quote. `‹` is an escaped `<`.
QUOTE_NORMALIZATION = str.maketrans("‘’“”‹", "''\"\"<", "`*")


@dataclass
class Evidence:
    """The text that one review may use to justify a note."""

    user_messages: Sequence[str]  # Oldest first.
    tool_text: str  # The actions that ran, and their output.
    last_message_at: float = 0.0  # Unix time.

    @classmethod
    def from_activity(
        cls, messages: Sequence[ActivityEntry], entries: Sequence[ActivityEntry]
    ) -> Self:
        return cls(
            user_messages=[message.text for message in messages],
            tool_text="\n".join(f"{entry.text}\n{entry.detail}" for entry in entries if entry.ran),
            last_message_at=messages[-1].at if messages else 0.0,
        )

    def supports(self, text: str) -> bool:
        """Return whether all numbers, paths and identifiers, and a third of all words, appear."""
        claimed = stems(text)
        literals = {word for word in claimed if is_literal(word)}
        found = {
            word
            for word in claimed
            if word in self._user_text or word in self._casefolded_tool_text
        }
        return literals <= found and len(found) >= len(claimed) / 3

    def user_said(self, quote: str) -> bool:
        """Return whether `quote` has a significant word and appears in a message of the user's."""
        if not words(quote):
            return False
        return _normalize_quote(quote).strip(" .,;:!'\"") in self._user_text

    def comes_from_tools(self, text: str) -> bool:
        """Return whether more words of `text` come from tools alone than from the user."""
        claimed = stems(text)
        from_user = {word for word in claimed if word in self._user_text}
        from_tools = {word for word in claimed - from_user if word in self._casefolded_tool_text}
        return len(from_tools) > len(from_user)

    def user_restated(self, text: str, since: float) -> bool:
        """Return whether the user's last message repeats `text` and is later than `since`."""
        if self.last_message_at <= since:
            return False
        return word_overlap(text, self.user_messages[-1]) >= MIN_RESTATED_OVERLAP

    @cached_property
    def _user_text(self) -> str:
        return "\n".join(map(_normalize_quote, self.user_messages))

    @cached_property
    def _casefolded_tool_text(self) -> str:
        return self.tool_text.casefold()


def _normalize_quote(text: str) -> str:
    return " ".join(text.casefold().translate(QUOTE_NORMALIZATION).split())
