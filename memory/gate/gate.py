"""The gate: checks proposed actions against earlier failures, mistakes and rules, and learns."""

import time
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from remind.core.actions import Action, Outcome
from remind.core.errors import RemindError
from remind.core.text import one_line
from remind.memory.activity import ActivityLog
from remind.memory.advice import Advice, Advisory, Decision
from remind.memory.conditions import Conditions
from remind.memory.database import Database
from remind.memory.gate import causes, lookups, wording
from remind.memory.gate.advisories import REPEAT_ALL_TURN, Advisories, is_binding
from remind.memory.gate.edits.fingerprints import Fingerprint
from remind.memory.gate.edits.mistakes import Mistakes
from remind.memory.gate.failures import Failure, Failures
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.gate.shell_tracker import ShellTracker
from remind.memory.gate.triggers import trigger_reason
from remind.memory.note import Note, NoteAuthor
from remind.memory.notes import Notes
from remind.memory.workspace import Workspace

MATCH_SECONDS = 0.05  # The CPU time allowed for parsing an action and looking it up.
MATCH_ATTEMPTS = 2
IGNORED_LIMIT = 3  # The agent is reported as stuck once it has ignored a note this often in a turn.


class Match(NamedTuple):
    """A note that applies to an action, with the advisory that it would give."""

    note: Note
    advisory: Advisory


class Lookup(NamedTuple):
    """A parsed action, the stored failures of its dependencies, and the notes that it triggers."""

    parsed: ParsedAction
    failures: dict[str, Failure]
    triggered: list[Match]


