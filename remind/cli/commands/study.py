"""Measure on your own model whether memory stops it from repeating a known mistake.

Register a study in a folder, run it, then analyze it.
"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from remind.cli.commands.flags import add_model_flags, current_root, settings_from
from remind.core.errors import RemindError, UsageError
from remind.core.text import plural, printable


def configure(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(required=True, metavar="STEP")

    def step(name: str, summary: str) -> ArgumentParser:
        parser = steps.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        parser.add_argument("folder", metavar="DIR", type=Path, help="the study's folder")
        return parser

    registering = step("register", "record the tasks, arms, model and tests, with their hashes")
    registering.set_defaults(step=register)
    add = registering.add_argument
    _add_tasks(registering)
    add("--arms", nargs="+", metavar="ARM", help="default: all eleven")
    add("--seeds", type=_count, default=3, metavar="N", help="runs of each task and arm (3)")
    add("--seeded", action="store_true", help="use each task's own wrong fix; skip episode one")
    add(
        "--max-steps",
        dest="agent.max_steps",
        type=int,
        default=25,
        metavar="N",
        help="for each episode (25)",
    )
    add(
        "--max-cost",
        dest="agent.max_cost",
        type=float,
        default=0.25,
        metavar="DOLLARS",
        help="for each episode (0.25)",
    )
    add_model_flags(registering)

    running = step("run", "run the episodes that remain")
    running.set_defaults(step=run_episodes)
    running.add_argument(
        "--jobs", type=_count, default=4, metavar="N", help="parallel episodes (4)"
    )
    running.add_argument("--no-sandbox", action="store_true", help="do not confine the episodes")
    add_model_flags(running)

    analyzing = step("analyze", "write report.md, report.json and report.svg from the logs")
    analyzing.set_defaults(step=analyze)
    analyzing.add_argument(
        "--against", type=Path, metavar="JOB", help="DIR is a Harbor job: compare it with this one"
    )

    exporting = step("export", "write the tasks and their control versions (twins) as Harbor tasks")
    exporting.set_defaults(step=export)
    _add_tasks(exporting)


def run(args: Namespace) -> int:
    args.step(args)
    return 0


def register(args: Namespace) -> None:
    from remind.research.study import planning, registration
    from remind.research.study.task import find_tasks

    tasks = find_tasks(args.tasks)
    settings = settings_from(args, current_root())
    design = planning.design(tasks, args.arms, args.seeds, args.seeded, settings)
    digest = registration.register(args.folder, design, tasks)
    print(f"Registered {args.folder / registration.REGISTRATION_FILE}\nSHA-256 {digest}")
    print(planning.describe_size(design))


def run_episodes(args: Namespace) -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from remind.research.study import planning, registration, runner

    design, _ = registration.load(args.folder)
    for key, value in vars(args).items():
        section, _, name = key.partition(".")
        if name and value is not None and value != getattr(getattr(design, section), name):
            raise UsageError(
                f"The flag for {key} differs from the registered value, so nothing was run. "
                "Omit the flag, or register a new study in another folder."
            )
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

    harbor_tasks.export(tasks := load_tasks(args.tasks), args.folder)
    count, traps, twins = plural(len(tasks), "task"), args.folder / "traps", args.folder / "twins"
    print(f"Wrote {count} to {traps}, and their twins to {twins}.")


def _add_tasks(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--tasks", nargs="+", default=[], metavar="TASK", help="files, folders or built-in names")


def _count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 1000):
        raise ArgumentTypeError("should be a whole number from 1 to 1000")
    return int(text)
