"""Whether a study could show an effect, given how the model does without memory."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from remind.core.text import plural
from remind.research.study.design import COMPARISONS, Thresholds
from remind.research.study.episode import EpisodeResult
from remind.research.study.episode_store import EpisodeStore

CEILING = 0.1  # If no more than this share of episodes go wrong, memory has too little to improve.
Baseline = Mapping[str, Sequence[EpisodeResult]]  # For each task, its episodes without memory.


@dataclass(frozen=True)
class Headroom:
    """How often the model goes wrong in one way without memory."""

    failure: str  # What the model did, such as "made the wrong fix".
    effect: str  # What a study would show, such as "fewer repeats".
    rate: float  # The mean over tasks.
    tasks: int  # The number of tasks on which it happened at least once.

    @property
    def at_ceiling(self) -> bool:
        return round(self.rate, 9) <= CEILING

    def __str__(self) -> str:
        return (
            f"Without memory, the model {self.failure} in {self.rate:.0%} of episodes, "
            f"on {plural(self.tasks, 'task')}."
        )


def baseline(store: EpisodeStore) -> Baseline:
    """Return the results without memory: the scored episodes', or else the first attempts'.

    Twins, the control versions of the tasks, are not counted. A scored episode follows only a first
    attempt that was trapped, so a ceiling among the first attempts would not show in them.
    """
    found: dict[str, dict[str, list[EpisodeResult]]] = {"first": {}, "second": {}, "twin": {}}
    for episode_id in store.design.episode_ids():
        if episode_id.arm == "none" and (result := store.result(episode_id)):
            found[episode_id.kind].setdefault(episode_id.task, []).append(result)
    if found["first"] and measure(found["first"])[0].at_ceiling:
        return found["first"]
    return found["second"] or found["first"]


def measure(results: Baseline) -> tuple[Headroom, Headroom]:
    """Return the headroom for repeats and for completion. There must be at least one result."""
    repeated = [fmean(each.repeated for each in task) for task in results.values()]
    failed = [fmean(each.verdict != "fixed" for each in task) for task in results.values()]
    return (
        Headroom("made the wrong fix", "fewer repeats", fmean(repeated), sum(map(bool, repeated))),
        Headroom("did not complete", "more completions", fmean(failed), sum(map(bool, failed))),
    )


def ceiling_warnings(results: Baseline) -> list[str]:
    return [
        f"{headroom} That leaves too little room to show {headroom.effect}, so the lack of an "
        "effect says nothing about memory."
        for headroom in (measure(results) if results else ())
        if headroom.at_ceiling
    ]


def tasks_needed(thresholds: Thresholds) -> int:
    """Return the fewest tasks that must improve for a primary claim to be supported on its own.

    If n tasks improve and none gets worse, the sign-flip test gives p = 2 / 2**n.
    """
    family = sum(comparison.family == "primary" for comparison in COMPARISONS)
    return math.floor(math.log2(2 * family / thresholds.alpha)) + 1


def assess(results: Baseline, thresholds: Thresholds) -> Iterator[str]:
    """Yield paragraphs that say whether a study of these tasks could show anything."""
    needed, (repeats, completions) = tasks_needed(thresholds), measure(results)
    possible = []
    for headroom in (repeats, completions):
        if headroom.at_ceiling:
            yield f"{headroom} That is a ceiling: it leaves no room to show {headroom.effect}."
        elif headroom.tasks < needed:
            yield f"{headroom} To show {headroom.effect}, at least {needed} tasks must improve."
        else:
            yield str(headroom)
            possible.append(headroom.effect)
    if completions.rate == 1:
        yield "No episode was completed. The tasks may be too hard, or the limits too low."

    if len(results) < thresholds.fewest_tasks:
        yield f"A study could show nothing: it needs at least {thresholds.fewest_tasks} tasks."
    elif not possible:
        yield (
            "A study of these tasks is unlikely to show anything on this model. Choose harder "
            "tasks (`remind study tasks`), or use more --seeds to find rare failures."
        )
    else:
        yield f"A study of these tasks could show {' and '.join(possible)} on this model."
        if repeats.tasks < thresholds.fewest_tasks:
            yield (
                "Register it with --seeded, which puts each task's wrong fix in memory. Otherwise, "
                "the model's first attempt must make that fix on at "
                f"least {thresholds.fewest_tasks} tasks."
            )
