"""Rows of styled text, and functions that wrap and indent them.

Untrusted text must pass through `plain` or `escape_invisible` before it is displayed.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from textual.content import Content

from remind.core.text import printable

MUTED = "$foreground 62%"
FAINT = "$foreground 40%"
EMPTY_CONTENT = Content("")
NOT_PLAIN_ASCII = re.compile(r"([^\n\t -~])")
# Unicode calls these printable, but they are drawn blank.
BLANK_LETTERS = "\u034f\u115f\u1160\u2800\u3164\uffa0"


class ScreenRow(NamedTuple):
    """One line of a pager entry, as it appears on the screen."""

    text: Content = EMPTY_CONTENT
    margin: Content = EMPTY_CONTENT  # Drawn before the text; not copied.
    suffix: Content = EMPTY_CONTENT  # Drawn at the right edge; not copied.
    background: str = ""  # A style that applies from the margin to the right edge.
    separator: str = "\n"  # Joins this row to the next in copied text.


def plain(text: str, style: str = "") -> Content:
    """Return `text` with terminal escape sequences removed and no markup interpreted."""
    return Content.styled(printable(text), style) if style else Content(printable(text))


def escape_invisible(text: str, style: str = "") -> Content:
    """Return `text` with control and invisible characters shown as highlighted escapes."""
    return Content.assemble(
        *(
            (ascii(part)[1:-1], "reverse $warning") if index % 2 and is_invisible(part) else part
            for index, part in enumerate(NOT_PLAIN_ASCII.split(text))
        )
    ).stylize_before(style)


def is_invisible(character: str) -> bool:
    return not character.isprintable() or character in BLANK_LETTERS or character >= "\U000e0000"


def wrap(
    content: Content, width: int, *, words: bool = True, background: str = ""
) -> list[ScreenRow]:
    """Wrap `content` to `width`: between words, or at any character if `words` is false."""
    width = max(width, 4)
    rows = []
    for line in content.split(allow_blank=True):
        line = line.expand_tabs(4)
        if line.cell_length > width:
            *parts, line = line.wrap(width) if words else line.fold(width)
            rows += [
                ScreenRow(part, background=background, separator=" " if words else "")
                for part in parts
            ]
        rows.append(ScreenRow(line, background=background))
    return rows


def indent(
    rows: Iterable[ScreenRow], first: Content | str, rest: Content | None = None
) -> list[ScreenRow]:
    """Add the margin `first` to the first row, and `rest` (default: spaces) to the others."""
    first = Content(first) if isinstance(first, str) else first
    rest = rest or Content(" " * first.cell_length)
    return [
        row._replace(margin=(rest if index else first) + row.margin)
        for index, row in enumerate(rows)
    ]


def with_bar(rows: Iterable[ScreenRow], colour: str) -> list[ScreenRow]:
    """Add a coloured vertical bar to the left of the rows."""
    bar = Content.styled("▎ ", colour)
    return indent(rows, bar, bar)


def truncate(content: Content, width: int) -> Content:
    return content.expand_tabs(4).truncate(max(width, 1), ellipsis=True)
