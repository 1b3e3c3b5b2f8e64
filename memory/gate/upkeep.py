"""At the start of a turn, deactivate outdated failures and delete old records."""

import json
import time

from remind.bash.effects import NEW_TURN
from remind.memory.gate import causes
from remind.memory.gate.cause import Cause
from remind.memory.gate.failures import JSON_ITEMS, TURNS_PER_FAILURE, Failure, Failures
from remind.memory.gate.shell_tracker import ShellTracker
from remind.memory.workspace import Workspace

RETENTION_SECONDS = 30 * 86_400
BATCH_SIZE = 200  # A turn must start at once, however much is stored.
LIVE_WITH_CAUSE = f"live AND cause IN {JSON_ITEMS}"


def tidy(failures: Failures, tracker: ShellTracker) -> None:
    """Bring the stored failures up to date for a new turn of the tracker's session."""
    db, workspace = tracker.db, tracker.workspace
    obsolete = _find_obsolete(failures, workspace) if workspace else []
    with db.transaction():
        for failure in obsolete:
            failures.save(failure._replace(live=False))
        failures.invalidate({NEW_TURN}, can_probe=bool(workspace))
        if not workspace:
            is_new_session = not db.rows("SELECT 1 FROM trails WHERE session = ?", tracker.session)
            if is_new_session:
                _reactivate_relapsing(failures)
            _expire_installable(failures)
        cutoff = time.time() - RETENTION_SECONDS
        db.run("DELETE FROM failures WHERE note IS NULL AND at < ?", cutoff)
        old_sessions = "SELECT session FROM trails WHERE at < ? LIMIT ?"
        for (session,) in db.rows(old_sessions, cutoff, BATCH_SIZE):
            for table in ("trails", "deeds", "drafts", "advisories"):
                db.run(f"DELETE FROM {table} WHERE session = ?", session)


def _find_obsolete(failures: Failures, workspace: Workspace) -> list[Failure]:
    """Return the live failures that would only clutter the notes."""

    def live_failures(of: list[Cause]) -> list[Failure]:
        return failures.where(f"{LIVE_WITH_CAUSE} LIMIT ?", _names(of), BATCH_SIZE)

    transient = live_failures(causes.where(lambda cause: cause.is_transient))
    state = workspace.state() if transient else None
    obsolete = [each for each in transient if not (each.stamp or "").startswith(f"{state} ")]
    for cause in causes.by_name().values():
        if cause.is_obsolete:
            obsolete += [f for f in live_failures([cause]) if cause.is_obsolete(f, workspace)]
    return obsolete


def _reactivate_relapsing(failures: Failures) -> None:
    """If each session gets a fresh environment, what the last one fixed is broken again."""
    for failure in failures.where("relapses AND NOT live AND turns <= ?", TURNS_PER_FAILURE):
        failures.save(failure._replace(live=True, streak=failure.wrong + 1))


def _expire_installable(failures: Failures) -> None:
    """The user may install what is missing unobserved, so such a failure expires after a while."""
    names = _names(causes.where(lambda cause: cause.installable))
    failures.db.run(f"UPDATE failures SET turns = turns + 1 WHERE {LIVE_WITH_CAUSE}", names)
    expired = f"{LIVE_WITH_CAUSE} AND turns > streak * ?"
    for failure in failures.where(expired, names, TURNS_PER_FAILURE):
        failures.save(failure._replace(live=False))


def _names(selected: list[Cause]) -> str:
    return json.dumps([cause.name for cause in selected])
