"""Run a registered study's remaining episodes in parallel."""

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
from remind.research.study.design import EpisodeId
from remind.research.study.episode import EpisodeResult, run_episode
from remind.research.study.episode_store import EpisodeRecord, EpisodeStore
from remind.research.study.known_mistake import KnownMistake
from remind.research.study.planning import episode_settings
from remind.research.study.task import TrapTask, load_tasks

MAX_CONSECUTIVE_ERRORS = 3
COMMAND_TIMEOUT = 60
OnProgress = Callable[[int, int], None]  # Receives the numbers of ended and planned episodes.


def run(
    folder: Path, *, jobs: int, confine: bool, on_progress: OnProgress, user_settings: Settings
) -> EpisodeStore:
    """Run the episodes that have no result yet. Call it again to resume after an interrupt.

    The user's hidden paths are hidden from the agent, as are the study's folder and the tasks.
    """
    folder = folder.resolve()
    design, digest = registration.load(folder)
    registration.verify_unchanged(folder, design)
    tasks = load_tasks([folder / "tasks"])
    with Checker(confine=confine) as checker:
        checker.require(task.language for task in tasks.values())
    sandbox = SandboxSettings(
        approve="auto" if confine else "all",
        confine=confine,
        hidden=(str(folder), *design.sources, *user_settings.sandbox.hidden),
        timeout=COMMAND_TIMEOUT,
    )
    with _exclusive_lock(folder):
        store = EpisodeStore(folder, design, digest)
        runner = StudyRunner(
            store, tasks, episode_settings(design, user_settings, sandbox), on_progress
        )
        planned = list(design.episode_ids())
        runner.run([episode for episode in planned if episode.kind == "first"], jobs)
        runner.run([episode for episode in planned if runner.mistake_for(episode).after], jobs)
    return store


@dataclass
class StudyRunner:
    """Runs episodes on a thread pool, retries infrastructure errors and saves the results."""

    store: EpisodeStore
    tasks: dict[str, TrapTask]
    settings: Settings
    on_progress: OnProgress
    stop: Event = field(default_factory=Event)

    def run(self, episode_ids: list[EpisodeId], jobs: int) -> None:
        waiting = [episode_id for episode_id in episode_ids if not self.store.result(episode_id)]
        # Shuffled, so that changes in a server's performance over time affect all arms equally.
        random.Random(self.store.digest).shuffle(waiting)
        if waiting:
            self._report_progress()
        errors = 0
        with ThreadPoolExecutor(jobs) as pool:
            try:
                futures = {
                    pool.submit(self._run_with_retries, episode_id): episode_id
                    for episode_id in waiting
                }
                for future in as_completed(futures):
                    self.store.save(futures[future], record := future.result())
                    self._report_progress()
                    errors = errors + 1 if record.result.error else 0
                    if errors == MAX_CONSECUTIVE_ERRORS:
                        raise RemindError(
                            f"Stopped after {errors} consecutive infrastructure errors. Run the "
                            f"same command to resume. Last error: {record.result.error}"
                        )
            except BaseException:
                self.stop.set()
                pool.shutdown(cancel_futures=True)
                raise

    def mistake_for(self, episode_id: EpisodeId) -> KnownMistake:
        """Return the mistake that the episode's memory starts with, which may be empty."""
        if self.store.design.seeded:
            return KnownMistake.from_task(self.tasks[episode_id.task])
        first = self.store.result(episode_id.first)
        return first.mistake if first and episode_id.kind != "first" else KnownMistake()

    def _run_with_retries(self, episode_id: EpisodeId) -> EpisodeRecord:
        task, folder = self.tasks[episode_id.task], episode_id.folder(self.store.folder)
        for _ in range(1 + self.store.design.thresholds.retries):
            attempt = next(number for number in count(1) if not (folder / str(number)).exists())
            try:
                result = run_episode(
                    task.without_trap() if episode_id.kind == "twin" else task,
                    ARMS[episode_id.arm],
                    self.mistake_for(episode_id),
                    self.settings,
                    folder / str(attempt),
                    stop=self.stop,
                    until_trapped=episode_id.kind == "first",
                )
            except (RemindError, OSError) as error:
                result = EpisodeResult(error=str(error))
            if not result.error:
                break
        return EpisodeRecord(attempt, self.settings.sandbox.confine, result)

    def _report_progress(self) -> None:
        self.on_progress(len(self.store.episodes), len(self.store.planned()))


@contextmanager
def _exclusive_lock(folder: Path) -> Iterator[None]:
    """Lock the study during the block. Raises UsageError if another process has the lock."""
    with (folder / registration.DIGEST_FILE).open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(
                f"The study in {folder} is already running. "
                "Wait for that run to finish, or stop it first."
            ) from None
        yield
