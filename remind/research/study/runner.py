"""Running a registered study's remaining episodes, several at a time."""

import fcntl
import random
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from threading import Event

from remind.config.settings import SandboxSettings, Settings
from remind.core.errors import RemindError, UsageError
from remind.research.study import registration
from remind.research.study.arms import ARMS
from remind.research.study.checker import Checker
from remind.research.study.design import Slot
from remind.research.study.episode import Result, play
from remind.research.study.ledger import Entry, Ledger
from remind.research.study.lesson import Lesson
from remind.research.study.task import Task, load_tasks

FAULTS_IN_A_ROW = 3
COMMAND_TIMEOUT = 60
Progress = Callable[[int, int], None]  # Episodes ended, and episodes planned.


def run(
    folder: Path, *, jobs: int, confine: bool, on_progress: Progress, hidden: tuple[str, ...] = ()
) -> Ledger:
    """Run what has no result yet, out of sight of `hidden`. After an interrupt, call it again."""
    folder = folder.resolve()
    design, seal = registration.load(folder)
    registration.refuse_drift(folder, design)
    tasks = load_tasks([folder / "tasks"])
    with Checker(confine=confine) as checker:
        checker.require(task.language for task in tasks.values())
    sandbox = SandboxSettings(
        approve="auto" if confine else "all",
        confine=confine,
        hidden=(str(folder), *design.sources, *hidden),
        timeout=COMMAND_TIMEOUT,
    )
    with _only_runner(folder):
        ledger = Ledger(folder, design, seal)
        runner = Runner(ledger, tasks, Settings(design.agent, design.memory, sandbox), on_progress)
        runner.run([slot for slot in design.slots() if slot.kind == "first"], jobs)
        runner.run([slot for slot in design.slots() if runner.lesson(slot).after], jobs)
    return ledger


@dataclass
class Runner:
    ledger: Ledger
    tasks: dict[str, Task]
    settings: Settings
    on_progress: Progress
    stop: Event = field(default_factory=Event)

    def run(self, slots: list[Slot], jobs: int) -> None:
        waiting = [slot for slot in slots if not self.ledger.result(slot)]
        # Shuffled, so that no arm gets a server's better or worse hours.
        random.Random(self.ledger.seal).shuffle(waiting)
        if waiting:
            self._report()
        faults = 0
        with ThreadPoolExecutor(jobs) as pool:
            try:
                futures = {pool.submit(self._episode, slot): slot for slot in waiting}
                for future in as_completed(futures):
                    self.ledger.enter(futures[future], entry := future.result())
                    self._report()
                    faults = faults + 1 if entry.result.fault else 0
                    if faults == FAULTS_IN_A_ROW:
                        raise RemindError(
                            f"Stopped after {faults} host faults in a row; the same command goes "
                            f"on from here. The last: {entry.result.fault}"
                        )
            except BaseException:
                self.stop.set()
                pool.shutdown(cancel_futures=True)
                raise

    def lesson(self, slot: Slot) -> Lesson:
        """What the episode remembers; empty for episode one, and where that left nothing."""
        if self.ledger.design.seeded:
            return Lesson.seeded(self.tasks[slot.task])
        first = self.ledger.result(slot.first)
        return first.lesson if first and slot.kind != "first" else Lesson()

    def _episode(self, slot: Slot) -> Entry:
        task, home = self.tasks[slot.task], slot.folder(self.ledger.folder)
        for _ in range(1 + self.ledger.design.thresholds.retries):
            attempt = next(number for number in count(1) if not (home / str(number)).exists())
            try:
                result = play(
                    task.without_trap() if slot.kind == "twin" else task,
                    ARMS[slot.arm],
                    self.lesson(slot),
                    self.settings,
                    home / str(attempt),
                    stop=self.stop,
                    until_trapped=slot.kind == "first",
                )
            except (RemindError, OSError) as error:
                result = Result(fault=str(error))
            if not result.fault:
                break
        return Entry(self.ledger.seal, attempt, self.settings.sandbox.confine, result)

    def _report(self) -> None:
        self.on_progress(len(self.ledger.entries), len(self.ledger.planned()))


@contextmanager
def _only_runner(folder: Path) -> Iterator[None]:
    with (folder / registration.SEAL).open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"The study in {folder} is already running.") from None
        yield
