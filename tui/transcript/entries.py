"""Pager entries that consist of plain text."""

from dataclasses import dataclass

from textual.content import Content

from remind.core.text import plural
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.rows import FAINT, MUTED, ScreenRow, indent, plain, with_bar, wrap

FOLDED_MESSAGE_ROWS = 12


def fold_hint(hidden: str) -> ScreenRow:
    """Return the row that says what is hidden and how to show it."""
    return ScreenRow(Content.assemble((f"… {hidden}", MUTED), ("  click or ctrl+o", FAINT)))


def folded_rows(text: str, style: str, width: int, keep: int | None) -> list[ScreenRow]:
    """Lay out only the first `keep` rows of `text` (all if None), plus a hint if there is more."""
    if keep is None:
        return wrap(plain(text, style), width)
    rows = wrap(plain(text[: (keep + 2) * width], style), width)
    if len(rows) <= keep + 1 and len(text) <= (keep + 2) * width:
        return rows
    lines = text.count("\n") + 1
    return [*rows[:keep], fold_hint(f"{plural(lines, 'line')} in all" if lines > keep else "more")]


@dataclass(eq=False)
class TextEntry(PagerEntry):
    content: Content

    def rows(self, width: int) -> list[ScreenRow]:
        return wrap(self.content, width)


@dataclass(eq=False)
class KeyValueEntry(PagerEntry):
    """A table of two columns: labels and their values."""

    pairs: list[tuple[str, Content]]
    label_style: str = MUTED

    def rows(self, width: int) -> list[ScreenRow]:
        column = max(len(label) for label, _ in self.pairs) + 2
        return [
            row
            for label, value in self.pairs
            for row in indent(
                wrap(value, width - column), plain(label.ljust(column), self.label_style)
            )
        ]


@dataclass(eq=False)
class UserMessageEntry(PagerEntry):
    """A message from the user, with the paths of its attached files."""

    text: str
    attached: tuple[str, ...] = ()

    def rows(self, width: int) -> list[ScreenRow]:
        rows = folded_rows(
            self.text, "bold", width - 2, None if self.unfolded else FOLDED_MESSAGE_ROWS
        )
        if self.attached:
            rows += wrap(plain(f"attached {', '.join(self.attached)}", MUTED), width - 2)
        background = "on $primary 12%"
        mark, blank = (
            Content.styled("❯ ", f"bold $primary {background}"),
            Content.styled("  ", background),
        )
        return indent((row._replace(background=background) for row in rows), mark, blank)


@dataclass(eq=False)
class ThinkingEntry(PagerEntry):
    """The model's reasoning. When folded, it shows its end while streaming, then its start."""

    text: str = ""
    streaming: bool = False

    def rows(self, width: int) -> list[ScreenRow]:
        text, style = self.text.strip(), "italic $foreground 50%"
        if self.streaming and not self.unfolded:
            start = text.rfind("\n", 0, max(len(text) - 3 * width, 0)) + 1
            rows = wrap(plain(text[start:][-5000:], style), width - 2)[-3:]
        else:
            rows = folded_rows(text, style, width - 2, None if self.unfolded else 2)
        return indent(rows, Content.styled("∴ ", FAINT))


@dataclass(eq=False)
class CalloutEntry(PagerEntry):
    """A titled block with a coloured bar, such as an advisory or a reminder."""

    title: str
    detail: str
    text: str
    colour: str
    keep: int | None = None  # How many rows are shown when folded; None for all.

    def rows(self, width: int) -> list[ScreenRow]:
        title = plain(self.title, f"bold {self.colour}") + plain(f"  {self.detail}", MUTED)
        body = folded_rows(
            self.text.strip(), style="", width=width - 2, keep=None if self.unfolded else self.keep
        )
        return with_bar(wrap(title, width - 2) + body, self.colour)


@dataclass(eq=False)
class NoticeEntry(PagerEntry):
    """A short message from the app, after a one-character symbol."""

    mark: str
    text: str
    colour: str = MUTED

    def rows(self, width: int) -> list[ScreenRow]:
        rows = folded_rows(
            self.text, self.colour, width - 2, None if self.unfolded else FOLDED_MESSAGE_ROWS
        )
        return indent(rows, Content.styled(f"{self.mark} ", self.colour))
