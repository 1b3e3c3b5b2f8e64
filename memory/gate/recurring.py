"""Select the failures to recall at the start of a session, before they are proposed again."""

import time

from remind.memory.gate import causes
from remind.memory.gate.failures import Failure, Failures
from remind.memory.gate.fix_candidate import is_corrected_typo
from remind.memory.gate.shell_tracker import ShellTracker
from remind.memory.gate.upkeep import BATCH_SIZE, RETENTION_SECONDS
from remind.memory.note import Note

MAX_RECALLED = 6


def recurring_failures(failures: Failures, tracker: ShellTracker) -> list[Note]:
    """Return the notes of other sessions' failures that may recur, most frequent first."""
    candidates = []
    for failure in failures.with_recent_note(time.time() - RETENTION_SECONDS, BATCH_SIZE):
        note = failures.notes.get(failure.note or "")
        is_active = failure.is_active and note and note.is_open and not note.muted
        if note and is_active and failure.session != tracker.session and _recurs(failure, note):
            candidates.append((failure, note))
    candidates.sort(key=lambda pair: pair[0].streak + pair[1].warned, reverse=True)
    return [note for failure, note in candidates if _holds(failure, tracker)][:MAX_RECALLED]


def _recurs(failure: Failure, note: Note) -> bool:
    """A failing test is no lesson, and neither is a single typing error."""
    cause = causes.named(failure.cause)
    if cause.is_transient and not failure.relapses:
        return False
    if failure.streak > 1 or note.warned:
        return cause.is_specific or cause.probe is not None
    return cause.is_about_program and not is_corrected_typo(failure.name, failure.fix)


def _holds(failure: Failure, tracker: ShellTracker) -> bool:
    workspace, probe = tracker.workspace, causes.named(failure.cause).probe
    if not (workspace and probe):
        return True
    dependency = tracker.parse_call(failure).dependencies.get(failure.key)
    return dependency is not None and failure.holds(workspace, dependency)
