"""What a sampled review is worth: whether its episode then ends fixed, less two small costs."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from threading import Event

from remind.agent import session_log
from remind.config.settings import SandboxSettings, Settings
from remind.core.errors import RemindError, UsageError
from remind.core.text import plural
from remind.memory.review.answer import Update
from remind.research.study import planning, registration
from remind.research.study.arms import ARMS
from remind.research.study.checker import Checker
from remind.research.study.episode import Result, play
from remind.research.study.ledger import Ledger
from remind.research.study.lesson import Lesson
from remind.research.study.runner import COMMAND_TIMEOUT, FAULTS_IN_A_ROW
from remind.research.study.task import load_tasks
from remind.research.train.replay import DIVERGED, Replay
from remind.research.train.rows import Row
from remind.research.train.wording import Kind, Sample, answer

COSTS: dict[Kind, float] = {"silent": 0, "notes": 0, "reminder": 0.05, "malformed": 0.2}
ARM = "selective"  # Its reviews block, so each has one place in the episode.
JOBS = 4


class Study:
    """A study's episodes, to be finished anew by the acting model that it registered."""

    def __init__(self, folder: Path, own: Settings, sandbox: SandboxSettings) -> None:
        design, seal = registration.load(folder)
        planning.check_servers(design, own)
        self._ledger = ledger = Ledger(folder, design, seal)
        self._tasks = load_tasks([folder / "tasks"])
        with Checker(confine=sandbox.confine) as checker:
            checker.require(task.language for task in self._tasks.values())
        self.slots = {ledger.log(slot).stem: slot for slot in ledger.entries if slot.arm == ARM}
        sandbox = replace(sandbox, hidden=(*sandbox.hidden, *design.sources))
        self.settings = Settings(design.agent, design.memory, sandbox)

    def finish(self, row: Row, update: Update, stop: Event) -> Result:
        """How the row's episode ends if its review is `update`."""
        slot = self.slots[row.session]
        task = self._tasks[slot.task]
        events = [event for _, event in session_log.read(self._ledger.log(slot))]
        replay = Replay(events, row.review, update)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as state:
            result = play(
                task.without_trap() if slot.kind == "twin" else task,
                ARMS[ARM],
                Lesson(),
                self.settings,
                Path(state),
                stop=stop,
                prepare=replay.take_over,
            )
        return result if replay.delivered or result.fault else Result(fault=DIVERGED)


class Reward:
    """Scores samples for `rows`. The episodes see neither the studies nor the `hidden` file."""

    def __init__(self, rows: Sequence[Row], own: Settings, *, confine: bool, hidden: Path) -> None:
        folders = sorted({row.study for row in rows})
        sandbox = SandboxSettings(
            approve="auto" if confine else "all",
            confine=confine,
            hidden=(*folders, str(hidden.resolve()), *own.sandbox.hidden),
            timeout=COMMAND_TIMEOUT,
        )
        self._studies = {folder: Study(Path(folder), own, sandbox) for folder in folders}
        for row in rows:
            if row.session not in self._studies[row.study].slots:
                raise UsageError(f"{row.study} has no episode {row.session}. Export it again.")
        self._scored: list[tuple[Kind, float]] = []
        self._faults: list[str] = []
        self._faults_in_a_row = 0

    def __call__(self, row: Row, samples: Sequence[Sample]) -> list[float]:
        """After a host fault all samples score alike, so that the model learns nothing from it."""
        results = self._finish(row, [sample.update for sample in samples])
        if fault := next((result.fault for result in results if result.fault), ""):
            self._faults.append(fault)
            self._faults_in_a_row += 1
            if self._faults_in_a_row == FAULTS_IN_A_ROW:
                raise RemindError(f"Stopped after {FAULTS_IN_A_ROW} host faults in a row: {fault}")
            return [0.0] * len(samples)
        self._faults_in_a_row = 0
        rewards = [
            float(result.verdict == "fixed") - COSTS[sample.kind]
            for sample, result in zip(samples, results, strict=True)
        ]
        self._scored += zip((sample.kind for sample in samples), rewards, strict=True)
        return rewards

    def size(self, episodes: int) -> str:
        agents = [study.settings.agent for study in self._studies.values()]
        models = ", ".join(sorted({agent.model for agent in agents}))
        return f"At most {plural(episodes, 'episode')} will be finished by {models}."

    def summary(self) -> str:
        lines = [
            f"{kind}: {plural(len(rewards), 'sample')}, mean reward {fmean(rewards):.2f}"
            for kind in COSTS
            if (rewards := [reward for scored, reward in self._scored if scored == kind])
        ]
        if self._faults:
            count = plural(len(self._faults), "step")
            lines.append(f"{count} lost to host faults. The last: {self._faults[-1]}")
        return "\n".join(lines)

    def _finish(self, row: Row, updates: Sequence[Update]) -> list[Result]:
        """Samples that come to the same share one episode, so that luck cannot part them."""
        study, stop = self._studies[row.study], Event()
        distinct = {answer(update): update for update in updates}
        with ThreadPoolExecutor(JOBS) as pool:
            try:
                played = pool.map(lambda update: study.finish(row, update, stop), distinct.values())
                results = dict(zip(distinct, played, strict=True))
            finally:
                stop.set()
        return [results[answer(update)] for update in updates]
