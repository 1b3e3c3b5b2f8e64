"""The user's messages from every session in a repository, kept to find repeated instructions."""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from remind.core.text import clip
from remind.memory.database import Database
from remind.memory.notes import sanitize

MAX_MESSAGE_CHARS = 1_000  # The middle of a longer message is usually pasted text.
MAX_SCANNED_CHARS = 20_000  # Bounds the cost of redaction.
MAX_MESSAGES = 20_000  # Older messages are neither read nor searched.
MAX_BAD_REPLIES = 2
# Agents wrap what they add to a message in tags such as <system-reminder> or <ide_selection>.
GENERATED_BLOCK = r"(?ms)(?:^[ \t]*|(?<=>))<([a-z]+(?:[-_][a-z]+)+)(?: [^<>]*)?>.*?(?:</\1>|\Z)"
GENERATED_MESSAGE = (
    r"\[Request interrupted|Caveat: The messages below|This session is being continued from"
    r"|Base directory for this skill|\w+ hook feedback:|# AGENTS\.md instructions"
)


class UserMessage(NamedTuple):
    id: int
    session: str
    text: str


class Messages:
    """The `messages` table. A session's repeats of one text are stored once."""

    def __init__(self, db: Database) -> None:
        self.db = db

    def add(
        self, session: str, text: str, *, at: float | None = None, record: str | None = None
    ) -> None:
        """Store the user's own words in `text`, unless they or that `record` are already stored."""
        if not (words := own_words(text)):
            return
        with self.db.transaction():
            self.db.run(
                "INSERT OR IGNORE INTO messages (at, session, text, record) VALUES (?, ?, ?, ?)",
                *(at or time.time(), session, words, record),
            )
            if record:  # A hook may have stored the message, without its record.
                self.db.run(
                    "UPDATE OR IGNORE messages SET record = ? "
                    "WHERE session = ? AND text = ? AND record IS NULL",
                    *(record, session, words),
                )

    def has(self, session: str, text: str) -> bool:
        sql = "SELECT 1 FROM messages WHERE session = ? AND text = ?"
        return bool(self.db.rows(sql, session, own_words(text)))

    def recent(self) -> list[UserMessage]:
        """Return the messages in which quotes are searched for, newest first."""
        return self._select("1", MAX_MESSAGES)

    def unread(self, *, deferred: bool = True, limit: int = MAX_MESSAGES) -> list[UserMessage]:
        """Return the messages that the memory model has not read, newest first."""
        condition = "status != 'read'" + ("" if deferred else " AND status != 'deferred'")
        return self._select(condition, limit)

    def has_several_sessions(self) -> bool:
        sql = "SELECT (SELECT min(session) FROM messages) < (SELECT max(session) FROM messages)"
        return bool(self.db.rows(sql)[0][0])

    def mark_read(self, messages: Sequence[UserMessage]) -> None:
        self._update("status = 'read'", messages)

    def defer(self, messages: Sequence[UserMessage]) -> None:
        """Keep these messages out of background requests."""
        self._update("status = 'deferred'", messages)

    def count_bad_reply(self, messages: Sequence[UserMessage]) -> None:
        """Record an unusable reply. Messages that keep getting one are not sent again."""
        status = f"iif(bad_replies + 1 >= {MAX_BAD_REPLIES}, 'read', status)"
        self._update(f"bad_replies = bad_replies + 1, status = {status}", messages)

    def _select(self, condition: str, limit: int) -> list[UserMessage]:
        sql = f"SELECT id, session, text FROM messages WHERE {condition} ORDER BY at DESC, id DESC"
        return [UserMessage(*row) for row in self.db.rows(f"{sql} LIMIT ?", limit)]

    def _update(self, changes: str, messages: Sequence[UserMessage]) -> None:
        ids = str([message.id for message in messages])
        sql = f"UPDATE messages SET {changes} WHERE id IN (SELECT value FROM json_each(?))"
        self.db.run(sql, ids)


def own_words(message: str) -> str:
    """Return a message, redacted and shortened, without the text that an agent generated."""
    text = clip(re.sub(GENERATED_BLOCK, "", message).strip(), MAX_SCANNED_CHARS)
    if re.match(GENERATED_MESSAGE, text):
        return ""
    return clip(sanitize(text), MAX_MESSAGE_CHARS)