class Gate:
    """The gate of one session. Call `check` before each action and `record` after it.

    State is kept in the store, so the two calls may come from different processes. Errors are
    raised; the caller reports them and lets the action run. With no `workspace`, the gate is
    detached: it cannot inspect files, and knows only the actions and outcomes that it is given.
    """

    def __init__(
        self, db: Database, notes: Notes, workspace: Workspace | None, session: str
    ) -> None:
        self.db, self.notes, self.workspace, self.session = db, notes, workspace, session
        self.tracker = ShellTracker(db, workspace, session)
        self.failures = Failures(db, notes)
        self._mistakes = Mistakes(notes, self.tracker)
        self._advisories = Advisories(db, notes, session)
        self.conditions = Conditions(notes, ActivityLog(db, session))

    def new_turn(self, request: str = "") -> None:
        """Begin a turn for the user's `request`. Anything may have changed since the last turn."""
        from remind.memory.gate.upkeep import tidy  # A hook that only checks does not load this.

        self._advisories.new_turn()
        self._mistakes.new_turn()
        self.tracker.new_turn()
        tidy(self.failures, self.tracker, request)

    def for_subagent(self, name: str) -> "Gate":
        """Return this gate with separate advisories: an agent can override only one that it saw."""
        gate = copy(self)
        gate._advisories = Advisories(self.db, self.notes, f"{self.session}/{name}")
        return gate

    def settle_advisories(self) -> None:
        """Count the open advisories as heeded, because the agent will not act again."""
        self._advisories.new_turn()

    def move(self, cwd: str) -> None:
        """Set the directory in which the next action starts, for hosts that report one."""
        self.tracker.move(cwd)

    def check(self, action: Action, step: int) -> Advice:
        """Return at most one advisory for a proposed action.

        An action that was just held may run when it is proposed again, unless `answer` asked for
        the advisory to be repeated.
        """
        lookup = self._without_met_conditions(self._look_up_in_time(action))
        key = lookup.parsed.key
        edit = self._mistakes.prepare(lookup.parsed)
        hold = self._advisories.find_hold(key, step)
        if hold and not hold.repeats_left:
            return Advice()

        matches = (match for match in self._matches(lookup, edit) if self._is_active(match, key))
        if hold:
            matches = (match for match in matches if match.note.id == hold.note_id)
        match = next(matches, None)
        if match is None:
            return Advice()

        note, advisory = match
        times_ignored = self._advisories.add(note.id, key, step)
        if hold:
            self._advisories.repeat(note.id, hold.repeats_left - 1)
            advisory = replace(advisory, binding=True)
        else:
            advisory = replace(advisory, auto_accept=note.auto_accept)
        return Advice(advisory, stuck=_stuck_message(note, times_ignored))

    def record(
        self,
        action: Action,
        outcome: Outcome,
        step: int,
        *,
        at: float | None = None,
        by_user: bool = False,
    ) -> None:
        """Learn from an action's outcome.

        `at` is the time of an action from the past, for which the workspace is not inspected.
        `by_user` marks an action that the user ran, which is never recorded as a mistake.
        """
        if not outcome.ran:
            return
        # A hook that only checks does not load this.
        from remind.memory.gate.learning import Learning

        # This inspects the workspace, which can be slow, so it comes before the write lock.
        learning = Learning(self.failures, self.tracker, action, outcome, step, at)
        parsed = learning.parsed
        self.conditions.record(parsed, outcome, is_past=at is not None)
        with self.db.transaction():
            # Update earlier failures first: these steps need the shell's state before the action.
            overridden = self._advisories.record_action(parsed.key)
            learning.resolve_satisfied(overridden)
            learning.store_workarounds(self._advisories.recent_note_ids(step))
            learning.invalidate_affected()

            if learning.succeeded:
                self._mistakes.clear_disproved(self._advisories.overridden_by_user(parsed.key))
            error = learning.error_implicating_edits
            self._mistakes.record(
                parsed,
                step,
                ok=outcome.ok,
                error=error,
                by_user=by_user,
                unchanged=learning.unchanged_error_output,
            )

            # New failures come last, because each stores the count of changes after the action.
            self.tracker.advance(parsed, outcome, keep_context=learning.failed_to_change_context)
            for failure in learning.store_failures():
                if failure.note:
                    self._advisories.confirm(failure.note)

    def answer(self, note_id: str, how: Decision, *, by_user: bool) -> None:
        """Apply the answer to an advisory. Hosts that cannot ask the user do not call this.

        An advisory that the user accepted is repeated for the rest of the turn. A person's rule
        that was accepted automatically is repeated once.
        """
        note = self.notes.get(note_id)
        if note is None:
            return
        if how == "forgotten":
            self.notes.remove(note_id)
        elif how == "overridden":
            self._advisories.override(note_id, by_user=by_user)
        elif how == "always accepted":
            self.notes.update(note_id, by="gate", auto_accept=True, updated=note.updated)
            self._advisories.repeat(note_id, REPEAT_ALL_TURN)
        elif by_user:
            self._advisories.repeat(note_id, REPEAT_ALL_TURN)
        elif is_binding(note) and (note.on_command or note.on_path):
            self._advisories.repeat_once(note_id)

    def mark_mistake(
        self, why: str, *, step: int | None = None, action: Action | None = None, author: NoteAuthor
    ) -> Note | None:
        """Record as a mistake a refused `action`, or else what `step` did, or else the last edit.

        Return the new note, or None if there is no action to blame.
        """
        with self.db.transaction():
            if action:
                return self._mistakes.mark_refused(self.tracker.parse(action), why, author, step)
            return self._mistakes.mark_step(step, why, author)

    def recurring_failures(self) -> list[Note]:
        """Return the notes about what keeps failing here, for recall."""
        from remind.memory.gate.recurring import recurring_failures  # Not needed for a check.

        return recurring_failures(self.failures, self.tracker)

    def recent_failed_actions(self) -> list[str]:
        """Return the latest actions whose failures have a note, such as `$ make`, newest first."""
        return lookups.recent_failed_actions(self.db)

    def _look_up_in_time(self, action: Action) -> Lookup:
        """Retry a slow lookup, because a one-off pause (garbage collection) may be the cause."""
        for _ in range(MATCH_ATTEMPTS):
            started = time.thread_time()
            lookup = self._look_up(action)
            if time.thread_time() - started <= MATCH_SECONDS:
                return lookup
        raise RemindError(f"Matching took over {MATCH_SECONDS * 1000:.0f} ms.")

    def _without_met_conditions(self, lookup: Lookup) -> Lookup:
        """Drop the triggered notes that are already met. This may run git, so it is not timed."""
        unmet = []
        for match in lookup.triggered:
            if self.conditions.is_met(match.note, lookup.parsed):
                self._advisories.resolve(match.note.id)
            else:
                unmet.append(match)
        return lookup._replace(triggered=unmet)

    def _look_up(self, action: Action) -> Lookup:
        parsed = self.tracker.parse(action)
        triggered = [
            Match(note, wording.trigger_advisory(note, reason))
            for note in self.notes.triggered(self.session)
            if not note.stale and (reason := trigger_reason(note, parsed))
        ]
        return Lookup(parsed, self.failures.find(parsed.dependencies), triggered)

    def _matches(self, lookup: Lookup, edit: Fingerprint | None) -> Iterator[Match]:
        """Yield by priority: people's rules, mistakes, failures, then other triggered notes."""
        parsed, failures, triggered = lookup
        yield from (match for match in triggered if is_binding(match.note))
        for mistake in self._mistakes.repeated_by(parsed, edit):
            if note := self.notes.get(mistake.note_id):
                yield Match(note, wording.mistake_advisory(note, mistake.label, self.session))
        for key in parsed.dependencies:
            failure = failures.get(key)
            note = self.notes.get(failure.note) if failure and failure.note else None
            if failure and note and self._still_applies(failure, parsed):
                yield Match(note, wording.failure_advisory(failure, note, self.session, parsed))
        yield from (match for match in triggered if not is_binding(match.note))

    def _is_active(self, match: Match, action_key: str) -> bool:
        note = match.note
        if note.muted or not note.is_open:
            return False
        return not self._advisories.is_waived(note, action_key)

    def _still_applies(self, failure: Failure, parsed: ParsedAction) -> bool:
        """Return whether the failure's cause is still present and would make the action fail."""
        is_advised = failure.is_active and not causes.named(failure.cause).is_only_recalled
        if not is_advised or _action_handles(failure, parsed):
            return False
        return failure.holds(self.workspace, parsed.dependencies[failure.key])


def _action_handles(failure: Failure, parsed: ParsedAction) -> bool:
    """Return whether the action fixes the cause first, expects the failure, or waits it out."""
    cause, dependency = causes.named(failure.cause), parsed.dependencies[failure.key]
    command = dependency.command
    if command is None or failure.key == parsed.key:
        return False
    fixes_first = bool(parsed.effects_before(command) & {failure.file, *cause.invalidated_by})
    waits = cause.awaitable and parsed.is_polling
    return fixes_first or waits or parsed.expects_failure(command)


def _stuck_message(note: Note, times_ignored: int) -> str | None:
    if times_ignored < IGNORED_LIMIT:
        return None
    return f"The agent has ignored this advisory {times_ignored} times: {one_line(note.text, 200)}"
