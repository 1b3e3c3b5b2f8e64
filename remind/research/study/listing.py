"""Select tasks by their language and trap, and list them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from remind.core.errors import UsageError
from remind.core.text import one_line, plural
from remind.research.study.task import TASK_SETS, find_tasks, read_task


def select(sources: Sequence[str | Path], **filters: Sequence[str]) -> dict[str, Path]:
    """Return the task files in which each field named in `filters` has one of the given values.

    An empty filter matches every task. Raises UsageError if a value matches no task.
    """
    paths = find_tasks(sources)
    tasks = {name: read_task(path) for name, path in paths.items()}
    for field, wanted in filters.items():
        values = {name: getattr(task, field) for name, task in tasks.items()}
        if unmatched := [value for value in wanted if value not in values.values()]:
            choices = ", ".join(sorted({*values.values()}))
            raise UsageError(
                f"None of these tasks has the {field} {unmatched[0]}. Choose from: {choices}"
            )
        tasks = {name: task for name, task in tasks.items() if not wanted or values[name] in wanted}
    return {name: paths[name] for name in tasks}


def describe(paths: Mapping[str, Path]) -> str:
    """Return a table of the tasks."""
    sets = {folder: name for name, folder in TASK_SETS.items()}
    rows: list[Sequence[object]] = [("TASK", "SET", "LANGUAGE", "TRAP", "FILES", "LINES")]
    for name, path in paths.items():
        task = read_task(path)
        lines = sum(len(text.splitlines()) for text in task.files.values())
        trap = one_line(task.trap, 30)
        rows.append((name, sets.get(path.parent, "-"), task.language, trap, len(task.files), lines))
    return f"{columns(rows)}\n\n{plural(len(paths), 'task')}"


def columns(rows: Sequence[Sequence[object]]) -> str:
    """Return the rows as left-aligned columns."""
    cells = [[*map(str, row)] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
