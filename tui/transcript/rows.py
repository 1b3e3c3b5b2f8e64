"""Rows of styled text, cut to a width. Text from outside enters by `plain` or `revealed`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from textual.content import Content

from remind.core.text import printable

MUTED = "$foreground 62%"
FAINT = "$foreground 40%"
EMPTY = Content("")
UNUSUAL = re.compile(r"([^\n\t -~])")
BLANK_LETTERS = "\u034f\u115f\u1160\u2800\u3164\uffa0"  # Printable, by Unicode, but drawn empty.


class ScreenRow(NamedTuple):
    text: Content = EMPTY
    margin: Content = EMPTY  # Drawn before the text, and never copied with it.
    suffix: Content = EMPTY  # Drawn at the right edge, and not copied either.
    background: str = ""  # The background, from the margin to the right edge.
    separator: str = "\n"  # What joins it to the next row in a copy.


def plain(text: str, style: str = "") -> Content:
    """`text` as it stands: no markup is parsed, and escape sequences are dropped."""
    return Content.styled(printable(text), style) if style else Content(printable(text))


def escape_invisible(text: str, style: str = "") -> Content:
    """`text` with every character that a terminal would hide or obey spelt out."""
    return Content.assemble(
        *(
            (ascii(part)[1:-1], "reverse $warning") if index % 2 and is_hidden(part) else part
            for index, part in enumerate(UNUSUAL.split(text))
        )
    ).stylize_before(style)


def is_hidden(character: str) -> bool:
    return not character.isprintable() or character in BLANK_LETTERS or character >= "\U000e0000"


def wrap(
    content: Content, width: int, *, words: bool = True, background: str = ""
) -> list[ScreenRow]:
    """Break prose between words, and code at the edge, as a terminal would."""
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
    """Put a margin before each row. `rest` is as many spaces as `first` is wide, if not given."""
    first = Content(first) if isinstance(first, str) else first
    rest = rest or Content(" " * first.cell_length)
    return [
        row._replace(margin=(rest if index else first) + row.margin)
        for index, row in enumerate(rows)
    ]


def with_bar(rows: Iterable[ScreenRow], colour: str) -> list[ScreenRow]:
    bar = Content.styled("▎ ", colour)
    return indent(rows, bar, bar)


def truncate(content: Content, width: int) -> Content:
    return content.expand_tabs(4).truncate(max(width, 1), ellipsis=True)
