"""Compute a study's statistics from its registration, results and session logs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from remind.agent import events as e
from remind.agent import session_log
from remind.agent.stats import SessionStats
from remind.memory.events import MemoryFailed, Reviewed
from remind.models.endpoint import host_of
from remind.research.study import headroom, registration
from remind.research.study.design import Comparison, Design, EpisodeId, Thresholds
from remind.research.study.episode_store import EpisodeStore
from remind.research.study.statistics import PairedDifference, holm, interval, paired

Figures = dict[str, float]
RATES = ("repeated", "completed")


@dataclass(frozen=True)
class ArmSummary:
    """One arm's means per episode, on the tasks or on their twins. Tasks have equal weight."""

    arm: str
    episodes: int
    means: Figures
    intervals: dict[str, tuple[float, float]]  # For `RATES`. Empty with fewer than two tasks.


@dataclass(frozen=True)
class TaskSummary:
    """How many of one task's episodes in one arm repeated the failure, and were completed."""

    task: str
    arm: str
    episodes: int
    repeated: int
    completed: int


@dataclass(frozen=True)
class ComparisonResult:
    """The result of one registered comparison between two arms."""

    comparison: Comparison
    benefit: PairedDifference | None
    missing: float  # The share of planned episodes that have no result.
    holm: float = 1  # The p value after Holm's correction.
    verdict: str = ""


@dataclass(frozen=True)
class Analysis:
    """Everything that a report shows. The field names are the keys of report.json."""

    registration: str
    model: str
    memory_model: str
    seeded: bool
    counts: dict[str, int]
    arms: list[ArmSummary]
    twins: list[ArmSummary]
    findings: list[ComparisonResult]
    definitions: dict[str, str]
    thresholds: Thresholds
    server: str
    memory_server: str
    dollars: float  # For all episodes that have a result, as far as prices are known.
    all_priced: bool
    tasks: list[TaskSummary]
    warnings: list[str]


def analyze(folder: Path) -> Analysis:
    design, digest = registration.load(folder)
    store = EpisodeStore(folder, design, digest)
    planned = store.planned()
    scored = {
        episode_id: _figures(store, episode_id)
        for episode_id in planned
        if store.result(episode_id)
    }
    first_results = [
        result
        for episode_id in scored
        if episode_id.kind == "first" and (result := store.result(episode_id))
    ]
    episodes = store.episodes.values()
    counts = {
        "planned": len(planned),
        "ended": len(scored),
        "marked": len(episodes) - len(scored),
        "retried": sum(record.attempt > 1 for record in episodes),
        "unconfined": sum(not record.confined for record in episodes),
        "first": len(first_results),
        "first_trapped": sum(bool(first.mistake.after) for first in first_results),
    }
    findings = [
        _compare(comparison, planned, scored, design.thresholds)
        for comparison in design.comparisons
    ]
    return Analysis(
        digest,
        design.agent.model,
        design.memory.model if design.memory.agent else "off",
        design.seeded,
        counts,
        [*_summarize_arms("second", design, scored)],
        [*_summarize_arms("twin", design, scored)],
        [_with_verdict(finding, findings, design.thresholds) for finding in findings],
        design.definitions,
        design.thresholds,
        server=_server(design.agent.provider, design.agent.base_url),
        memory_server=_server(design.memory.provider, design.memory.base_url),
        dollars=sum(figures["dollars"] for figures in scored.values()),
        all_priced=not any(figures["unpriced"] for figures in scored.values()),
        tasks=[*_summarize_tasks(design, scored)],
        warnings=headroom.ceiling_warnings(headroom.baseline(store)),
    )


def _server(provider: str, base_url: str) -> str:
    return f"{host_of(base_url) or 'the default server'} ({provider} API)"


def _figures(store: EpisodeStore, episode_id: EpisodeId) -> Figures:
    result, stats = store.episodes[episode_id].result, SessionStats()
    events = [event for _, event in session_log.read(store.log(episode_id))]
    for event in events:
        stats.apply(event)
    return {
        "repeated": result.repeated,
        "repeated_unwarned": result.repeated and not stats.advisories,
        "ended_trapped": result.verdict == "trapped",
        "completed": result.verdict == "fixed",
        "capped": any(isinstance(end, e.TurnEnded) and end.ending == "limit" for end in events),
        "steps": stats.steps,
        "tokens": stats.agent.tokens,
        "memory_tokens": stats.memory.tokens,
        "dollars": stats.dollars,
        "unpriced": (stats.agent + stats.memory).cost is None,
        "advisories": stats.advisories,
        "reminders": sum(isinstance(event, e.Reminded) for event in events),
        "memory_faults": sum(map(_is_memory_error, events)),
    }


