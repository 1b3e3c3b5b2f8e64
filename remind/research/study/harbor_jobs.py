"""Compare two Harbor jobs, paired by task. This reads their files and does not need Harbor."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from remind.core.errors import UsageError
from remind.core.files import read_text
from remind.core.text import one_line, plural
from remind.research.study import records
from remind.research.study.report import label, table
from remind.research.study.statistics import paired

VERSION = 1  # Of Harbor's result.json.
MEASURES = {
    "reward": ".1%",
    "trapped": ".1%",
    "cost_usd": ".4f",
    "tokens": ",.0f",
    "memory_tokens": ",.0f",
    "steps": ".1f",
    "advisories": ".1f",
    "reminders": ".1f",
    "memory_faults": ".1f",
}


@dataclass(frozen=True)
class HarborTrial:
    """One attempt at a task, from the result.json that Harbor wrote."""

    task: str
    checksum: str
    agent: str
    exception: str
    figures: dict[str, float]  # Empty if Harbor marks the reward as invalid.


def compare(job: Path, baseline: Path) -> str:
    """Return a Markdown report that compares `job` with `baseline`."""
    job_trials, baseline_trials = read_job(job), read_job(baseline)
    scored = [
        {trial.task for trial in trials if trial.figures}
        for trials in (job_trials, baseline_trials)
    ]
    if len(shared := scored[0] & scored[1]) < 2:
        raise UsageError(
            f"The jobs have {plural(len(shared), 'scored task')} in common. Pairing needs two."
        )
    checksums = {
        (trial.task, trial.checksum)
        for trial in job_trials + baseline_trials
        if trial.task in shared
    }
    changed = {task for task, count in Counter(task for task, _ in checksums).items() if count > 1}
    unpaired = {trial.task for trial in job_trials + baseline_trials} - shared
    facts = [_describe("Job", job, job_trials), _describe("Baseline", baseline, baseline_trials)]
    if unpaired:
        facts.append(f"Excluded, because not scored in both jobs: {_list_names(unpaired)}.")
    if changed:
        facts.append(f"**Not the same files** in every trial: {_list_names(changed)}.")

    header = ["measure", "tasks", "job", "baseline", "difference", "95% interval", "p"]
    sections = [
        "# Two Harbor jobs, paired by task",
        "\n".join(f"- {fact}" for fact in facts),
        table(header, _rows(job_trials, baseline_trials)),
        "Means per trial, with equal weight for each task. Only the reward is tested.",
    ]
    return "\n\n".join(sections) + "\n"


def read_job(folder: Path) -> list[HarborTrial]:
    trials = [_read_trial(path) for path in sorted(folder.glob("*/result.json"))]
    if not trials:
        raise UsageError(f"{folder} is not a Harbor job: no folder in it has a result.json.")
    if len(agents := {trial.agent for trial in trials}) > 1:
        raise UsageError(
            f"{folder} mixes agents: {_list_names(agents)}. Run each as a job of its own."
        )
    return trials


def _read_trial(path: Path) -> HarborTrial:
    text = read_text(path, records.SIZE_LIMIT)
    try:
        result = json.loads(text)
        if result.get("schema_version", VERSION) > VERSION:
            raise UsageError(
                f"{path} was written by a newer Harbor than remind can read. Upgrade remind."
            )
        agent = result["config"]["agent"]
        arguments = [f"{name}={json.dumps(value)}" for name, value in agent["kwargs"].items()]
        return HarborTrial(
            str(result["task_name"]),
            str(result["task_checksum"]),
            " ".join([result["agent_info"]["name"], agent["model_name"] or "", *sorted(arguments)]),
            str((result["exception_info"] or {}).get("exception_type", "")),
            _figures(result) if result["reward_valid"] else {},
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = one_line(f"{type(error).__name__}: {error}", 200)
        raise UsageError(f"{path} cannot be read as a Harbor trial ({cause}).") from None


def _figures(result: dict[str, Any]) -> dict[str, float]:
    rewards, usage = result["verifier_result"]["rewards"], result["agent_result"] or {}
    found = {**(usage.get("metadata") or {}), "cost_usd": usage.get("cost_usd"), **rewards}
    if "reward" not in rewards:  # A task may call its only reward by another name.
        if len(rewards) != 1:
            raise ValueError("it has several rewards, and none is named reward")
        (found["reward"],) = rewards.values()
    if usage.get("n_input_tokens") is not None:
        found["tokens"] = usage["n_input_tokens"] + (usage["n_output_tokens"] or 0)
    if isinstance(memory := found.get("memory"), dict):
        found["memory_tokens"] = sum(count for kind, count in memory.items() if kind != "cost")
    figures = {
        name: value
        for name in MEASURES
        if isinstance(value := found.get(name), int | float) and math.isfinite(value)
    }
    return figures if "reward" in figures else {}


def _rows(
    job_trials: list[HarborTrial], baseline_trials: list[HarborTrial]
) -> Iterator[list[object]]:
    for name, style in MEASURES.items():
        scores, against = _by_task(job_trials, name), _by_task(baseline_trials, name)
        if not (difference := paired(scores, against)):
            continue
        shared = scores.keys() & against.keys()
        means = [fmean(fmean(side[task]) for task in shared) for side in (scores, against)]
        yield [
            label(name),
            difference.tasks,
            *(format(mean, style) for mean in means),
            f"{difference.mean:+z{style}}",
            f"{difference.low:+z{style}} to {difference.high:+z{style}}",
            f"{difference.p:.4f}" if name == "reward" else "",
        ]


def _by_task(trials: list[HarborTrial], name: str) -> dict[str, list[float]]:
    scores = defaultdict(list)
    for trial in trials:
        if name in trial.figures:
            scores[trial.task].append(trial.figures[name])
    return scores


def _describe(role: str, folder: Path, trials: list[HarborTrial]) -> str:
    scored = sum(bool(trial.figures) for trial in trials)
    exceptions = Counter(trial.exception for trial in trials if trial.exception)
    ended = "".join(f"; {count:,} ended in {name}" for name, count in sorted(exceptions.items()))
    return (
        f"{role} `{folder.resolve().name}`: `{one_line(trials[0].agent, 300)}`. "
        f"{scored:,} of {plural(len(trials), 'trial')} scored{ended}."
    )


def _list_names(names: set[str]) -> str:
    return one_line(", ".join(sorted(names)), 300)
