"""What a command returns. Results are plain data, and each front end decides how to display them.

A command whose effect is reported by a session event, such as `/undo`, returns None.
"""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class TextResult:
    """A short message."""

    text: str


@dataclass(frozen=True)
class DraftResult:
    """Text to put in the prompt, for the user to edit and send."""

    text: str


@dataclass(frozen=True)
class TableResult:
    """Rows of a label and a value."""

    title: str
    rows: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class DiffResult:
    """A unified diff of one or more files."""

    title: str
    diff: str


class MenuItem(NamedTuple):
    line: str  # The line to submit when this item is chosen. Empty means do nothing.
    label: str
    detail: str = ""


@dataclass(frozen=True)
class MenuResult:
    """A choice to offer the user, below an optional long `text`. There may be no items."""

    title: str
    items: tuple[MenuItem, ...]
    text: str = ""


CommandResult = TextResult | DraftResult | TableResult | DiffResult | MenuResult | None