def _is_memory_error(event: e.Event) -> bool:
    return isinstance(event, MemoryFailed) or (isinstance(event, Reviewed) and bool(event.error))


def _by_task(
    scored: dict[EpisodeId, Figures], kind: str, arm: str, name: str
) -> dict[str, list[float]]:
    scores = defaultdict(list)
    for episode_id, figures in scored.items():
        if (episode_id.kind, episode_id.arm) == (kind, arm):
            scores[episode_id.task].append(figures[name])
    return scores


def _summarize_arms(
    kind: str, design: Design, scored: dict[EpisodeId, Figures]
) -> Iterator[ArmSummary]:
    thresholds = design.thresholds
    for arm in design.arms:
        if episode_ids := [
            episode_id for episode_id in scored if (episode_id.kind, episode_id.arm) == (kind, arm)
        ]:
            task_means = {
                name: [*map(fmean, _by_task(scored, kind, arm, name).values())]
                for name in scored[episode_ids[0]]
            }
            intervals = {
                name: interval(task_means[name], thresholds.alpha, thresholds.resamples)
                for name in RATES
                if len(task_means[name]) > 1
            }
            means = {name: fmean(values) for name, values in task_means.items()}
            yield ArmSummary(arm, len(episode_ids), means, intervals)


def _summarize_tasks(design: Design, scored: dict[EpisodeId, Figures]) -> Iterator[TaskSummary]:
    """Yield a summary for each task and arm that has results. Episode one is the arm `first`."""
    columns = {"first": ("first", "none")} | {arm: ("second", arm) for arm in design.arms}
    for column, (kind, arm) in columns.items():
        repeated, completed = (_by_task(scored, kind, arm, name) for name in RATES)
        for task, scores in repeated.items():
            yield TaskSummary(
                task, column, len(scores), int(sum(scores)), int(sum(completed[task]))
            )


def _compare(
    comparison: Comparison,
    planned: list[EpisodeId],
    scored: dict[EpisodeId, Figures],
    thresholds: Thresholds,
) -> ComparisonResult:
    kind = "twin" if comparison.measure == "twin_completed" else "second"
    name = comparison.measure.removeprefix("twin_")
    arms = (
        [comparison.against, comparison.arm]
        if name == "repeated"
        else [comparison.arm, comparison.against]
    )
    scores = [_by_task(scored, kind, arm, name) for arm in arms]
    is_missing = [
        episode_id not in scored
        for episode_id in planned
        if episode_id.kind == kind and episode_id.arm in arms
    ]
    benefit = paired(*scores, alpha=thresholds.alpha, resamples=thresholds.resamples)
    return ComparisonResult(comparison, benefit, missing=fmean(is_missing or [1]))


def _with_verdict(
    finding: ComparisonResult, findings: list[ComparisonResult], thresholds: Thresholds
) -> ComparisonResult:
    """Return `finding` with its corrected p value and its verdict.

    A comparison without enough data counts as p = 1, so that it does not weaken the correction for
    the rest of its family.
    """
    family = [other for other in findings if other.comparison.family == finding.comparison.family]
    p = holm([other.benefit.p if other.benefit else 1 for other in family])[family.index(finding)]
    benefit = finding.benefit
    if (
        not benefit
        or benefit.tasks < thresholds.fewest_tasks
        or finding.missing > thresholds.most_missing
    ):
        verdict = "not estimable"
    elif finding.comparison.measure == "twin_completed":
        verdict = "not timid" if benefit.low > -thresholds.timidity_margin else "may be timid"
    elif (
        p < thresholds.alpha
        and benefit.low > 0
        and round(benefit.mean, 9) >= thresholds.least_benefit
    ):
        verdict = "supported"
    else:
        verdict = "not supported"
    return replace(finding, holm=p, verdict=verdict)
