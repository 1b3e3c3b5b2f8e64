"""Measure on your own model whether memory stops it from repeating a known mistake.

Calibrate to see whether a study could show anything. Then register a study in a folder, run it, and
analyze it.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from remind.cli.commands.flags import add_model_flags, current_root, settings_from
from remind.core.errors import RemindError, UsageError
from remind.core.text import plural, printable

if TYPE_CHECKING:
    from remind.research.study.design import Design
    from remind.research.study.episode_store import EpisodeStore


def configure(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(required=True, metavar="STEP")

    def step(name: str, summary: str, *, has_folder: bool = True) -> ArgumentParser:
        parser = steps.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if has_folder:
            parser.add_argument("folder", metavar="DIR", type=Path, help="the study's folder")
        return parser

    listing = step("tasks", "list the tasks", has_folder=False)
    listing.set_defaults(step=list_tasks)
    _add_task_flags(listing, default="every built-in task")
    listing.add_argument("--names", action="store_true", help="print only the names")

    calibrating = step(
        "calibrate", "run without memory, and say whether a study could show anything"
    )
    calibrating.set_defaults(step=calibrate)
    _add_task_flags(calibrating)
    _add_size_flags(calibrating, seeds=1)
    _add_run_flags(calibrating)
    add_model_flags(calibrating)

    registering = step("register", "record the tasks, arms, model and tests, with their hashes")
    registering.set_defaults(step=register)
    add = registering.add_argument
    _add_task_flags(registering)
    add("--arms", nargs="+", metavar="ARM", help="default: all eleven")
    add("--seeded", action="store_true", help="use each task's own wrong fix; skip episode one")
    _add_size_flags(registering, seeds=3)
    add_model_flags(registering)

    running = step("run", "run the episodes that remain")
    running.set_defaults(step=run_episodes)
    _add_run_flags(running)
    add_model_flags(running)

    analyzing = step("analyze", "write report.md, report.json and report.svg from the logs")
    analyzing.set_defaults(step=analyze)
    analyzing.add_argument(
        "--against", type=Path, metavar="JOB", help="DIR is a Harbor job: compare it with this one"
    )

    exporting = step("export", "write the tasks and their control versions (twins) as Harbor tasks")
    exporting.set_defaults(step=export)
    _add_task_flags(exporting)


def run(args: Namespace) -> int:
    args.step(args)
    return 0


def list_tasks(args: Namespace) -> None:
    from remind.research.study import listing
    from remind.research.study.task import TASK_SETS

    sources = args.tasks or [*TASK_SETS.values()]
    paths = listing.select(sources, language=args.language, trap=args.trap)
    print("\n".join(paths) if args.names else printable(listing.describe(paths)))


def calibrate(args: Namespace) -> None:
    from remind.research.study import calibration, planning, registration

    paths = _selected_tasks(args)
    settings = settings_from(args, current_root())
    design = planning.design(paths, ["none"], args.seeds, True, settings)
    if not (args.folder / registration.REGISTRATION_FILE).exists():
        planning.check_servers(design, settings)
        _register(args.folder, design, paths)
    elif replace(registration.load(args.folder)[0], hashes={}) != design:
        raise UsageError(
            f"{args.folder} holds another study or calibration. To resume a calibration, repeat "
            "its flags. Otherwise, use a new folder."
        )
    print(f"\n{printable(calibration.summary(_run(args, design)))}")


def register(args: Namespace) -> None:
    from remind.research.study import planning

    paths = _selected_tasks(args)
    settings = settings_from(args, current_root())
    design = planning.design(paths, args.arms, args.seeds, args.seeded, settings)
    _register(args.folder, design, paths)
    for line in planning.describe_omissions(design, arms_were_named=bool(args.arms)):
        print(line)


def run_episodes(args: Namespace) -> None:
    from remind.research.study import registration

    design, _ = registration.load(args.folder)
    for key, value in vars(args).items():
        section, _, name = key.partition(".")
        if name and value is not None and value != getattr(getattr(design, section), name):
            raise UsageError(
                f"The flag for {key} differs from the registered value, so nothing was run. "
                "Omit the flag, or register a new study in another folder."
            )
    _run(args, design)
    print(f"All episodes have ended. For the report: remind study analyze {args.folder}")


def analyze(args: Namespace) -> None:
    from remind.research.study import analysis, harbor_jobs, report

    if args.against:
        text = harbor_jobs.compare(args.folder, args.against)
    else:
        text = report.write(analysis.analyze(args.folder), args.folder)
    print(printable(text), end="")


def export(args: Namespace) -> None:
    from remind.research.study import harbor_tasks
    from remind.research.study.task import load_tasks

    harbor_tasks.export(tasks := load_tasks(_selected_tasks(args).values()), args.folder)
    count, traps, twins = plural(len(tasks), "task"), args.folder / "traps", args.folder / "twins"
    print(f"Wrote {count} to {traps}, and their twins to {twins}.")


def _selected_tasks(args: Namespace) -> dict[str, Path]:
    from remind.research.study import listing

    return listing.select(args.tasks, language=args.language, trap=args.trap)


def _register(folder: Path, design: Design, paths: dict[str, Path]) -> None:
    from remind.research.study import planning, registration, requirements
    from remind.research.study.task import read_task

    tasks = [*map(read_task, paths.values())]
    warnings = requirements.check_machine(design, (task.language for task in tasks))
    digest = registration.register(folder, design, paths)
    print(f"Registered {folder / registration.REGISTRATION_FILE}\nSHA-256 {digest}")
    print(planning.describe_size(design, tasks), *warnings, sep="\n", flush=True)


def _run(args: Namespace, design: Design) -> EpisodeStore:
    """Run the remaining episodes, showing progress. Raises RemindError if any could not finish."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from remind.research.study import planning, runner

    user_settings = settings_from(args, current_root())
    planning.check_servers(design, user_settings)

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Episodes", total=None)

        def show(ended: int, planned: int) -> None:
            progress.update(bar, completed=ended, total=planned)
            if progress.disable:
                print(f"{ended}/{planned} episodes", file=sys.stderr)

        store = runner.run(
            args.folder,
            jobs=args.jobs,
            confine=not args.no_sandbox,
            on_progress=show,
            user_settings=user_settings,
        )
    if errors := [record.result.error for record in store.episodes.values() if record.result.error]:
        raise RemindError(
            f"{plural(len(errors), 'episode')} could not finish because of infrastructure errors, "
            "and will be missing from the report. Fix the cause, then run the same "
            f"command to retry. Last error: {errors[-1]}"
        )
    return store


def _add_task_flags(parser: ArgumentParser, default: str = "the set `small`") -> None:
    add = partial(parser.add_argument, nargs="+", default=[])
    sources = f"files, folders, or names of built-in tasks or sets (default: {default})"
    add("--tasks", metavar="TASK", help=sources)
    add("--language", metavar="NAME", help="only the tasks in these languages")
    add("--trap", metavar="NAME", help="only the tasks with these classes of trap")


def _add_size_flags(parser: ArgumentParser, seeds: int) -> None:
    add = parser.add_argument
    runs = "runs of each task and arm (%(default)s)"
    add("--seeds", type=_count, default=seeds, metavar="N", help=runs)
    add_limit = partial(add, help="for each episode (%(default)s)")
    add_limit("--max-steps", dest="agent.max_steps", type=int, default=25, metavar="N")
    add_limit("--max-cost", dest="agent.max_cost", type=float, default=0.25, metavar="DOLLARS")


def _add_run_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--jobs", type=_count, default=4, metavar="N", help="parallel episodes (4)")
    add("--no-sandbox", action="store_true", help="do not confine the episodes")


def _count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 1000):
        raise ArgumentTypeError("should be a whole number from 1 to 1000")
    return int(text)
