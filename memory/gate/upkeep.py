"""Between turns: ending the failures that time, or the user's own hand, has overtaken."""

import json
import os
import time

from remind.bash.commands import ShellContext
from remind.bash.effects import NEW_TURN
from remind.bash.programs import LOOKERS
from remind.memory.gate import causes
from remind.memory.gate.failures import EACH, TURNS, Failure, Failures
from remind.memory.gate.shell_tracker import ShellTracker
from remind.memory.workspace import Workspace

DAY = 86_400
KEPT_SECONDS = 30 * DAY
BATCH = 200  # A turn must start at once, however much is stored.


def tidy(failures: Failures, trail: ShellTracker) -> None:
    db, workspace = trail.db, trail.workspace
    overtaken = _overtaken(failures, workspace) if workspace else []
    with db.transaction():
        for failure in overtaken:
            failures.save(failure._replace(live=False))
        failures.lift({NEW_TURN}, probing=bool(workspace))
        if not workspace:
            if not db.rows("SELECT 1 FROM trails WHERE session = ?", trail.session):
                _revive(failures)
            _age(failures)
        old = time.time() - KEPT_SECONDS
        db.run("DELETE FROM failures WHERE note IS NULL AND at < ?", old)
        for (session,) in db.rows("SELECT session FROM trails WHERE at < ? LIMIT ?", old, BATCH):
            for table in ("trails", "deeds", "drafts", "advisories"):
                db.run(f"DELETE FROM {table} WHERE session = ?", session)


def _overtaken(failures: Failures, workspace: Workspace) -> list[Failure]:
    """Those that would only clutter the notes: the gate would no longer speak of them."""
    names = json.dumps([cause.name for cause in causes.CAUSES.values() if cause.passing])
    passing = failures.where(f"live AND cause IN {EACH} LIMIT ?", names, BATCH)
    state = workspace.state() if passing else None
    found = [each for each in passing if not (each.stamp or "").startswith(f"{state} ")]
    for failure in failures.where("live AND cause = 'file' LIMIT ?", BATCH):
        exists = os.path.exists(workspace.path(ShellContext(failure.cwd).resolve(failure.name)))
        only_looked = failure.call.partition(" ")[0] in {*LOOKERS, ""} and failure.streak == 1
        if exists or only_looked and failure.at < time.time() - DAY:
            found.append(failure)
    return found


def _revive(failures: Failures) -> None:
    """Where each session gets a fresh environment, what the last one mended is broken again."""
    for failure in failures.where("relapses AND NOT live AND turns <= ?", TURNS):
        failures.save(failure._replace(live=True, streak=failure.wrong + 1))


def _age(failures: Failures) -> None:
    """The user may install what is missing without our seeing it, so belief in it runs out."""
    condition, names = f"live AND cause IN {EACH}", json.dumps(causes.INSTALLABLE)
    failures.db.run(f"UPDATE failures SET turns = turns + 1 WHERE {condition}", names)
    for failure in failures.where(f"{condition} AND turns > streak * ?", names, TURNS):
        failures.save(failure._replace(live=False))
