"""Which episodes have ended, and how. An episode with no entry is still to be run."""

from dataclasses import dataclass
from pathlib import Path

from remind.core.errors import UsageError
from remind.research.study import records
from remind.research.study.design import Design, Slot
from remind.research.study.episode import Result

FILE = "result.json"


@dataclass(frozen=True)
class Entry:
    registration: str
    attempt: int  # Every attempt keeps its own folder, named by its number.
    confined: bool
    result: Result


class Ledger:
    def __init__(self, folder: Path, design: Design, seal: str) -> None:
        self.folder, self.design, self.seal = folder, design, seal
        self.entries: dict[Slot, Entry] = {}
        for slot in design.slots():
            if (path := slot.folder(folder) / FILE).exists():
                self.entries[slot] = records.read(path, Entry)
                if self.entries[slot].registration != seal:
                    raise UsageError(f"{path} belongs to another registration.")

    def enter(self, slot: Slot, entry: Entry) -> None:
        records.write(slot.folder(self.folder) / FILE, entry)
        self.entries[slot] = entry

    def result(self, slot: Slot) -> Result | None:
        """The episode's result, unless it has not run or is marked as a host fault."""
        entry = self.entries.get(slot)
        return entry.result if entry and not entry.result.fault else None

    def planned(self) -> list[Slot]:
        """Where episode one avoided the trap there is no failure to repeat, and nothing follows."""
        return [
            slot
            for slot in self.design.slots()
            if slot.kind == "first" or not (first := self.result(slot.first)) or first.lesson.after
        ]

    def log(self, slot: Slot) -> Path:
        attempt = slot.folder(self.folder) / str(self.entries[slot].attempt)
        if not (logs := [*attempt.glob("sessions/*.jsonl")]):
            raise UsageError(f"{attempt} has lost its event log.")
        return logs[0]
