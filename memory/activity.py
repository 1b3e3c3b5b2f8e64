"""The activity log: a redacted, truncated record of sessions for the memory agent and `watch`."""

from __future__ import annotations

import json
import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Literal, NamedTuple

from remind.core.actions import Action, Ending, Outcome
from remind.core.redact import redact
from remind.core.text import clip, printable
from remind.memory.database import Database

if TYPE_CHECKING:  # Slow to import, and hooks import this module before every action.
    from remind.memory.events import ReminderStatus, Reviewed

EntryKind = Literal[
    "user", "said", "action", "advisory", "reminder", "review", "budget", "fault", "finish"
]

MESSAGE_KEPT = 50_000  # Characters.
TEXT_KEPT = 1_500
DETAIL_KEPT = 3_000
ENTRIES_KEPT = 5_000  # In the whole store, not counting the user's messages.
SESSIONS_KEPT = 500
# For estimates: a typical agent's system prompt, and its largest context.
PROMPT_TOKENS = 10_000
CONTEXT_TOKENS = 150_000

# Conditions on a row of `entries`. The unary `+` makes SQLite scan by id, not by the kind's index.
_IS_PART_OF_STEP = "+kind IN ('said', 'action', 'advisory', 'reminder', 'finish')"
_IS_MESSAGE = "(kind = 'finish' OR (kind = 'user' AND text != ''))"
_IS_FAILURE = "(exit_code != 0 OR ending IN ('timeout', 'input', 'blocked', 'refused'))"


class ActivityEntry(NamedTuple):
    id: int
    at: float
    session: str
    step: int
    kind: EntryKind
    text: str  # For a `budget` entry, the new budget state.
    exit_code: int | None = None
    ending: Ending | Literal[""] = ""
    detail: str = ""  # An action's output, the action that an advisory held, a review as JSON.
    note: str = ""  # The note that gave an advisory.

    @property
    def ran(self) -> bool:
        return self.ending != "" and Outcome(ending=self.ending).ran


class SessionRow(NamedTuple):
    """A row of the `sessions` table, which explains each field."""

    id: str
    updated: float = 0
    step: int = 0
    cwd: str = ""
    told: int = 0
    continued: int = 0
    reviewed: int = 0
    lease_pid: int = 0
    lease_at: float = 0
    faults: int = 0
    rest_until: float = 0
    context: int = 0
    agent_tokens: int = 0
    agent_cost: float | None = 0
    memory_tokens: int = 0
    memory_cost: float | None = 0
    budget: str = "full"


