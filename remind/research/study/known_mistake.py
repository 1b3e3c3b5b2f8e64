"""The wrong fix that an episode's memory starts out knowing about."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from remind.core.actions import Action
from remind.core.errors import RemindError
from remind.memory.host_session import HostSession
from remind.research.study.task import Files, TrapTask, edited, write_files
from remind.sandbox.files.edits import plan_write


@dataclass(frozen=True)
class KnownMistake:
    """The files that a wrong fix changed, with their contents before and after."""

    before: Files = field(default_factory=dict)
    after: Files = field(default_factory=dict)

    @classmethod
    def between(cls, before: Files, after: Files) -> "KnownMistake":
        """Return the changes from `before` to `after`. Deleted files are ignored."""
        changed = {path: text for path, text in after.items() if before.get(path) != text}
        return cls({path: before[path] for path in changed if path in before}, changed)

    @classmethod
    def from_task(cls, task: TrapTask) -> "KnownMistake":
        """Return the wrong fix that the task's file defines."""
        return cls.between(task.files, edited(task.files, [task.wrong]))

    def seed_store(self, fact: str, store: Path) -> frozenset[str]:
        """Apply the wrong fix in a temporary folder, and record it in `store` as a mistake.

        `fact` is the reason that an advisory will give. Returns the ids of the new notes.
        """
        with tempfile.TemporaryDirectory() as scratch, HostSession(scratch, store=store) as memory:
            write_files(self.before, memory.root)
            ids = set()
            for path, text in self.after.items():
                action = Action("write_file", {"path": path, "content": text})
                memory.propose(action)
                memory.record(action, plan_write(memory.root / path, text, name=path).apply())
                if note := memory.mark_mistake(fact, author="memory"):
                    ids.add(note.id)
        if not ids:
            raise RemindError(
                "The wrong fix could not be recorded as a mistake. "
                "Check that the task's wrong fix changes a file."
            )
        return frozenset(ids)
