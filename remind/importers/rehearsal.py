"""A history played through the gate, in a store that is thrown away afterwards."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from remind.importers.transcript import Step
from remind.memory.database import FILE_NAME, Database
from remind.memory.gate.gate import Gate
from remind.memory.notes import Notes
from remind.memory.workspace import Workspace


@contextmanager
def scratch_notes() -> Iterator[Notes]:
    with (
        tempfile.TemporaryDirectory(prefix="remind-") as folder,
        closing(Database(Path(folder, FILE_NAME))) as db,
        db.transaction(),  # One commit a step would take longer than the steps.
    ):
        yield Notes(db)


def rehearse(
    steps: Iterable[tuple[int, Step]], notes: Notes, workspace: Workspace | None
) -> Iterator[tuple[Gate, int, Step]]:
    """Yield each step with its number, and its session's gate, which is ready for it."""
    sessions: dict[int, tuple[Gate, int, str]] = {}
    for index, step in steps:
        if index not in sessions:
            sessions[index] = Gate(notes.db, notes, workspace, f"history-{index}"), 0, step.cwd
        gate, done, began_in = sessions[index]
        sessions[index] = gate, done + 1, began_in
        if step.new_turn:
            gate.new_turn()
        if step.cwd:
            gate.move(_here(step.cwd, began_in, workspace.root) if workspace else step.cwd)
        yield gate, done + 1, step


def _here(cwd: str, began_in: str, root: Path) -> str:
    """A session from another checkout or machine is taken to have begun at our root."""
    if Path(began_in).is_relative_to(root) or not Path(cwd).is_relative_to(began_in):
        return cwd.replace("\0", "")
    return str(root / Path(cwd).relative_to(began_in)).replace("\0", "")
