"""The gate: checks each proposed action against what went wrong before, and learns from each."""

import gc
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from remind.core.actions import Action, Outcome
from remind.core.errors import RemindError
from remind.core.text import one_line
from remind.memory.advice import Advice, Advisory
from remind.memory.database import Database
from remind.memory.gate import wording
from remind.memory.gate.advisories import ALWAYS, IGNORED_LIMIT, Advisories, is_binding
from remind.memory.gate.causes import CAUSES
from remind.memory.gate.failures import Failure, Failures
from remind.memory.gate.mistakes import Mistakes
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.gate.shell_tracker import ShellTracker
from remind.memory.note import Author, Note
from remind.memory.notes import Notes
from remind.memory.workspace import Workspace

MATCH_SECONDS = 0.05


class Gate:
    """All its state is in the store. It raises on any fault; the caller lets the action through."""

    def __init__(
        self, db: Database, notes: Notes, workspace: Workspace | None, session: str
    ) -> None:
        self.db, self.notes, self.workspace, self.session = db, notes, workspace, session
        self.trail = ShellTracker(db, workspace, session)
        self.failures = Failures(db, notes)
        self.mistakes = Mistakes(notes, self.trail)
        self.advisories = Advisories(db, notes, session)

    def new_turn(self) -> None:
        """The user has spoken, and may have changed anything meanwhile."""
        from remind.memory.gate.upkeep import tidy

        self.advisories.new_turn()
        self.mistakes.withdraw()
        self.trail.new_turn()
        tidy(self.failures, self.trail)

    def check(self, action: Action, step: int) -> Advice:
        """At most one advisory; none if the agent proposes a held action again."""
        began, collections = time.thread_time(), _full_collections()
        attempt = self.trail.attempt(action)
        failures = self.failures.find(attempt.needs)
        fired = list(_triggers(self.notes.triggered(self.session), attempt))
        # A pause to collect the host's garbage says nothing about this action.
        if time.thread_time() - began > MATCH_SECONDS and collections == _full_collections():
            raise RemindError(f"Matching took over {MATCH_SECONDS * 1000:.0f} ms.")
        held = self.advisories.insists(attempt.key, step)
        for note, advisory in self._matches(attempt, failures, fired):
            if note.muted or note.status != "open" or self.advisories.waived(note, attempt.key):
                continue
            if held and not (held["ask_again"] and held["note"] == note.id):
                continue
            ignored = self.advisories.give(note, attempt.key, step)
            if held:
                self.advisories.ask_again(note.id, held["ask_again"] - 1)
                advisory = replace(advisory, binding=True)
            return Advice(advisory, stuck=_stuck(note, ignored))
        return Advice()

    def move(self, cwd: str) -> None:
        """Say where the next action starts, for hosts that give each its own directory."""
        self.trail.move(cwd)

    def record(
        self,
        action: Action,
        outcome: Outcome,
        step: int,
        *,
        at: float | None = None,
        by_user: bool = False,
    ) -> None:
        """Learn from an outcome. `at` dates one from the past, which the workspace cannot show."""
        if not outcome.ran:
            return
        from remind.memory.gate.learning import Learning

        learning = Learning(self.failures, self.trail, action, outcome, step, at)
        attempt = learning.attempt
        with self.db.transaction():
            learning.retire(overridden=self.advisories.settle(attempt.key))
            learning.credit(self.advisories.latest(step))
            learning.lift()
            if outcome.ok and not learning.blames:
                self.mistakes.pardon(self.advisories.allowed(attempt.key))
            error = learning.unexplained
            self.mistakes.record(attempt, step, ok=outcome.ok, error=error, by_user=by_user)
            self.trail.advance(attempt, outcome, lost=learning.lost)
            for failure in learning.remember():
                self.advisories.bear_out(failure.note or "")

    def answer(
        self, note_id: str, how: Literal["accepted", "overridden", "forgotten"], *, by_user: bool
    ) -> None:
        """What the pop-up was told. Hosts with nobody to ask do not call this."""
        note = self.notes.get(note_id)
        if note and how == "forgotten":
            self.notes.remove(note_id)
        elif note and how == "overridden":
            self.advisories.override(note_id, by_user=by_user)
        elif note and by_user:
            self.advisories.ask_again(note_id, ALWAYS)
        elif note and is_binding(note) and (note.on_command or note.on_path):
            self.advisories.ask_once_more(note_id)

    def mark_mistake(
        self, why: str, *, step: int | None = None, action: Action | None = None, author: Author
    ) -> Note | None:
        """Remember as a mistake that action, or that step's edits, or the last edit."""
        with self.db.transaction():
            attempt = self.trail.attempt(action) if action else None
            return self.mistakes.condemn(why, author, step, attempt)

    condemn = mark_mistake

    def _matches(
        self,
        attempt: ParsedAction,
        failures: dict[str, Failure],
        fired: list[tuple[Note, Advisory]],
    ) -> Iterator[tuple[Note, Advisory]]:
        """What could be said, weightiest first: a person's rule, a mistake, a failure, a note."""
        edit = self.mistakes.propose(attempt)
        yield from (match for match in fired if is_binding(match[0]))
        for note_id, earlier in self.mistakes.repeated(attempt, edit):
            if note := self.notes.get(note_id):
                yield note, wording.of_mistake(note, earlier, self.session)
        for key in attempt.needs:
            failure = failures.get(key)
            note = self.notes.get(failure.note) if failure and failure.note else None
            if failure and note and self._holds(failure, attempt):
                yield note, wording.of_failure(failure, note, self.session)
        yield from (match for match in fired if not is_binding(match[0]))

    def _holds(self, failure: Failure, attempt: ParsedAction) -> bool:
        cause, need = CAUSES[failure.cause], attempt.needs[failure.key]
        if not (failure.live and failure.trusted):
            return False
        if need.call and need.kind != "action":
            mended = attempt.effects_before(need.call) & {failure.file, *cause.lifted_by}
            if (
                mended
                or attempt.expects_failure(need.call)
                or cause.need == "file"
                and attempt.polls
            ):
                return False
        if not (self.workspace and cause.probe):
            return True
        now = cause.probe(self.workspace, need, failure.error)
        return now is not None and failure.stamp in (now, None)


def _triggers(notes: Sequence[Note], attempt: ParsedAction) -> Iterator[tuple[Note, Advisory]]:
    for note in notes:
        from remind.memory.gate.triggers import fires

        if not note.stale and (why := fires(note, attempt)):
            yield note, wording.of_trigger(note, why)


def _stuck(note: Note, ignored: int) -> str | None:
    if ignored < IGNORED_LIMIT:
        return None
    return f"The agent has ignored this advisory {ignored} times: {one_line(note.text, 200)}"


def _full_collections() -> int:
    return int(gc.get_stats()[-1]["collections"])
