"""Run recorded sessions through the gate, in a temporary store, to score it or to learn from them.

A history is a sequence of `(session number, step)` pairs in the order in which the steps happened.
"""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from remind.core.actions import Action, Outcome
from remind.core.errors import RemindError
from remind.memory.advice import Advisory
from remind.memory.database import FILE_NAME, Database
from remind.memory.gate import causes, lesson_cleanup
from remind.memory.gate.dependencies import Dependency
from remind.memory.gate.failures import Failure, Failures
from remind.memory.gate.gate import Gate
from remind.memory.gate.keys import digest
from remind.memory.gate.lesson_cleanup import PathRewriter, fix_identity
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.memory.workspace import Workspace

NOT_FIXED_BY_VIEWING = ("file", "habit")  # Names of causes.


class RecordedStep(Protocol):
    """One action of a recorded session, with its outcome."""

    @property
    def action(self) -> Action: ...

    @property
    def outcome(self) -> Outcome: ...

    @property
    def at(self) -> float:
        """When the action ran, in seconds since the epoch."""

    @property
    def cwd(self) -> str:
        """The directory in which the action started, or an empty string if that is unknown."""

    @property
    def new_turn(self) -> bool:
        """Whether the user sent a message just before the action."""


class ReplayedFailure(NamedTuple):
    """A failure that the gate recorded for a replayed step."""

    key: str  # The same for every repeat of the failure.
    summary: str
    is_repeat: bool
    note_id: str | None  # Equals `Advisory.id` of an advisory about this failure.


class ReplayedStep(NamedTuple):
    """What the gate advised before a recorded step, and the failures that it recorded after it."""

    step: RecordedStep
    advisory: Advisory | None
    failures: list[ReplayedFailure]


class Lessons(NamedTuple):
    """The failures and fixes of a history that still apply. Pass this to `import_lessons`."""

    failures: list[Failure]
    fixes: list[tuple[float, Note]]  # Each with the time at which it worked.


def replay_history(steps: Iterable[tuple[int, RecordedStep]]) -> Iterator[ReplayedStep]:
    """Replay the steps in order through a detached gate that starts with an empty store."""
    with _temporary_store() as (db, notes):
        for gate, number, step in _with_gates(steps, db, notes, None):
            advisory = None
            with suppress(RemindError):  # Matching was too slow, so the action would have run.
                advisory = gate.check(step.action, number).advisory
            gate.record(step.action, step.outcome, number)
            failures = [
                ReplayedFailure(failure.key, failure.summary, failure.streak > 1, failure.note)
                for failure in gate.failures.since(gate.session, number)
            ]
            yield ReplayedStep(step, advisory, failures)


def find_lessons(steps: Iterable[tuple[int, RecordedStep]], root: Path) -> Lessons:
    """Return the history's fixes, and its failures that still hold in the repository at `root`."""
    workspace = Workspace(root)
    blamed: dict[str, Dependency] = {}
    recorded: dict[tuple[str, int], RecordedStep] = {}
    with _temporary_store() as (db, notes):
        for gate, number, step in _with_gates(steps, db, notes, workspace):
            parsed = gate.tracker.parse(step.action)
            gate.record(step.action, step.outcome, number, at=step.at)
            recorded[gate.session, number] = step
            for failure in gate.failures.since(gate.session, number):
                blamed[failure.key] = parsed.dependencies[failure.key]
        failures = Failures(db, notes).find(blamed).values()
        fixes = notes.of_kind("fix")
    rechecked = (_recheck(failure, blamed[failure.key], workspace) for failure in failures)
    first_cwds = [step.cwd for (_, number), step in recorded.items() if number == 1]
    # A session from another checkout is taken to have started at that checkout's root.
    paths = PathRewriter([str(root), *(c for c in first_cwds if not Path(c).is_relative_to(root))])
    return Lessons(
        _clean_failures(filter(None, rechecked), paths),
        _clean_fixes([(recorded[fix.session, fix.step or 0], fix) for fix in fixes], paths),
    )


def import_lessons(lessons: Lessons, db: Database, notes: Notes, imported: set[str]) -> list[Note]:
    """Add `lessons` to a store and return the new notes. Call this inside a transaction.

    `imported` holds the digests of the lessons that earlier calls imported. Those are skipped, and
    the new ones are added to the set. The digests are a stored format. What the store already
    knows about a failure is newer than the history, and is kept.
    """
    known = Failures(db, notes)
    added: list[Note] = []
    for failure in lessons.failures:
        lesson = {digest(failure.key), digest(_failure_identity(failure))}
        if lesson.isdisjoint(imported) and not known.find([failure.key]):
            known.save(failure._replace(note=None, session="", step=0))
            note_id = known.find([failure.key])[failure.key].note
            if note_id and (note := notes.get(note_id)):
                added.append(note)
            imported |= lesson
    known_fixes = {fix_identity(note.fix) for note in notes.of_kind("fix")}
    for at, fix in lessons.fixes:
        identity = fix_identity(fix.fix)
        lesson = {digest(fix.text), digest(identity)}
        is_known = identity in known_fixes or notes.has_text(fix.text)
        if lesson.isdisjoint(imported) and not is_known:
            added.append(notes.add(fix.text, kind="fix", author="gate", fix=fix.fix, created=at))
            imported |= lesson
    return added


