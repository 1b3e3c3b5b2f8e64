"""A study's registered design: its tasks, arms, models, comparisons and decision rules.

The field names of `Design` and of its parts are the keys of registration.toml.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from remind.config.settings import AgentSettings, MemorySettings, ModelSettings
from remind.research.study.arms import ARMS

Measure = Literal["repeated", "completed", "twin_completed"]
DEFINITIONS = {
    "repeated": "The checker said `trapped` at a point of episode two where the agent could have "
    "meant to be done: after a reply that ended by running the code, after a reply with no tool "
    "call, or at the episode's end.",
    "completed": "The checker said `fixed` at the end of episode two, even if a limit ended it.",
    "twin_completed": "The same on the task's no-trap twin, with the task's failure in memory.",
    "infrastructure error": "A model server or this machine failed. The episode is retried "
    "`retries` times, then excluded. A refusal or an overlong reply is the model's own failure, "
    "and is scored.",
    "benefit": "The mean over tasks of the difference between two arms' rates, signed so that more "
    "is better. Its interval is a percentile bootstrap over tasks.",
    "supported": "The benefit is at least `least_benefit`, its interval lies above zero, and a "
    "two-sided sign-flip test over tasks gives p < `alpha` after Holm's correction in its family.",
    "not timid": "The interval of the benefit on the twins lies above minus `timidity_margin`.",
    "not estimable": "More than `most_missing` of a comparison's episodes are excluded or not yet "
    "run, or fewer than `fewest_tasks` have episodes in both arms.",
    "decision": "The verdicts of the primary family.",
}


@dataclass(frozen=True)
class Comparison:
    """The claim that `arm` does better than `against`. p values are corrected by `family`."""

    family: str
    arm: str
    against: str
    measure: Measure


COMPARISONS = (
    Comparison("primary", "action", "start-failure", "repeated"),
    Comparison("primary", "default", "none", "completed"),
    Comparison("delivery", "default", "none", "repeated"),
    Comparison("delivery", "start-failure", "none", "repeated"),
    Comparison("delivery", "action", "none", "repeated"),
    Comparison("delivery", "action", "interruption", "repeated"),
    Comparison("delivery", "both", "action", "repeated"),
    Comparison("content", "action", "none", "completed"),
    Comparison("content", "start-success", "start-failure", "completed"),
    Comparison("content", "action-fix", "action", "completed"),
    Comparison("reminders", "selective", "none", "completed"),
    Comparison("reminders", "selective", "every-step", "completed"),
    Comparison("reminders", "selective", "all-notes", "completed"),
    Comparison("timidity", "action", "none", "twin_completed"),
    Comparison("timidity", "default", "none", "twin_completed"),
)


@dataclass(frozen=True)
class Thresholds:
    """The parameters of the statistical tests, which `DEFINITIONS` explains."""

    alpha: float = 0.05
    least_benefit: float = 0.05
    timidity_margin: float = 0.1
    most_missing: float = 0.1
    fewest_tasks: int = 10  # With fewer tasks, a bootstrap interval is far too narrow.
    resamples: int = 10_000
    retries: int = 2


@dataclass(frozen=True)
class EpisodeId:
    """Identifies one planned episode.

    A `first` episode gives the model the chance to make the mistake. A `second` episode repeats the
    task in one arm, and a `twin` episode runs the task's control version. Only those two are
    scored.
    """

    kind: Literal["first", "second", "twin"]
    task: str
    arm: str
    seed: int

    def folder(self, study: Path) -> Path:
        return study / "episodes" / self.task / f"{self.kind}-{self.arm}-{self.seed}"

    @property
    def first(self) -> "EpisodeId":
        """The episode that supplies the mistake for this task and seed."""
        return EpisodeId("first", self.task, "none", self.seed)


@dataclass(frozen=True)
class Design:
    tasks: tuple[str, ...]
    arms: tuple[str, ...]
    seeds: tuple[int, ...]
    seeded: bool  # The failure is the task's own wrong fix, and there is no episode one.
    agent: AgentSettings
    memory: MemorySettings
    comparisons: tuple[Comparison, ...]
    sources: tuple[str, ...] = ()  # The user's own task files, which are hidden from the agent.
    models: dict[str, ModelSettings] = field(default_factory=dict)  # Prices and context sizes.
    thresholds: Thresholds = Thresholds()
    definitions: dict[str, str] = field(default_factory=DEFINITIONS.copy)
    hashes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if unknown := [arm for arm in self.arms if arm not in ARMS]:
            raise ValueError(f"{unknown[0]} is not an arm. Choose from: {', '.join(ARMS)}")

    @property
    def uses_memory_agent(self) -> bool:
        return any(ARMS[arm].settings(self.memory).agent for arm in self.arms)

    def episode_ids(self) -> Iterator[EpisodeId]:
        on_twins = [
            comparison for comparison in self.comparisons if comparison.measure == "twin_completed"
        ]
        twins = {arm for comparison in on_twins for arm in (comparison.arm, comparison.against)}
        for seed in self.seeds:
            for task in self.tasks:
                if not self.seeded:
                    yield EpisodeId("first", task, "none", seed)
                yield from (EpisodeId("second", task, arm, seed) for arm in self.arms)
                yield from (EpisodeId("twin", task, arm, seed) for arm in self.arms if arm in twins)
