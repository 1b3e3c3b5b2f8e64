"""Train a small memory model.

Export logged reviews, distil them into a model (sft), then tune its reminders (grpo).
"""

from __future__ import annotations

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from remind.cli.commands.flags import current_root, settings_from
from remind.core.errors import MissingExtra, UsageError
from remind.core.text import plural, printable

if TYPE_CHECKING:
    from remind.research.train.dataset import TrainingRow
    from remind.research.train.student import Student

TRAINING_PACKAGES = ("datasets", "peft", "torch", "transformers", "trl")
NOTHING_HELD_OUT = "No task is held out, so nothing was measured. Export reviews of more tasks."


def configure(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(required=True, metavar="STEP")

    def step(name: str, summary: str) -> ArgumentParser:
        parser = steps.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        parser.add_argument("rows", metavar="ROWS", type=Path, help="the file of training rows")
        return parser

    def trainer(name: str, summary: str, rate: float) -> ArgumentParser:
        parser = step(name, summary)
        add = parser.add_argument
        add("out", metavar="DIR", type=Path, help="a new folder for the trained model")
        add("--base", required=True, metavar="MODEL", help="a model's folder or Hugging Face name")
        add("--steps", type=_count, metavar="N", help="default: one pass over the rows")
        add("--learning-rate", type=_rate, default=rate, metavar="RATE", help=f"({rate:g})")
        add("--max-tokens", type=_count, default=512, metavar="N", help="of one answer (512)")
        return parser

    exporting = step("export", "write logged reviews as training rows")
    exporting.set_defaults(step=export)
    exporting.add_argument(
        "sources",
        nargs="*",
        type=Path,
        metavar="DIR",
        help="repositories and study folders (default: this repository)",
    )

    distilling = trainer(
        "sft", "distil the rows into a model, and score it on held-out tasks", 2e-4
    )
    distilling.set_defaults(step=sft)
    distilling.add_argument(
        "--batch", type=_count, default=8, metavar="N", help="rows per step (8)"
    )

    tuning = trainer("grpo", "tune when a model gives reminders, rewarding fixed episodes", 1e-5)
    tuning.set_defaults(step=grpo)
    add = tuning.add_argument
    add("--samples", type=_count, default=8, metavar="N", help="reviews compared in a step (8)")
    add("--no-sandbox", action="store_true", help="do not confine the episodes")
    add("--base-url", dest="agent.base_url", metavar="URL", help="trust this server with your key")


def run(args: Namespace) -> int:
    args.step(args)
    return 0


def export(args: Namespace) -> None:
    from remind.core.paths import find_root
    from remind.research.study.registration import REGISTRATION_FILE
    from remind.research.train import dataset
    from remind.research.train.review_export import from_repository, from_study

    sources = []
    for source in args.sources or [current_root()]:
        if not source.is_dir():
            raise UsageError(f"{source} is not a repository or a study's folder.")
        sources.append(
            source.resolve() if (source / REGISTRATION_FILE).exists() else find_root(source)
        )
    found = {
        (row.session, row.review): row
        for source in sources
        for row in (from_study if (source / REGISTRATION_FILE).exists() else from_repository)(
            source
        )
    }
    if not found:
        raise UsageError(
            f"The memory agent has made no reviews in {', '.join(map(str, sources))}. "
            "Nothing was exported. Run tasks there with the memory agent on, "
            "or name another repository or a study's folder."
        )
    dataset.write(args.rows, found.values())
    print(f"Wrote {args.rows}\n{_summary([*found.values()])}")


def sft(args: Namespace) -> None:
    student, rows = _load(args, _read_rows(args))
    print(_summary(rows), flush=True)

    from remind.research.train.evaluation import evaluate
    from remind.research.train.scores import table
    from remind.research.train.sft import distil

    training = [row for row in rows if not row.held_out]
    held_out = [row for row in rows if row.held_out]
    before = evaluate(student, held_out, args.max_tokens) if held_out else []
    distil(student, training, args.out, steps=args.steps, batch=args.batch, rate=args.learning_rate)
    if held_out:
        print(table(before, evaluate(student, held_out, args.max_tokens)))
    else:
        print(NOTHING_HELD_OUT)


def grpo(args: Namespace) -> None:
    from remind.research.train.reward import Reward

    if args.samples < 2:
        raise UsageError("--samples should be at least 2: GRPO compares samples with each other.")
    rows = [row for row in _read_rows(args) if row.study]
    if all(row.held_out for row in rows):
        raise UsageError(
            f"{args.rows} has no training row from a study's `selective` arm. "
            "Run a study with that arm, and export its reviews."
        )
    user_settings = settings_from(args, current_root())
    reward = Reward(rows, user_settings, confine=not args.no_sandbox, hidden=args.rows)
    student, rows = _load(args, rows)
    training = [row for row in rows if not row.held_out]
    held_out = [row for row in rows if row.held_out]
    size = reward.describe_size(args.samples * (args.steps or len(training)) + 2 * len(held_out))
    print(f"{_summary(rows)}\n{printable(size)}", flush=True)

    from remind.research.train.evaluation import evaluate
    from remind.research.train.grpo import tune
    from remind.research.train.scores import table

    before = evaluate(student, held_out, args.max_tokens) if held_out else []
    tune(
        student,
        training,
        reward,
        args.out,
        steps=args.steps,
        samples=args.samples,
        rate=args.learning_rate,
        answer_tokens=args.max_tokens,
    )
    if held_out:
        after = evaluate(student, held_out, args.max_tokens)
        scored = [
            reward.score(row, [old.written, new.written])
            for row, old, new in zip(held_out, before, after, strict=True)
        ]
        print(table(before, after, [(old, new) for old, new in filter(None, scored)]))
    else:
        print(NOTHING_HELD_OUT)
    print(printable(reward.summary()))


def _read_rows(args: Namespace) -> list[TrainingRow]:
    """Read the rows and validate the arguments, before the slow step of loading a model."""
    from remind.research.train import dataset

    if not all(map(find_spec, TRAINING_PACKAGES)):
        raise MissingExtra("train")
    found = dataset.read(args.rows)
    args.out.mkdir(parents=True, exist_ok=True)
    if any(args.out.iterdir()):
        raise UsageError(f"{args.out} is not empty. Name a new folder for the model.")
    if all(row.held_out for row in found):
        raise UsageError(
            f"{args.rows} has no rows to train on: it is empty, or every row is held out for "
            "evaluation. Run more tasks, then export their reviews with `remind train export`."
        )
    return found


def _load(args: Namespace, rows: Sequence[TrainingRow]) -> tuple[Student, list[TrainingRow]]:
    """Load the base model, and return it with the rows that fit its context."""
    from remind.research.train.student import Student

    student = Student(args.base)
    fitting = student.fitting(rows, args.max_tokens)
    limits = f"the model's context ({student.context:,} tokens) or the answer limit (--max-tokens)"
    if all(row.held_out for row in fitting):
        raise UsageError(
            f"Every training row is too long for {limits}. "
            "Nothing was trained. Choose a base model with a larger context, "
            "or change --max-tokens."
        )
    if len(fitting) < len(rows):
        print(
            f"Skipped {plural(len(rows) - len(fitting), 'row')}, too long for {limits}. "
            "Training continues with the other rows."
        )
    return student, fitting


def _summary(rows: Sequence[TrainingRow]) -> str:
    lines = []
    for name, held_out in (("Training", False), ("Held out", True)):
        if part := [row for row in rows if row.held_out == held_out]:
            tasks = plural(len({row.task for row in part}), "task")
            silent, corrected = sum(not r.output for r in part), sum(r.corrected for r in part)
            counts = f"{silent} silent, {corrected} corrected by you"
            lines.append(f"{name}: {plural(len(part), 'review')} of {tasks} ({counts})")
    teachers = Counter(row.teacher or "an unnamed model" for row in rows)
    written = ", ".join(f"{name} ({count})" for name, count in teachers.most_common())
    return printable("\n".join([*lines, f"Written by: {written}"]))


def _count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 1_000_000):
        raise ArgumentTypeError("should be a whole number from 1 to 1,000,000")
    return int(text)


def _rate(text: str) -> float:
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not 0 < rate < 1:
        raise ArgumentTypeError("should be a number between 0 and 1, such as 2e-4")
    return rate
