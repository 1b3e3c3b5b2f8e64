"""Have the memory model read the user's new messages, and store the rules that it finds."""

from collections.abc import Callable, Sequence

from remind.memory.notes import Notes
from remind.memory.suggestions import answer, request
from remind.memory.suggestions.messages import Messages, UserMessage
from remind.memory.suggestions.quotes import QuoteIndex
from remind.memory.suggestions.store import Suggestions
from remind.models import Reply, Request, Usage


class RuleFinder:
    """Sends each message once. Earlier batches are represented by the rules found in them.

    `context_tokens` is the context size of the model that reads the messages.
    """

    def __init__(self, notes: Notes, context_tokens: int) -> None:
        self.usage = Usage()  # The total of all replies so far, also of unusable ones.
        self._messages = Messages(notes.db)
        self._suggestions = Suggestions(notes)
        self._max_size = request.max_input_size(context_tokens)

    def batches(self, *, deferred: bool = True) -> list[list[UserMessage]]:
        """Return the unread messages, newest first, in groups of one request each."""
        return [*request.batches(self._messages.unread(deferred=deferred), self._max_size)]

    def estimate(self, batch: Sequence[UserMessage]) -> Usage:
        """Return the tokens that reading a batch is expected to take."""
        return request.estimate_usage(batch, self._max_size)

    def read(self, batch: Sequence[UserMessage], send: Callable[[Request], Reply]) -> None:
        """Make one request with `send`. After an error, the batch is still unread."""
        stored, rules = self._suggestions.stored(), self._suggestions.existing_rules()
        reply = send(request.build(batch, stored, rules, self._max_size))
        self.usage += reply.usage if reply.usage.tokens else self.estimate(batch)
        try:
            reported = answer.parse(reply)
        except answer.UnusableReply:
            self._messages.count_bad_reply(batch)
            raise
        index = QuoteIndex(self._messages.recent() if reported else ())
        verified = [
            (id, rule, evidence)
            for id, rule, quotes in reported
            if (evidence := index.evidence(quotes))
        ]
        with self._messages.db.transaction():
            self._suggestions.add_evidence(verified)
            self._messages.mark_read(batch)
