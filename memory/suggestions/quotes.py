"""Verify the memory model's quotes against the stored messages, and find their sessions."""

import re
from collections.abc import Iterable, Sequence

from remind.memory.suggestions.messages import UserMessage
from remind.memory.suggestions.suggestion import Evidence
from remind.memory.words import WORD_PATTERN, words

NEGATION_AT_END = r" (?:no|not|never|without|dont|don t)(?: ever| need to)?$"


class QuoteIndex:
    """Finds quotes in messages as whole words, whatever their case, spacing and punctuation."""

    def __init__(self, messages: Iterable[UserMessage]) -> None:
        self._messages = [(message.session, _normalize(message.text)) for message in messages]

    def evidence(self, quotes: Iterable[str]) -> Evidence:
        """Return the quotes that the user really wrote, each with its sessions."""
        return {quote: sessions for quote in quotes if (sessions := self._sessions(quote))}

    def _sessions(self, quote: str) -> list[str]:
        wanted = _normalize(quote)
        if not words(quote):
            return []
        if len(wanted.split()) == 1:  # One word is an instruction only as a whole message.
            return sorted({session for session, text in self._messages if text == wanted})
        found = [(session, text) for session, text in self._messages if wanted in text]
        # "Do not push it" is no evidence for "push it", unless the user only ever wrote it so.
        affirmed = {
            session
            for session, text in found
            if not re.search(NEGATION_AT_END, text.partition(wanted)[0])
        }
        return sorted(affirmed or {session for session, _ in found})


def mostly_repeats(quotes: Iterable[str], earlier: Sequence[str]) -> bool:
    """Return whether over half of `quotes` contain, or are part of, one of the `earlier` quotes."""
    known = [_normalize(quote) for quote in earlier]
    repeats = [any(new in old or old in new for old in known) for new in map(_normalize, quotes)]
    return 2 * sum(repeats) > len(repeats)


def _normalize(text: str) -> str:
    """Return the words of `text` in lower case, with one space before and after each."""
    return f" {' '.join(re.findall(WORD_PATTERN, text.casefold()))} "
