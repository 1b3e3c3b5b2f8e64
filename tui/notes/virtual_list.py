"""A list that draws only what is in view, so that its length costs nothing."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

Item = TypeVar("Item")
KEYS = (
    ("up,k", "move(-1)", "up"),
    ("down,j", "move(1)", "down"),
    ("pageup", "page(-1)", "page up"),
    ("pagedown", "page(1)", "page down"),
    ("home", "end(False)", "first"),
    ("end", "end(True)", "last"),
)


def hanging_indent(mark: Content, text: Content, width: int, most: int) -> list[Content]:
    """`text` wrapped beside `mark` in `width` cells, and cut short after `most` lines."""
    room = max(width - mark.cell_length, 2)
    lines = text.truncate(room * (most + 1)).wrap(room)
    if len(lines) > most:
        lines[most - 1 :] = [lines[most - 1].truncate(room - 1) + "…"]
    indent = Content.blank(mark.cell_length)
    return [(indent if number else mark) + line for number, line in enumerate(lines)]


class VirtualList(Widget, Generic[Item], can_focus=True):
    """Items of any height, one of them under the cursor. It scrolls by whole items."""

    ALLOW_SELECT = False
    DEFAULT_CSS = """
    VirtualList { height: 1fr; text-wrap: nowrap; text-overflow: clip; }
    """
    BINDINGS = [Binding(*key, show=False, priority=True) for key in KEYS]

    class Moved(Message):
        """The cursor was put on an item."""

    def __init__(self) -> None:
        super().__init__()
        self.items: Sequence[Item] = ()
        self.cursor = 0
        self.top = 0
        self._rows: list[int] = []  # Which item each line in view belongs to.
        self._reveal: int | None = None

    def draw(self, index: int, width: int) -> list[Content]:
        """An item's lines."""
        raise NotImplementedError

    def heading(self, index: int, width: int) -> list[Content]:
        """The lines above an item, which the cursor does not cover."""
        return []

    def blank(self, width: int) -> list[Content]:
        """What stands in for an empty list."""
        return []

    def background(self, index: int) -> str:
        """The style behind an item."""
        return "on $primary 18%" if index == self.cursor and self.has_focus else ""

    @property
    def selected(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    def select(self, index: int) -> None:
        """Put the cursor on an item, and bring it into view."""
        self.cursor = max(min(index, len(self.items) - 1), 0)
        self.reveal(self.cursor)
        self.post_message(self.Moved())

    def reveal(self, index: int) -> None:
        self._reveal = index
        self.refresh()

    def on_focus(self) -> None:
        self.reveal(self.cursor)

    def action_move(self, by: int) -> None:
        self.select(self.cursor + by)

    def action_page(self, by: int) -> None:
        self.select(self.cursor + by * max(len(set(self._rows)) - 1, 1))

    def action_end(self, last: bool) -> None:
        self.select(len(self.items) if last else 0)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (at := event.get_content_offset(self)) and at.y < len(self._rows):
            self.select(self._rows[at.y])

    def on_mouse_scroll_down(self) -> None:
        self.top += 1
        self.refresh()

    def on_mouse_scroll_up(self) -> None:
        self.top -= 1
        self.refresh()

    def render(self) -> Content:
        width, height = self.size.width - 2, self.size.height  # Less the cursor and the thumb.
        self._rows = []
        if width < 4 or height < 1:
            return Content()
        if not self.items:
            return Content("\n").join(" " + line for line in self.blank(width))
        self._settle(width, height)
        lines: list[Content] = []
        for index in range(self.top, len(self.items)):
            if len(lines) >= height:
                break
            block = self._block(index, width)
            lines += block
            self._rows += [index] * len(block)
        thumb = self._thumb(height) if self.top or len(lines) > height or self._cut else ()
        return Content("\n").join(
            line + Content.styled("▐", "$foreground 25%") if y in thumb else line
            for y, line in enumerate(lines[:height])
        )

    @property
    def _cut(self) -> bool:
        return self._rows[-1] < len(self.items) - 1

    def _block(self, index: int, width: int) -> list[Content]:
        here = index == self.cursor and self.has_focus
        edge = Content.styled("▎", "$primary") if here else Content(" ")
        above = [" " + line.truncate(width, pad=True) for line in self.heading(index, width)]
        lines = [
            edge + line.truncate(width, ellipsis=True, pad=True) for line in self.draw(index, width)
        ]
        background = self.background(index)
        return above + [line.stylize_before(background) if background else line for line in lines]

    def _settle(self, width: int, height: int) -> None:
        """Scroll no further than fills the view, and to an item that is to be revealed."""
        if self._reveal is not None:
            index, self._reveal = min(self._reveal, len(self.items) - 1), None
            self.top = min(max(self.top, self._top_for(index, width, height)), index)
        if self.top > max(len(self.items) - height, 0):
            self.top = min(self.top, self._top_for(len(self.items) - 1, width, height))
        self.top = max(self.top, 0)

    def _top_for(self, last: int, width: int, height: int) -> int:
        """The earliest item that can head a view which shows the whole of `last`."""
        for index in range(last, -1, -1):
            height -= len(self.heading(index, width)) + len(self.draw(index, width))
            if height < 0:
                return min(index + 1, last)
        return 0

    def _thumb(self, height: int) -> range:
        shown, count = len(set(self._rows)), len(self.items)
        length = min(max(height * shown // count, 1), height - 1)
        start = (height - length) * self.top // max(count - shown, self.top, 1)
        return range(start, start + length)