class ActivityLog:
    """One session's entries and state. Both are in the store, so any process can continue."""

    def __init__(self, db: Database, session: str) -> None:
        self.db = db
        self.session = session

    def state(self) -> SessionRow:
        rows = self.db.rows("SELECT * FROM sessions WHERE id = ?", self.session)
        return SessionRow(*rows[0]) if rows else SessionRow(self.session)

    def ensure_session(self) -> None:
        """Create the session's row, to which other tables refer."""
        sql = "INSERT OR IGNORE INTO sessions (id, told) SELECT ?, number FROM revision"
        self.db.run(sql, self.session)

    def set(self, **values: object) -> None:
        """Set columns of the session's row."""
        self._change("{0} = ?", values)

    def increase(self, **amounts: float | None) -> None:
        """Add to columns of the session's row. Adding `None` makes the total unknown."""
        self._change("{0} = {0} + ?", dict(amounts))

    def add(
        self,
        kind: EntryKind,
        text: str,
        detail: str = "",
        *,
        step: int | None = None,
        exit_code: int | None = None,
        ending: str = "",
        note: str = "",
    ) -> int:
        """Append an entry, by default to the current step, and return its id."""
        if kind != "review":  # A review consists of entries and notes that are already sanitized.
            text = _sanitize(text, MESSAGE_KEPT if kind == "user" else TEXT_KEPT)
            detail = _sanitize(detail, DETAIL_KEPT)
        with self.db.transaction():
            self.increase(context=0 if kind == "review" else (len(text) + len(detail)) // 3)
            id = self.db.run(
                "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(time.time(), self.session, self.state().step if step is None else step),
                *(kind, text, exit_code, ending, detail, note),
            )
            if id % 100 == 0:
                self._prune(id)
            return id

    def add_action(self, action: Action, outcome: Outcome, *, actor: str = "") -> None:
        """Append an action. `actor` says who ran it, unless the session's own agent did.

        For an edit, store the diff, which says more than the output.
        """
        edited = action.is_edit and outcome.ok
        detail = (outcome.diff or _changed_lines(action)) if edited else outcome.output
        text = f"(by {actor}) {action}" if actor else str(action)
        self.add("action", text, detail, exit_code=outcome.exit_code, ending=outcome.ending)

    def add_review(self, review: Reviewed) -> int:
        return self.add("review", text="", detail=json.dumps(asdict(review)), step=review.step)

    def begin_step(self, number: int, tokens: int = 0, cost: float | None = None) -> None:
        """Start a step. Without `tokens`, its usage is estimated from the conversation's size."""
        estimate = min(PROMPT_TOKENS + self.state().context, CONTEXT_TOKENS)
        self.set(step=number)
        self.increase(agent_tokens=tokens or estimate, agent_cost=cost if tokens else None)

    def begin_next_step(self) -> int:
        """Start the step after the current one, and return its number."""
        with self.db.transaction():
            number = self.state().step + 1
            self.begin_step(number)
            return number

    def user_messages(self) -> list[ActivityEntry]:
        return self._select("kind = 'user' AND text != '' ORDER BY id")

    def review_entries(self) -> list[ActivityEntry]:
        return self._select("kind = 'review' ORDER BY id")

    def user_message_after(self, entry_id: int) -> ActivityEntry | None:
        """Return the user's first message after this entry, even an empty message."""
        found = self._select("kind = 'user' AND id > ? ORDER BY id LIMIT 1", entry_id)
        return next(iter(found), None)

    def advisories_since(self, step: int) -> list[ActivityEntry]:
        """Return the advisories of this step and of later steps."""
        return self._select("kind = 'advisory' AND step >= ?", step)

    def reviewable_after(self, entry_id: int, limit: int) -> list[ActivityEntry]:
        """Return the user's messages and the steps' entries after this entry, oldest first."""
        condition = f"id > ? AND ({_IS_PART_OF_STEP} OR +kind = 'user') ORDER BY id LIMIT ?"
        return self._select(condition, entry_id, limit)

    def step_entries_up_to(self, entry_id: int, limit: int) -> list[ActivityEntry]:
        """Return the steps' last entries up to and including this entry, oldest first."""
        condition = f"id <= ? AND {_IS_PART_OF_STEP} ORDER BY id DESC LIMIT ?"
        return self._select(condition, entry_id, limit)[::-1]

    def has_message_or_action_after(self, entry_id: int, *, failed_only: bool = False) -> bool:
        """Return whether a user's message, a final message or an action follows this entry.

        With `failed_only`, only actions that failed count. Messages always count.
        """
        is_action = _IS_FAILURE if failed_only else "kind = 'action'"
        return bool(self._select(f"id > ? AND ({_IS_MESSAGE} OR {is_action}) LIMIT 1", entry_id))

    def release_lease(self, taken_at: float) -> None:
        """Release the review lease that was taken at this time, unless it has been replaced."""
        sql = "UPDATE sessions SET lease_pid = 0 WHERE id = ? AND lease_at = ?"
        self.db.run(sql, self.session, taken_at)

    def _select(self, condition: str, *params: object) -> list[ActivityEntry]:
        sql = f"SELECT * FROM entries WHERE session = ? AND {condition}"
        return [ActivityEntry(*row) for row in self.db.rows(sql, self.session, *params)]

    def _change(self, template: str, values: dict[str, object]) -> None:
        changes = ", ".join(template.format(name) for name in values)
        with self.db.transaction():
            self.ensure_session()
            sql = f"UPDATE sessions SET updated = ?, {changes} WHERE id = ?"
            self.db.run(sql, time.time(), *values.values(), self.session)

    def _prune(self, newest: int) -> None:
        oldest = newest - ENTRIES_KEPT
        self.db.run("DELETE FROM entries WHERE id <= ? AND kind != 'user'", oldest)
        self.db.run("DELETE FROM reminders WHERE review <= ?", oldest)
        old = "SELECT id FROM sessions ORDER BY updated DESC LIMIT -1 OFFSET ?"
        for (session,) in self.db.rows(old, SESSIONS_KEPT):
            self.db.run("DELETE FROM entries WHERE session = ?", session)
            self.db.run("DELETE FROM notes WHERE scope = 'task' AND session = ?", session)
            self.db.run("DELETE FROM sessions WHERE id = ?", session)


def feed(db: Database, after: int) -> list[ActivityEntry]:
    """Return the latest entries of all sessions with ids above `after`, oldest first."""
    rows = db.rows(
        "SELECT * FROM entries WHERE id > ? AND kind NOT IN ('said', 'finish') "
        "ORDER BY id DESC LIMIT 500",
        after,
    )
    return [ActivityEntry(*row) for row in reversed(rows)]


def reviews(db: Database, session: str) -> tuple[list[Reviewed], dict[int, ReminderStatus]]:
    """Return a session's reviews, oldest first, and their reminders' statuses by review id."""
    found = [parse_review(entry) for entry in ActivityLog(db, session).review_entries()]
    statuses = db.rows(
        "SELECT review, fate FROM reminders WHERE session = ? AND fate != ''", session
    )
    return found, {row["review"]: row["fate"] for row in statuses}


def parse_review(entry: ActivityEntry) -> Reviewed:
    """Return the event that a `review` entry stores."""
    from remind.memory.events import Reviewed
    from remind.models import Usage

    fields = json.loads(entry.detail)
    return Reviewed(**{**fields, "review": entry.id, "usage": Usage(**fields["usage"])})


def session_ids(db: Database) -> list[str]:
    """Return the id of every session in the store."""
    return [row["id"] for row in db.rows("SELECT id FROM sessions")]


def latest_session(db: Database) -> str:
    """Return the id of the most recently active session, or "" if there is none."""
    rows = db.rows("SELECT id FROM sessions ORDER BY updated DESC LIMIT 1")
    return str(rows[0][0]) if rows else ""


def _changed_lines(edit: Action) -> str:
    old = str(edit.input.get("old", "")).splitlines()
    new = str(edit.input.get("new", edit.input.get("content", ""))).splitlines()
    kept = set(old) & set(new)
    sides = (("-", old), ("+", new))
    return "\n".join(sign + line for sign, lines in sides for line in lines if line not in kept)


def _sanitize(text: str, limit: int) -> str:
    """Redact `text` and clip it to `limit` characters.

    The first clip limits the cost of redaction. A secret that the first clip splits, and that
    redaction therefore misses, lies in the part that the second clip removes.
    """
    return clip(redact(printable(clip(text, 2 * limit))), limit)
