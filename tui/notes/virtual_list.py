"""A list widget that renders only its visible items, so its length does not slow it."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

Item = TypeVar("Item")
NAVIGATION_KEYS = (
    ("up,k", "move(-1)", "up"),
    ("down,j", "move(1)", "down"),
    ("pageup", "page(-1)", "page up"),
    ("pagedown", "page(1)", "page down"),
    ("home", "end(False)", "first"),
    ("end", "end(True)", "last"),
)


def hanging_indent(mark: Content, text: Content, width: int, max_lines: int) -> list[Content]:
    """Wrap `text` to the right of `mark` in `width` cells, and truncate it after `max_lines`."""
    room = max(width - mark.cell_length, 2)
    lines = text.truncate(room * (max_lines + 1)).wrap(room)
    if len(lines) > max_lines:
        lines[max_lines - 1 :] = [lines[max_lines - 1].truncate(room - 1) + "…"]
    indent = Content.blank(mark.cell_length)
    return [(indent if number else mark) + line for number, line in enumerate(lines)]


class VirtualList(Widget, Generic[Item], can_focus=True):
    """A list with a cursor. Items may have any height, and it scrolls by whole items."""

    ALLOW_SELECT = False
    DEFAULT_CSS = """
    VirtualList { height: 1fr; text-wrap: nowrap; text-overflow: clip; }
    """
    BINDINGS = [Binding(*key, show=False, priority=True) for key in NAVIGATION_KEYS]

    class Moved(Message):
        """Posted when the cursor moves or the items change."""

    def __init__(self) -> None:
        super().__init__()
        self.items: Sequence[Item] = ()
        self.cursor = 0
        self.top = 0
        self._item_at_line: list[int] = []  # The item index of each visible line.
        self._reveal: int | None = None

    def item_lines(self, index: int, width: int) -> list[Content]:
        """Render the item at `index`."""
        raise NotImplementedError

    def heading(self, index: int, width: int) -> list[Content]:
        """Render the lines above an item, which the cursor does not highlight."""
        return []

    def empty_lines(self, width: int) -> list[Content]:
        """Render the placeholder for an empty list."""
        return []

    def background(self, index: int) -> str:
        """Return the background style of an item."""
        return "on $primary 18%" if index == self.cursor and self.has_focus else ""

    @property
    def selected(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    def select(self, index: int) -> None:
        """Move the cursor to an item, and scroll the item into view."""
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
        self.select(self.cursor + by * max(len(set(self._item_at_line)) - 1, 1))

    def action_end(self, last: bool) -> None:
        self.select(len(self.items) if last else 0)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (at := event.get_content_offset(self)) and at.y < len(self._item_at_line):
            self.select(self._item_at_line[at.y])

    def on_mouse_scroll_down(self) -> None:
        self.top += 1
        self.refresh()

    def on_mouse_scroll_up(self) -> None:
        self.top -= 1
        self.refresh()

    def render(self) -> Content:
        # Two columns are for the cursor and the scroll bar.
        width, height = self.size.width - 2, self.size.height
        self._item_at_line = []
        if width < 4 or height < 1:
            return Content()
        if not self.items:
            return Content("\n").join(" " + line for line in self.empty_lines(width))
        self._adjust_scroll(width, height)
        lines: list[Content] = []
        for index in range(self.top, len(self.items)):
            if len(lines) >= height:
                break
            block = self._render_item(index, width)
            lines += block
            self._item_at_line += [index] * len(block)
        overflows = self.top > 0 or len(lines) > height or self._has_items_below
        thumb = self._thumb(height) if overflows else ()
        return Content("\n").join(
            line + Content.styled("▐", "$foreground 25%") if y in thumb else line
            for y, line in enumerate(lines[:height])
        )

    @property
    def _has_items_below(self) -> bool:
        return self._item_at_line[-1] < len(self.items) - 1

    def _render_item(self, index: int, width: int) -> list[Content]:
        has_cursor = index == self.cursor and self.has_focus
        edge = Content.styled("▎", "$primary") if has_cursor else Content(" ")
        above = [" " + line.truncate(width, pad=True) for line in self.heading(index, width)]
        lines = [
            edge + line.truncate(width, ellipsis=True, pad=True)
            for line in self.item_lines(index, width)
        ]
        background = self.background(index)
        return above + [line.stylize_before(background) if background else line for line in lines]

    def _adjust_scroll(self, width: int, height: int) -> None:
        """Scroll to the item passed to `reveal`, and never past the end of the list."""
        if self._reveal is not None:
            index, self._reveal = min(self._reveal, len(self.items) - 1), None
            self.top = min(max(self.top, self._top_for(index, width, height)), index)
        if self.top > max(len(self.items) - height, 0):
            self.top = min(self.top, self._top_for(len(self.items) - 1, width, height))
        self.top = max(self.top, 0)

    def _top_for(self, last: int, width: int, height: int) -> int:
        """Return the smallest top index at which the item `last` is fully visible."""
        for index in range(last, -1, -1):
            height -= len(self.heading(index, width)) + len(self.item_lines(index, width))
            if height < 0:
                return min(index + 1, last)
        return 0

    def _thumb(self, height: int) -> range:
        """Return the rows of the scroll bar's thumb."""
        shown, count = len(set(self._item_at_line)), len(self.items)
        length = min(max(height * shown // count, 1), height - 1)
        start = (height - length) * self.top // max(count - shown, self.top, 1)
        return range(start, start + length)