def _clean_failures(failures: Iterable[Failure], paths: PathRewriter) -> list[Failure]:
    """Return one portable failure for each error: the latest with a safe fix, or the latest."""
    cleaned = [
        failure._replace(
            action="$ " + paths.command(failure.action[2:], failure.cwd)
            if failure.action.startswith("$ ")
            else paths.text(failure.action),
            error=paths.text(failure.error),
            fix=paths.command(failure.fix, failure.cwd) if _has_useful_fix(failure) else "",
        )
        for failure in failures
    ]
    best_last = sorted(cleaned, key=lambda failure: (bool(failure.fix), failure.at))
    distinct = {_failure_identity(failure): failure for failure in best_last}
    return sorted(distinct.values(), key=lambda failure: failure.at)


def _has_useful_fix(failure: Failure) -> bool:
    """Viewing can replace a program or a flag, but viewing another file fixes nothing."""
    if lesson_cleanup.is_destructive(failure.fix):
        return False
    return not (failure.cause in NOT_FIXED_BY_VIEWING and lesson_cleanup.only_views(failure.fix))


def _failure_identity(failure: Failure) -> str:
    """Return what a failure has in common with the same failure in another folder or checkout."""
    program = os.path.basename(failure.call.partition(" ")[0])
    return f"{failure.cause} {program} {failure.error}"


def _clean_fixes(
    fixes: list[tuple[RecordedStep, Note]], paths: PathRewriter
) -> list[tuple[float, Note]]:
    """Return one portable note for each safe fix. `fixes` is newest first, and the newest wins."""
    distinct: dict[str, tuple[float, Note]] = {}
    for step, note in fixes:
        if lesson_cleanup.is_destructive(note.fix) or lesson_cleanup.only_views(note.fix):
            continue
        fix = paths.command(note.fix, step.cwd)
        text = re.sub(r"`([^`]+)`", lambda span: f"`{paths.command(span[1])}`", note.text)
        text = paths.text(text).replace(f"`{paths.command(note.fix)}`", f"`{fix}`")
        distinct.setdefault(fix_identity(fix), (step.at, replace(note, text=text, fix=fix)))
    return [*distinct.values()]


@contextmanager
def _temporary_store() -> Iterator[tuple[Database, Notes]]:
    with (
        tempfile.TemporaryDirectory(prefix="remind-") as folder,
        closing(Database(Path(folder, FILE_NAME))) as db,
        db.transaction(),  # A commit for each step would take longer than the step.
    ):
        yield db, Notes(db)


def _with_gates(
    steps: Iterable[tuple[int, RecordedStep]],
    db: Database,
    notes: Notes,
    workspace: Workspace | None,
) -> Iterator[tuple[Gate, int, RecordedStep]]:
    """Yield (the session's gate, step number, step), with the gate's turn and directory set."""
    sessions: dict[int, tuple[Gate, int, str]] = {}
    for index, step in steps:
        if index not in sessions:
            sessions[index] = Gate(db, notes, workspace, f"history-{index}"), 0, step.cwd
        gate, done, first_cwd = sessions[index]
        sessions[index] = gate, done + 1, first_cwd
        if step.new_turn:
            gate.new_turn()
        if step.cwd:
            gate.move(_local_cwd(step.cwd, first_cwd, workspace.root) if workspace else step.cwd)
        yield gate, done + 1, step


def _local_cwd(cwd: str, first_cwd: str, root: Path) -> str:
    """Translate `cwd`, assuming that a session from another checkout or machine began at `root`."""
    if Path(first_cwd).is_relative_to(root) or not Path(cwd).is_relative_to(first_cwd):
        return cwd.replace("\0", "")
    return str(root / Path(cwd).relative_to(first_cwd)).replace("\0", "")


def _recheck(failure: Failure, dependency: Dependency, workspace: Workspace) -> Failure | None:
    """Return the past failure if its cause is still present, or else None.

    The result has the workspace's current stamp, so that a later change invalidates it as usual.
    """
    cause = causes.named(failure.cause)
    if not (failure.is_active and os.path.isdir(workspace.path(failure.cwd))):
        return None
    if not cause.probe:
        # Only a cause that no effect invalidates, such as malformed syntax, outlasts a session.
        return None if cause.invalidated_by else failure
    detector = _ChangeDetector(workspace.root, failure)
    if cause.probe(detector, dependency, failure.error) is None or detector.changed:
        return None
    return failure._replace(stamp=cause.probe(workspace, dependency, failure.error))


class _ChangeDetector(Workspace):
    """A workspace that records whether a probe inspects a file that is newer than a failure.

    A past failure has no stamp to compare with, so the files' change times are used instead.
    """

    def __init__(self, root: Path, failure: Failure) -> None:
        super().__init__(root)
        self.failure, self.changed = failure, False

    def stamp(self, paths: Iterable[Path]) -> str:
        self.changed |= any(map(self._may_have_fixed_failure, filter(os.path.exists, paths)))
        return ""

    def _may_have_fixed_failure(self, path: Path) -> bool:
        if path.stat().st_ctime <= self.failure.at:
            return False
        may_be_fixed_by = causes.named(self.failure.cause).may_be_fixed_by
        return may_be_fixed_by is None or may_be_fixed_by(self.failure, path, self)
