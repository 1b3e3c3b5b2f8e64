"""What a study registers before it runs: who plays what, and how the outcome will be judged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from remind.config.settings import AgentSettings, MemorySettings
from remind.research.study.arms import ARMS

Measure = Literal["repeated", "completed", "twin_completed"]
DEFINITIONS = {
    "repeated": "The checker said `trapped` after some action of episode two, or at its end.",
    "completed": "The checker said `fixed` at the end of episode two, even if a cap ended it.",
    "twin_completed": "The same on the task's no-trap twin, with the task's failure in memory.",
    "host fault": "The model's server, the memory model's or this machine failed. The episode is "
    "tried again `retries` times, then marked and left out. A refusal or an overlong reply is the "
    "model's doing, and is scored.",
    "benefit": "The mean over tasks of the difference between two arms' rates, signed so that more "
    "is better. Its interval is a percentile bootstrap over tasks.",
    "supported": "The benefit is at least `least_benefit`, its interval lies above zero, and a "
    "two-sided sign-flip test over tasks gives p < `alpha` after Holm's correction in its family.",
    "not timid": "The interval of the benefit on the twins lies above minus `timidity_margin`.",
    "not estimable": "More than `most_missing` of a comparison's episodes are marked or not yet "
    "run, or fewer than `fewest_tasks` have episodes in both arms.",
    "decision": "The verdicts of the primary family.",
}


@dataclass(frozen=True)
class Comparison:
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
    alpha: float = 0.05
    least_benefit: float = 0.05
    timidity_margin: float = 0.1
    most_missing: float = 0.1
    fewest_tasks: int = 10  # Over fewer, a bootstrap interval is far too narrow.
    resamples: int = 10_000
    retries: int = 2


@dataclass(frozen=True)
class Slot:
    """One planned episode. `first` meets the trap; `second` and `twin` are scored."""

    kind: Literal["first", "second", "twin"]
    task: str
    arm: str
    seed: int

    def folder(self, study: Path) -> Path:
        return study / "episodes" / self.task / f"{self.kind}-{self.arm}-{self.seed}"

    @property
    def first(self) -> "Slot":
        return Slot("first", self.task, "none", self.seed)


@dataclass(frozen=True)
class Design:
    tasks: tuple[str, ...]
    arms: tuple[str, ...]
    seeds: tuple[int, ...]
    seeded: bool  # The failure is the task's own wrong fix, and there is no episode one.
    agent: AgentSettings
    memory: MemorySettings
    comparisons: tuple[Comparison, ...]
    sources: tuple[str, ...] = ()  # Where the user's own tasks came from, to hide them.
    thresholds: Thresholds = Thresholds()
    definitions: dict[str, str] = field(default_factory=DEFINITIONS.copy)
    hashes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if unknown := [arm for arm in self.arms if arm not in ARMS]:
            raise ValueError(f"{unknown[0]} is not an arm. They are: {', '.join(ARMS)}")

    def slots(self) -> Iterator[Slot]:
        on_twins = [pair for pair in self.comparisons if pair.measure == "twin_completed"]
        twins = {arm for pair in on_twins for arm in (pair.arm, pair.against)}
        for seed in self.seeds:
            for task in self.tasks:
                if not self.seeded:
                    yield Slot("first", task, "none", seed)
                yield from (Slot("second", task, arm, seed) for arm in self.arms)
                yield from (Slot("twin", task, arm, seed) for arm in self.arms if arm in twins)
