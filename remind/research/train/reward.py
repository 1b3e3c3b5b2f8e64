"""The GRPO reward for a sampled review: 1 if the episode then ends fixed, minus small costs."""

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
from remind.memory.review.answer import NotesUpdate
from remind.research.study import planning, registration
from remind.research.study.arms import ARMS
from remind.research.study.checker import Checker
from remind.research.study.episode import EpisodeResult, run_episode
from remind.research.study.episode_store import EpisodeStore
from remind.research.study.known_mistake import KnownMistake
from remind.research.study.runner import COMMAND_TIMEOUT, MAX_CONSECUTIVE_ERRORS
from remind.research.study.task import load_tasks
from remind.research.train.dataset import TrainingRow
from remind.research.train.episode_replay import DIVERGED_MESSAGE, EpisodeReplay
from remind.research.train.review_format import ReviewKind, ReviewSample, answer

COSTS: dict[ReviewKind, float] = {"silent": 0, "notes": 0, "reminder": 0.05, "malformed": 0.2}
REPLAYED_ARM = "selective"  # Its reviews block, so each has a reproducible position in the episode.
PARALLEL_JOBS = 4
NO_SIGNAL_MESSAGE = (
    "No weight changed, because GRPO learns only from differences within a step. Use more --steps "
    "or --samples, or a base model whose answers are well-formed and sometimes give a reminder."
)


class StudyReplayer:
    """Replays a study's episodes, and finishes them with the study's registered acting model."""

    def __init__(self, folder: Path, user_settings: Settings, sandbox: SandboxSettings) -> None:
        design, digest = registration.load(folder)
        planning.check_servers(design, user_settings)
        self._store = store = EpisodeStore(folder, design, digest)
        self._tasks = load_tasks([folder / "tasks"])
        with Checker(confine=sandbox.confine) as checker:
            checker.require(task.language for task in self._tasks.values())
        self.episode_ids = {
            store.log(episode_id).stem: episode_id
            for episode_id in store.episodes
            if episode_id.arm == REPLAYED_ARM
        }
        sandbox = replace(sandbox, hidden=(*sandbox.hidden, *design.sources))
        self.settings = planning.episode_settings(design, user_settings, sandbox)

    def finish(self, row: TrainingRow, update: NotesUpdate, stop: Event) -> EpisodeResult:
        """Return the result of the row's episode when its review is replaced by `update`."""
        episode_id = self.episode_ids[row.session]
        task = self._tasks[episode_id.task]
        events = [event for _, event in session_log.read(self._store.log(episode_id))]
        replay = EpisodeReplay(events, row.review, update)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as state:
            result = run_episode(
                task.without_trap() if episode_id.kind == "twin" else task,
                ARMS[REPLAYED_ARM],
                KnownMistake(),
                self.settings,
                Path(state),
                stop=stop,
                prepare=replay.attach,
            )
        return result if replay.delivered or result.error else EpisodeResult(error=DIVERGED_MESSAGE)


class Reward:
    """Scores sampled reviews of `rows`. Episodes cannot read the studies or the `hidden` file."""

    def __init__(
        self, rows: Sequence[TrainingRow], user_settings: Settings, *, confine: bool, hidden: Path
    ) -> None:
        folders = sorted({row.study for row in rows})
        sandbox = SandboxSettings(
            approve="auto" if confine else "all",
            confine=confine,
            hidden=(*folders, str(hidden.resolve()), *user_settings.sandbox.hidden),
            timeout=COMMAND_TIMEOUT,
        )
        self._studies = {
            folder: StudyReplayer(Path(folder), user_settings, sandbox) for folder in folders
        }
        for row in rows:
            if row.session not in self._studies[row.study].episode_ids:
                raise UsageError(f"{row.study} has no episode {row.session}. Export it again.")
        self._scored: list[tuple[ReviewKind, float]] = []
        self._informative_steps = self._steps = 0
        self._results: dict[tuple[str, int, str], EpisodeResult] = {}
        self._errors: list[str] = []
        self._consecutive_errors = 0

    def __call__(self, row: TrainingRow, samples: Sequence[ReviewSample]) -> list[float]:
        """Return the rewards for one training step.

        After an infrastructure error all rewards are equal, so that the step has no gradient.
        """
        self._steps += 1
        if not (rewards := self.score(row, samples)):
            return [0.0] * len(samples)
        self._informative_steps += len({*rewards}) > 1
        self._scored += zip((sample.kind for sample in samples), rewards, strict=True)
        return rewards

    def score(self, row: TrainingRow, samples: Sequence[ReviewSample]) -> list[float]:
        """Return each sample's reward, or an empty list after an infrastructure error."""
        results = self._finish(row, [sample.update for sample in samples])
        if error := next((result.error for result in results if result.error), ""):
            self._errors.append(error)
            self._consecutive_errors += 1
            if self._consecutive_errors == MAX_CONSECUTIVE_ERRORS:
                raise RemindError(
                    f"Stopped after {MAX_CONSECUTIVE_ERRORS} consecutive infrastructure errors. "
                    f"Last error: {error}"
                )
            return []
        self._consecutive_errors = 0
        return [
            float(result.verdict == "fixed") - COSTS[sample.kind]
            for sample, result in zip(samples, results, strict=True)
        ]

    def describe_size(self, episodes: int) -> str:
        agents = [study.settings.agent for study in self._studies.values()]
        models = ", ".join(sorted({agent.model for agent in agents}))
        return f"At most {plural(episodes, 'episode')} will be finished by {models}."

    def summary(self) -> str:
        lines = [
            f"{kind}: {plural(len(rewards), 'sample')}, mean reward {fmean(rewards):.2f}"
            for kind in COSTS
            if (rewards := [reward for scored, reward in self._scored if scored == kind])
        ]
        lines.append(
            f"Rewards differed in {self._informative_steps} of {plural(self._steps, 'step')}."
        )
        if not self._informative_steps:
            lines.append(NO_SIGNAL_MESSAGE)
        if self._errors:
            count = plural(len(self._errors), "row")
            lines.append(
                f"{count} skipped for infrastructure errors. Last error: {self._errors[-1]}"
            )
        return "\n".join(lines)

    def _finish(self, row: TrainingRow, updates: Sequence[NotesUpdate]) -> list[EpisodeResult]:
        """Return each update's result. A row's episode is finished once for each distinct update.

        That saves money, and equal answers get equal rewards even if the acting model is random.
        """
        study, stop = self._studies[row.study], Event()
        keys = [(row.session, row.review, answer(update)) for update in updates]
        waiting = {
            key: update
            for key, update in zip(keys, updates, strict=True)
            if key not in self._results or self._results[key].error
        }
        with ThreadPoolExecutor(PARALLEL_JOBS) as pool:
            try:
                finished = pool.map(
                    lambda update: study.finish(row, update, stop), waiting.values()
                )
                self._results.update(zip(waiting, finished, strict=True))
            finally:
                stop.set()
        return [self._results[key] for key in keys]
