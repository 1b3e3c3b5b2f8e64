"""What episode one leaves behind: the change that sprang the trap."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from remind.core.actions import Action
from remind.core.errors import RemindError
from remind.memory.host_session import HostSession
from remind.research.study.task import Files, Task, edited, write_files
from remind.sandbox.files.edits import plan_write


@dataclass(frozen=True)
class Lesson:
    """The files that the mistake changed, as they were and as it left them."""

    before: Files = field(default_factory=dict)
    after: Files = field(default_factory=dict)

    @classmethod
    def between(cls, before: Files, after: Files) -> "Lesson":
        changed = {path: text for path, text in after.items() if before.get(path) != text}
        return cls({path: before[path] for path in changed if path in before}, changed)

    @classmethod
    def seeded(cls, task: Task) -> "Lesson":
        return cls.between(task.files, edited(task.files, [task.wrong]))

    def implant(self, fact: str, store: Path) -> frozenset[str]:
        """Make the mistake before the gate's eyes and condemn it. Returns the failures' ids."""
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
            raise RemindError("The gate kept no fingerprint of the wrong fix.")
        return frozenset(ids)
