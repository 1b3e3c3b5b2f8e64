"""Keeping what a history teaches, as far as it still holds in this repository today."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from remind.config import files
from remind.core.errors import UsageError
from remind.core.paths import state_dir
from remind.core.text import read_text
from remind.importers.rehearsal import rehearse, scratch_notes
from remind.importers.transcript import Step
from remind.memory.database import FILE_NAME, Database
from remind.memory.gate.causes import CAUSES
from remind.memory.gate.dependencies import Dependency
from remind.memory.gate.failures import Failure, Failures
from remind.memory.gate.keys import digest
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.memory.workspace import Workspace

VERSION = 1  # Of the list of lessons that were taken, by which none is taken twice.
LIST_LIMIT = 50_000_000


def learn(steps: Iterable[tuple[int, Step]], root: Path) -> list[Note]:
    """Return the new notes. What the store already knows of a failure is newer, and stays."""
    failures, fixes = _lessons(steps, root)
    taken_file = state_dir(root) / "learnt.json"
    with closing(Database(state_dir(root) / FILE_NAME)) as db, db.transaction():
        notes, taken = Notes(db, root), _taken(taken_file)
        known, added = Failures(db, notes), list[Note]()
        for failure in failures:
            if (lesson := digest(failure.key)) not in taken and not known.find([failure.key]):
                known.save(failure._replace(note=None, session="", step=0))
                added += notes.where("id = ?", known.find([failure.key])[failure.key].note)
                taken.add(lesson)
        for at, fix in fixes:
            if (lesson := digest(fix.text)) not in taken and not notes.where("text = ?", fix.text):
                added.append(
                    notes.add(fix.text, kind="fix", author="gate", fix=fix.fix, created=at)
                )
                taken.add(lesson)
        files.write(taken_file, json.dumps({"version": VERSION, "lessons": sorted(taken)}).encode())
    return added


def _lessons(
    steps: Iterable[tuple[int, Step]], root: Path
) -> tuple[list[Failure], list[tuple[float, Note]]]:
    workspace, needs, times = (
        Workspace(root),
        dict[str, Dependency](),
        dict[tuple[str, int], float](),
    )
    with scratch_notes() as notes:
        for gate, number, step in rehearse(steps, notes, workspace):
            attempt = gate.trail.attempt(step.action)
            gate.record(step.action, step.outcome, number, at=step.at)
            times[gate.session, number] = step.at
            for failure in gate.failures.since(gate.session, number):
                needs[failure.key] = attempt.needs[failure.key]
        standing = Failures(notes.db, notes).find(needs).values()
        fixes = notes.where("kind = 'fix' ORDER BY number DESC")
    holding = [held for f in standing for held in _if_it_holds(f, needs[f.key], workspace)]
    return holding, [(times[fix.session, fix.step or 0], fix) for fix in fixes]


def _if_it_holds(failure: Failure, need: Dependency, workspace: Workspace) -> Iterator[Failure]:
    """The failure with today's evidence, so that from now on a change silences it as usual."""
    cause = CAUSES[failure.cause]
    if not (failure.live and failure.trusted and os.path.isdir(workspace.path(failure.cwd))):
        return
    if not cause.probe:
        if not cause.lifted_by:  # A slip of form. The others hold only until anything happens.
            yield failure
        return
    since = Since(workspace.root, failure)
    if cause.probe(since, need, failure.error) is not None and not since.changed:
        yield failure._replace(stamp=cause.probe(workspace, need, failure.error))


class Since(Workspace):
    """There is no evidence from the time, so this notices a probe that meets a younger file."""

    def __init__(self, root: Path, failure: Failure) -> None:
        super().__init__(root)
        self.failure, self.changed = failure, False

    def stamp(self, paths: Iterable[Path]) -> str:
        self.changed |= any(map(self._may_have_mended, filter(os.path.exists, paths)))
        return ""

    def _may_have_mended(self, path: Path) -> bool:
        if path.stat().st_ctime <= self.failure.at:
            return False
        if self.failure.cause != "module":
            return True
        # Something gets installed every week; what matters is whether this module was.
        package = re.split(r"[./]", self.failure.name.lstrip("./").lower())[0]
        places = [os.path.relpath(path, self.root), *(entry.name for entry in path.glob("*"))]
        return any(package in place.lower() for place in places)


def _taken(file: Path) -> set[str]:
    try:
        record = json.loads(read_text(file, LIST_LIMIT)) if file.exists() else None
        if record and record["version"] > VERSION:
            raise UsageError(f"{file} is from a newer remind. Upgrade remind.")
        return set(record["lessons"]) if record else set()
    except (ValueError, TypeError, KeyError):
        raise UsageError(f"{file} is damaged. Delete it, and learn again.") from None
