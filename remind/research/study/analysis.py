"""A study's figures, from its registration and logs alone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from remind.agent import events as e
from remind.agent import session_log
from remind.agent.stats import SessionStats
from remind.memory.events import MemoryFailed, Reviewed
from remind.research.study import registration
from remind.research.study.design import Comparison, Design, Slot, Thresholds
from remind.research.study.ledger import Ledger
from remind.research.study.statistics import Difference, holm, paired

Figures = dict[str, float]


@dataclass(frozen=True)
class Row:
    """An arm on the tasks or their twins. `means` are for an episode; tasks weigh alike."""

    arm: str
    episodes: int
    means: Figures


@dataclass(frozen=True)
class Finding:
    comparison: Comparison
    benefit: Difference | None
    missing: float
    holm: float = 1
    verdict: str = ""


@dataclass(frozen=True)
class Analysis:
    registration: str
    model: str
    memory_model: str
    seeded: bool
    counts: dict[str, int]
    arms: list[Row]
    twins: list[Row]
    findings: list[Finding]
    definitions: dict[str, str]
    thresholds: Thresholds


def analyze(folder: Path) -> Analysis:
    design, seal = registration.load(folder)
    ledger = Ledger(folder, design, seal)
    planned = ledger.planned()
    scored = {slot: _figures(ledger, slot) for slot in planned if ledger.result(slot)}
    firsts = [result for slot in scored if slot.kind == "first" and (result := ledger.result(slot))]
    entries = ledger.entries.values()
    counts = {
        "planned": len(planned),
        "ended": len(scored),
        "marked": len(entries) - len(scored),
        "retried": sum(entry.attempt > 1 for entry in entries),
        "unconfined": sum(not entry.confined for entry in entries),
        "first": len(firsts),
        "first_trapped": sum(bool(first.lesson.after) for first in firsts),
    }
    findings = [_compare(pair, planned, scored, design.thresholds) for pair in design.comparisons]
    return Analysis(
        seal,
        design.agent.model,
        design.memory.model if design.memory.agent else "off",
        design.seeded,
        counts,
        [*_rows("second", design, scored)],
        [*_rows("twin", design, scored)],
        [_judge(finding, findings, design.thresholds) for finding in findings],
        design.definitions,
        design.thresholds,
    )


def _figures(ledger: Ledger, slot: Slot) -> Figures:
    result, stats = ledger.entries[slot].result, SessionStats()
    events = [event for _, event in session_log.read(ledger.log(slot))]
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
        "advisories": stats.advisories,
        "reminders": sum(isinstance(event, e.Reminded) for event in events),
        "memory_faults": sum(map(_is_memory_fault, events)),
    }


def _is_memory_fault(event: e.Event) -> bool:
    return isinstance(event, MemoryFailed) or (isinstance(event, Reviewed) and bool(event.fault))


def _by_task(scored: dict[Slot, Figures], kind: str, arm: str, name: str) -> dict[str, list[float]]:
    scores = defaultdict(list)
    for slot, figures in scored.items():
        if (slot.kind, slot.arm) == (kind, arm):
            scores[slot.task].append(figures[name])
    return scores


def _rows(kind: str, design: Design, scored: dict[Slot, Figures]) -> Iterator[Row]:
    for arm in design.arms:
        if slots := [slot for slot in scored if (slot.kind, slot.arm) == (kind, arm)]:
            means = {
                name: fmean(map(fmean, _by_task(scored, kind, arm, name).values()))
                for name in scored[slots[0]]
            }
            yield Row(arm, len(slots), means)


def _compare(
    pair: Comparison, planned: list[Slot], scored: dict[Slot, Figures], limits: Thresholds
) -> Finding:
    kind = "twin" if pair.measure == "twin_completed" else "second"
    name = pair.measure.removeprefix("twin_")
    arms = [pair.against, pair.arm] if name == "repeated" else [pair.arm, pair.against]
    scores = [_by_task(scored, kind, arm, name) for arm in arms]
    lost = [slot not in scored for slot in planned if slot.kind == kind and slot.arm in arms]
    benefit = paired(*scores, alpha=limits.alpha, resamples=limits.resamples)
    return Finding(pair, benefit, missing=fmean(lost or [1]))


def _judge(finding: Finding, findings: list[Finding], limits: Thresholds) -> Finding:
    """A comparison that cannot be made stays in its family, so that the others gain nothing."""
    family = [other for other in findings if other.comparison.family == finding.comparison.family]
    p = holm([other.benefit.p if other.benefit else 1 for other in family])[family.index(finding)]
    benefit = finding.benefit
    if not benefit or benefit.tasks < limits.fewest_tasks or finding.missing > limits.most_missing:
        verdict = "not estimable"
    elif finding.comparison.measure == "twin_completed":
        verdict = "not timid" if benefit.low > -limits.timidity_margin else "may be timid"
    elif p < limits.alpha and benefit.low > 0 and round(benefit.mean, 9) >= limits.least_benefit:
        verdict = "supported"
    else:
        verdict = "not supported"
    return replace(finding, holm=p, verdict=verdict)
