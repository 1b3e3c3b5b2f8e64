"""A scrolling view that lays out only its visible entries, so its length does not slow it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice
from typing import NamedTuple

from textual import events
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Offset, Region, Size
from textual.message import Message
from textual.selection import Selection
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from remind.tui.transcript.rows import ScreenRow

# Textual stores a selection as y coordinates, so each position is packed into one integer.
MAX_ROWS_PER_ENTRY = 1 << 24


@dataclass(eq=False, kw_only=True)
class PagerEntry:
    """One item in a pager. A long entry is shortened until `unfolded` is set."""

    unfolded: bool = False
    spaced: bool = True  # Whether a blank row precedes the entry.
    step: int | None = field(default=None, repr=False)

    def rows(self, width: int) -> list[ScreenRow]:
        raise NotImplementedError


class RowPosition(NamedTuple):
    """The index of an entry, and the index of a row within that entry."""

    entry: int
    row: int = 0

    @property
    def y(self) -> int:
        return self.entry * MAX_ROWS_PER_ENTRY + self.row


class Pager(Widget):
    """A scrolling list of entries. With `follow`, it stays at the end as entries are added.

    The scroll position is a `RowPosition`, so the heights of off-screen entries are never needed.
    """

    MORE_LABEL = " ↓ more "  # Shown in the corner while there are rows below.

    class Scrolled(Message):
        """Posted when the user scrolls."""

    def __init__(self, entries: Sequence[PagerEntry] = (), *, follow: bool = False) -> None:
        super().__init__()
        self.entries = list(entries)
        self.marked: set[PagerEntry] = set()
        self._follow = follow
        self._anchor = None if follow else RowPosition(0)  # The top row; None follows the end.
        self._layouts: LRUCache[PagerEntry, list[ScreenRow]] = LRUCache(512)
        self._width = 0
        self._strips: dict[RowPosition, tuple[ScreenRow, Strip]] = {}
        self._frame: list[Strip] = []

    def redraw(self, entry: PagerEntry | None = None) -> None:
        """Lay out `entry` again, or every entry if none is given."""
        if entry:
            self._layouts.discard(entry)
        else:
            self._layouts.clear()
        self.refresh()

    def show(self, entries: Sequence[PagerEntry]) -> None:
        self.entries = list(entries)
        self._anchor = None if self._follow else RowPosition(0)
        self.redraw()

    def go_to(self, position: RowPosition | None) -> None:
        """Scroll so that `position` is as near the top as possible. None means the end."""
        end = self._end()
        if position is not None and position < end:
            self._anchor = position
        else:
            self._anchor = None if self._follow else end
        self.refresh()

    def scroll_rows(self, count: int) -> None:
        self.go_to(self._offset_by(self.top, count))
        self.post_message(self.Scrolled())

    def scroll_pages(self, count: int) -> None:
        self.scroll_rows(count * max(self.size.height - 2, 1))

    @property
    def top(self) -> RowPosition:
        if self._anchor is None or self._anchor.entry >= len(self.entries):
            return self._end()
        entry, row = self._anchor
        return min(RowPosition(entry, min(row, len(self._rows(entry)) - 1)), self._end())

    @property
    def at_end(self) -> bool:
        return self.top == self._end()

    @property
    def overflows(self) -> bool:
        return self._end() > RowPosition(0)

    def height_at(self, width: int, limit: int) -> int:
        """Return the total height of the entries. Counting stops once it reaches `limit`."""
        heights = accumulate(len(self._rows(entry, width)) for entry in range(len(self.entries)))
        total = 0
        for total in heights:
            if total >= limit:
                break
        return total

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return container.height  # A height of 1fr would stretch a parent that is sized to fit.

    def _rows(self, index: int, width: int | None = None) -> list[ScreenRow]:
        width = width or self.size.width
        if width != self._width:
            self._width = width
            self._layouts.clear()
        entry = self.entries[index]
        if (rows := self._layouts.get(entry)) is None:
            gap = [ScreenRow()] if index and entry.spaced else []
            rows = (gap + entry.rows(max(width - 2, 8))) or [ScreenRow()]
            self._layouts[entry] = rows
        return rows

    def _offset_by(self, position: RowPosition, count: int) -> RowPosition:
        entry, row = position.entry, position.row + count
        while row < 0 and entry > 0:
            entry -= 1
            row += len(self._rows(entry))
        while entry < len(self.entries) and row >= len(self._rows(entry)):
            row -= len(self._rows(entry))
            entry += 1
        return RowPosition(entry, max(row, 0))

    def _end(self) -> RowPosition:
        """Return the top row of the view when it is scrolled to the end."""
        return self._offset_by(RowPosition(len(self.entries)), -max(self.size.height, 1))

    def _rows_from(self, start: RowPosition) -> Iterator[tuple[RowPosition, ScreenRow]]:
        for entry in range(start.entry, len(self.entries)):
            rows = self._rows(entry)
            for row in range(start.row if entry == start.entry else 0, len(rows)):
                yield RowPosition(entry, row), rows[row]

    def render_lines(self, crop: Region) -> list[Strip]:
        width, height = self.size
        if self._follow and self.at_end:  # Folding or resizing may have reached the end.
            self._anchor = None
        visible = list(islice(self._rows_from(self.top), height))
        self._strips = {position: (row, self._strip(position, row)) for position, row in visible}
        thumb = self._thumb([position for position, _ in visible])
        bar = Strip(Content.styled("▐", "$scrollbar").render_segments(self.visual_style))
        self._frame = [
            Strip.join([strip, bar])
            if y in thumb
            else strip.extend_cell_length(width, self.rich_style)
            for y, (_, strip) in enumerate(self._strips.values())
        ]
        if self._frame and not self.at_end:
            mark = Content.styled(self.MORE_LABEL, "bold $background on $primary")
            last = self._frame[-1].crop(0, width - mark.cell_length)
            self._frame[-1] = last + Strip(mark.render_segments(self.visual_style))
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        in_frame = y < len(self._frame)
        return self._frame[y] if in_frame else Strip.blank(self.size.width, self.rich_style)

    def _strip(self, position: RowPosition, row: ScreenRow) -> Strip:
        if (drawn := self._strips.get(position)) and drawn[0] is row:
            return drawn[1]
        width, text, base = self.size.width, row.text, self.visual_style
        if self.entries[position.entry] in self.marked:
            base += Style.parse("on $primary 14%")
        if span := self._selected_span(self.text_selection, position, row):
            text = text.stylize("on $primary 35%", *span)
        room = max(width - 2 - row.margin.cell_length - row.suffix.cell_length, 0)
        line = row.margin + (text.truncate(room, pad=True) + row.suffix).stylize_before(
            row.background
        )
        strip = Strip(line.render_segments(base)).crop_extend(0, width - 1, self.rich_style)
        return strip.apply_offsets(0, position.y)

    def _thumb(self, visible: list[RowPosition]) -> range:
        """Return the rows of the scroll bar's thumb, treating all entries as equally tall."""
        if not visible or not self.overflows:
            return range(0)
        first, last = (
            (entry + row / len(self._rows(entry))) / len(self.entries) * len(visible)
            for entry, row in (visible[0], (visible[-1].entry, visible[-1].row + 1))
        )
        start = min(int(first), len(visible) - 1)
        return range(start, max(round(last), start + 1))

    def restyle(self) -> None:
        self._strips = {}
        self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self.restyle()

    def selection_updated(self, selection: Selection | None) -> None:
        self.restyle()

    def _selected_span(
        self, selection: Selection | None, position: RowPosition, row: ScreenRow
    ) -> tuple[int, int] | None:
        if not selection or not (span := selection.get_span(position.y)):
            return None
        start, end = (max(x - len(row.margin), 0) for x in span)
        return start, len(row.text) if span[1] == -1 else end

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        """Return the selected text without margins, and with wrapped lines rejoined."""
        start = selection.start or Offset(0, self.top.y)
        last = (
            selection.end.y if selection.end else self._offset_by(self.top, self.size.height - 1).y
        )
        text = ""
        for position, row in self._rows_from(RowPosition(*divmod(start.y, MAX_ROWS_PER_ENTRY))):
            if position.y > last:
                break
            text += row.text.plain[slice(*self._selected_span(selection, position, row) or (0, 0))]
            text += row.separator if position.y < last else ""
        return text, "\n"

    def on_click(self, event: events.Click) -> None:
        """Jump to the clicked point of the scroll bar, or fold or unfold the clicked entry."""
        event.prevent_default()  # By default, a double click selects everything.
        offset = event.get_content_offset(self)
        if offset is None or self.text_selection or offset.y >= len(self._strips):
            return
        if offset.x == self.size.width - 1:
            target = offset.y / self.size.height * len(self.entries)
            index, fraction = int(target), target % 1
            self.go_to(RowPosition(index, int(fraction * len(self._rows(index)))))
            return
        top, index = self.top, list(self._strips)[offset.y].entry
        entry = self.entries[index]
        entry.unfolded = not entry.unfolded
        self.redraw(entry)
        self.go_to(top if entry.unfolded else min(top, RowPosition(index)))

    def on_mouse_scroll_up(self) -> None:
        self.scroll_rows(-3)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_rows(3)
