"""Renders what a command changed, below its output in the transcript."""

from itertools import groupby

from remind.agent.events import FilesChanged
from remind.core.text import plural
from remind.core.unified_diff import parse_diff
from remind.tui.transcript.diffs import diff_rows, diff_size
from remind.tui.transcript.entries import fold_hint
from remind.tui.transcript.rows import MUTED, ScreenRow, escape_invisible, plain, wrap

FOLDED_FILES = 8
FOLDED_DIFF_LINES = 16


def change_rows(changes: FilesChanged, width: int, unfolded: bool) -> list[ScreenRow]:
    """Return a row for each file. Its diff follows if the entry is unfolded, or all are short."""
    lines = list(parse_diff(changes.diff))
    shows_diffs = unfolded or len(lines) <= FOLDED_DIFF_LINES
    files = []
    for path, group in groupby(lines, lambda line: line.path):
        file_lines = list(group)
        has_hunks = any(line.sign for line in file_lines)
        size = diff_size(file_lines) if has_hunks else plain("")
        first, *rest = wrap(escape_invisible(path, "bold"), width - len(size) - 2)
        if not unfolded:
            file_lines = [line._replace(text=line.text[: 2 * width]) for line in file_lines]
        diff = diff_rows(file_lines, width) if shows_diffs else []
        files.append([first._replace(suffix=size), *rest, *diff])
    files += [
        wrap(escape_invisible(f"No undo for {change}", MUTED), width)
        for change in changes.uncopied
        if change.path and change.reason != "git"
    ]
    shown = files if unfolded else files[:FOLDED_FILES]
    rows = [row for file in shown for row in file]
    if len(shown) < len(files):
        return [*rows, fold_hint("more files")]
    return rows if shows_diffs else [*rows, fold_hint(plural(len(lines), "line") + " of diff")]
