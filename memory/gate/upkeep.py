"""At the start of a turn, deactivate outdated failures and delete old records."""

import re
import time

from remind.bash.effects import NEW_TURN
from remind.memory.gate import causes
from remind.memory.gate.failures import Failure, Failures
from remind.memory.gate.shell_tracker import ShellTracker
from remind.memory.workspace import Workspace

RETENTION_SECONDS = 30 * 86_400
BATCH_SIZE = 200  # A turn must start at once, however much is stored.
RERUN_REQUEST = r"(?i)\b(re-?run|re-?try|(run|try|test|check)\b.{0,60}\b(again|once more))\b"


def tidy(failures: Failures, tracker: ShellTracker, request: str) -> None:
    """Bring the stored failures up to date for a new turn of the tracker's session."""
    db, workspace = tracker.db, tracker.workspace
    obsolete = _find_obsolete(failures, workspace) if workspace else []
    obsolete += _find_requested(failures, tracker.session, request)
    with db.transaction():
        for failure in obsolete:
            failures.save(failure._replace(live=False))
        failures.invalidate({NEW_TURN}, can_probe=bool(workspace))
        if workspace:
            failures.adopt_shared()
        else:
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
    transient = failures.live(causes.where(lambda cause: cause.is_transient), BATCH_SIZE)
    state = workspace.state() if transient else None
    obsolete = [each for each in transient if not (each.stamp or "").startswith(f"{state} ")]
    for cause in causes.by_name().values():
        if cause.is_obsolete:
            live = failures.live([cause], BATCH_SIZE)
            obsolete += [each for each in live if cause.is_obsolete(each, workspace)]
    return obsolete


def _find_requested(failures: Failures, session: str, request: str) -> list[Failure]:
    """Return the failures without a known cause whose actions the user now asks to run again.

    Two of three signs are needed: the user asks for a rerun, names the command, or saw it fail.
    """
    asks_for_rerun = bool(re.search(RERUN_REQUEST, request[:4_000]))
    unexplained = causes.where(lambda cause: not (cause.is_specific or cause.is_about_program))

    def is_requested(failure: Failure) -> bool:
        is_named = bool(failure.call) and failure.call in request
        return asks_for_rerun + is_named + (failure.session == session) >= 2

    return [*filter(is_requested, failures.live(unexplained, BATCH_SIZE))]


def _reactivate_relapsing(failures: Failures) -> None:
    """If each session gets a fresh environment, what the last one fixed is broken again."""
    for failure in failures.relapsing():
        failures.save(failure._replace(live=True, streak=failure.wrong + 1))


def _expire_installable(failures: Failures) -> None:
    """The user may install what is missing unobserved, so such a failure expires after a while."""
    for failure in failures.count_turn(causes.where(lambda cause: cause.installable)):
        failures.save(failure._replace(live=False))
