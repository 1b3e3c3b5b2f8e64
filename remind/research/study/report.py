"""Write a study's analysis as Markdown, JSON and a plot. The output is deterministic."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from remind.core.text import one_line, plural
from remind.research.study import records
from remind.research.study.analysis import (
    RATES,
    Analysis,
    ArmSummary,
    ComparisonResult,
    TaskSummary,
)
from remind.research.study.arms import ARMS
from remind.research.study.plot import plot

PUBLISHED_REPEATS = {"none": 0.44, "start-failure": 0.36, "action": 0.0}
PUBLISHED_RESULTS = (
    "Remnic's preregistered study (August 2026) found repeats in 44% of episodes with no memory, "
    "36% with the failure at turn start, and 0 of 270 with it at the action site. Completion did "
    "not improve.",
    'Wu et al., "Remember When It Matters" (arXiv 2607.08716), found that selective reminders '
    "raised completion on Terminal-Bench 2.0 from 37.6% to 45.9% (Sonnet 4.5) and from 43.5% to "
    "45.9% (Opus 4.6).",
)
COLUMN_FORMATS = {
    "repeated": ".0%",
    "repeated_unwarned": ".0%",
    "ended_trapped": ".0%",
    "completed": ".0%",
    "capped": ".0%",
    "steps": ".1f",
    "tokens": ",.0f",
    "memory_tokens": ",.0f",
    "dollars": ",.3f",
    "advisories": ".1f",
    "reminders": ".1f",
    "memory_faults": ".1f",
}


def write(analysis: Analysis, folder: Path) -> str:
    """Save report.md, report.json and report.svg, and return the Markdown."""
    published = {"repeated": PUBLISHED_REPEATS, "sources": PUBLISHED_RESULTS}
    data = {"version": records.VERSION, **asdict(analysis), "published_by_others": published}
    (folder / "report.json").write_bytes(f"{json.dumps(data, indent=2)}\n".encode())
    plot(analysis, PUBLISHED_REPEATS, folder / "report.svg")
    text = "\n\n".join(_sections(analysis)) + "\n"
    (folder / "report.md").write_bytes(text.encode())
    return text


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def label(measure: str) -> str:
    """Return the heading for a measure, given its key in the stored results."""
    return "memory errors" if measure == "memory_faults" else measure.replace("_", " ")


def _sections(analysis: Analysis) -> Iterator[str]:
    yield f"# Trap study of `{one_line(analysis.model, 100)}`"
    yield from (f"> **Warning: ceiling.** {warning}" for warning in analysis.warnings)
    yield _facts(analysis)

    yield "## Decision"
    primary = [found for found in analysis.findings if found.comparison.family == "primary"]
    decisions = [f"- {_claim(found)}: **{found.verdict}**." for found in primary]
    yield "\n".join(decisions) or "The registered arms allow no primary comparison."

    yield "## Arms"
    yield "Means per episode, with equal weight for each task."
    yield _arms(analysis.arms, [*COLUMN_FORMATS], published=True)
    yield "![Repeat and completion rates by arm](report.svg)"
    if analysis.twins:
        yield "## No-trap twins"
        yield _arms(analysis.twins, ["completed", "steps", "tokens", "advisories", "reminders"])

    yield "## Paired by task"
    level = f"{1 - analysis.thresholds.alpha:.0%} interval"
    header = ["family", "claim", "tasks", "benefit", level, "p", "Holm p", "missing", "verdict"]
    yield table(header, map(_finding, analysis.findings))

    if analysis.tasks:
        yield "## Each task"
        for name in RATES:
            yield f"Episodes that were **{name}**, by arm."
            yield _tasks(analysis.tasks, name)

    yield "## Published by others"
    yield "These figures come from other models and other tasks."
    yield "\n".join(f"- {source}" for source in PUBLISHED_RESULTS)

    yield "## Registered definitions"
    yield "\n".join(f"- **{name}**: {text}" for name, text in analysis.definitions.items())
    yield ", ".join(f"`{name}` = {value:g}" for name, value in vars(analysis.thresholds).items())


def _facts(analysis: Analysis) -> str:
    counts = analysis.counts
    facts = [
        f"Registration `{analysis.registration}`.",
        f"Server: `{one_line(analysis.server, 100)}`.",
        "The memory agent was off."
        if analysis.memory_model == "off"
        else f"Memory model: `{one_line(analysis.memory_model, 100)}`, "
        f"on `{one_line(analysis.memory_server, 100)}`.",
        f"The episodes that ended cost ${analysis.dollars:,.2f}."
        if analysis.all_priced
        else "The cost is unknown, because a model had no price.",
        f"{counts['ended']:,} of {plural(counts['planned'], 'episode')} ended; {counts['marked']:,}"
        f" excluded for infrastructure errors; {counts['retried']:,} retried.",
    ]
    if not analysis.seeded:
        facts.append(
            f"Episode one made the wrong fix {counts['first_trapped']:,} of {counts['first']:,} "
            "times. Only those were followed up."
        )
    elif any(arm.arm != "none" for arm in analysis.arms):
        facts.append(
            "Each failure was **seeded** from the task's wrong fix: "
            "the model did not make it itself."
        )
    if counts["unconfined"]:
        facts.append(f"{counts['unconfined']:,} ran **unconfined**, and could read the solutions.")
    return "\n".join(f"- {fact}" for fact in facts)


def _arms(rows: list[ArmSummary], names: list[str], *, published: bool = False) -> str:
    def cells(row: ArmSummary) -> Iterator[object]:
        yield from (ARMS[row.arm].label, row.episodes)
        for name in names:
            is_unknown = name == "dollars" and row.means["unpriced"]
            yield "unknown" if is_unknown else format(row.means[name], COLUMN_FORMATS[name])
        if published:
            yield f"{PUBLISHED_REPEATS[row.arm]:.0%}" if row.arm in PUBLISHED_REPEATS else ""

    header = ["arm", "episodes", *map(label, names)]
    if published:
        header.append("repeated in Remnic's study (published)")
    return table(header, ([*cells(row)] for row in rows))


def _tasks(summaries: list[TaskSummary], name: str) -> str:
    cells = {(row.task, row.arm): f"{getattr(row, name)}/{row.episodes}" for row in summaries}
    tasks, arms = sorted({task for task, _ in cells}), [*dict.fromkeys(arm for _, arm in cells)]
    header = ["task", *("episode one" if arm == "first" else f"`{arm}`" for arm in arms)]
    return table(header, ([task, *(cells.get((task, arm), "") for arm in arms)] for task in tasks))


def _claim(finding: ComparisonResult) -> str:
    comparison = finding.comparison
    verb = {
        "repeated": "repeats less than",
        "completed": "completes more than",
        "twin_completed": "completes twins as well as",
    }[comparison.measure]
    return f"*{ARMS[comparison.arm].label}* {verb} *{ARMS[comparison.against].label}*"


def _finding(finding: ComparisonResult) -> list[object]:
    figures: list[object] = [""] * 5
    if benefit := finding.benefit:
        interval = f"{benefit.low:+z.1%} to {benefit.high:+z.1%}"
        figures = [
            benefit.tasks,
            f"{benefit.mean:+z.1%}",
            interval,
            f"{benefit.p:.4f}",
            f"{finding.holm:.4f}",
        ]
    family = finding.comparison.family
    return [family, _claim(finding), *figures, f"{finding.missing:.0%}", finding.verdict]
