"""Renders unified diffs with line numbers and coloured backgrounds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

from textual.content import Content

from remind.core.text import printable
from remind.core.unified_diff import DiffLine, parse_diff
from remind.tui.transcript.highlighting import highlight_code
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.rows import FAINT, MUTED, ScreenRow, escape_invisible, indent, wrap

LINES_PER_ENTRY = 200
MAX_HIGHLIGHTED_LINES = 1_000
SIGN_STYLES = {
    "+": ("$success", "on $success 13%"),
    "-": ("$error", "on $error 13%"),
    " ": (FAINT, ""),
}


def diff_size(lines: Iterable[DiffLine]) -> Content:
    """Return the counts of added and removed lines, such as `+3 -1`."""
    signs = [line.sign for line in lines]
    added, removed = signs.count("+"), signs.count("-")
    return Content.assemble((f"+{added}", "$success"), " ", (f"-{removed}", "$error"))


def diff_rows(lines: list[DiffLine], width: int) -> list[ScreenRow]:
    """Render diff lines, with invisible characters shown as escape sequences."""
    digits = len(str(max((line.number for line in lines), default=0)))
    rows: list[ScreenRow] = []
    for in_hunk, group in groupby(lines, lambda line: line.sign in SIGN_STYLES):
        if in_hunk:
            rows += hunk_rows(
                list(group), width, digits, highlight=len(lines) <= MAX_HIGHLIGHTED_LINES
            )
            continue
        for line in group:
            if not line.sign:
                rows += wrap(escape_invisible(line.text, MUTED), width)
            else:
                rows.append(ScreenRow(margin=Content.styled("⋮".rjust(digits), FAINT)))
    return rows


def hunk_rows(
    lines: list[DiffLine], width: int, digits: int, *, highlight: bool
) -> list[ScreenRow]:
    texts = [line.text for line in lines]
    if all(text.endswith("\r") for text in texts):  # CRLF line endings need not be pointed out.
        texts = [text[:-1] for text in texts]
    code = escape_invisible("\n".join(texts))
    if highlight and not code.spans:
        code = highlight_code(code.plain, printable(PurePath(lines[0].path).suffix[1:]))
    rows = []
    for line, text in zip(lines, code.split(allow_blank=True), strict=True):
        style, background = SIGN_STYLES[line.sign]
        margin = Content.assemble((f"{line.number:>{digits}} ", FAINT), (f"{line.sign} ", style))
        rows += indent(wrap(text, width - digits - 3, words=False, background=background), margin)
    return rows


@dataclass(eq=False)
class DiffEntry(PagerEntry):
    lines: list[DiffLine]

    def rows(self, width: int) -> list[ScreenRow]:
        return diff_rows(self.lines, width)


@dataclass(eq=False)
class DiffTitleEntry(PagerEntry):
    path: str
    size: Content

    def rows(self, width: int) -> list[ScreenRow]:
        first, *rest = wrap(
            escape_invisible(self.path, "bold"), width - len(self.size) - 1, background="on $panel"
        )
        return [first._replace(suffix=self.size), *rest]


def _trim_context(lines: list[DiffLine]) -> Iterator[DiffLine]:
    """Leave out the unchanged lines of one file, except those next to a change."""
    changed = {index for index, line in enumerate(lines) if line.sign not in (" ", "@")}
    previous = None
    for index, line in enumerate(lines):
        if changed & {index - 1, index, index + 1} and line.sign != "@":
            if previous is not None and previous < index - 1:
                yield DiffLine("@", text="", path=line.path)
            previous = index
            yield line


def diff_entries(diff: str, *, titled: bool, compact: bool = False) -> Iterator[PagerEntry]:
    """Split a diff into entries that are small enough to lay out while scrolling.

    A `compact` diff has one line of context around each change.
    """
    for path, group in groupby(parse_diff(diff), lambda line: line.path):
        lines = list(group)
        if compact:
            lines = list(_trim_context(lines))
        if titled:
            yield DiffTitleEntry(path, diff_size(lines))
        for start in range(0, len(lines), LINES_PER_ENTRY):
            yield DiffEntry(lines[start : start + LINES_PER_ENTRY], spaced=False)
