"""The notes pane's basic text input, and the filter."""

import asyncio

from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import TextArea

from remind.core.text import printable
from remind.tui.prompt.field import is_text


async def wait_for_messages(widget: Widget) -> None:
    """Wait until `widget` has processed its queued messages.

    A priority binding runs ahead of keys that were typed earlier, so it calls this before it reads
    a field.
    """
    processed = asyncio.Event()
    if widget.call_later(processed.set):
        await processed.wait()


class NoteField(TextArea):
    """An input for a single line of text, which wraps on the screen."""

    DEFAULT_CSS = """
    NoteField, NoteField:focus {
        height: auto; max-height: 50%; min-height: 3; padding: 0 1; background: transparent;
        border: round $foreground 25%; border-subtitle-color: $text-muted; scrollbar-size: 0 0;
    }
    NoteField:focus { border: round $accent; }
    """

    def __init__(self, text: str = "", placeholder: str = "") -> None:
        super().__init__(printable(text), placeholder=placeholder, highlight_cursor_line=False)
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Return blank lines after removal: Textual may draw one more frame, without any styles."""
        if self.is_attached:
            return super().render_lines(crop)
        return [Strip.blank(crop.width)] * crop.height

    def on_key(self, event: events.Key) -> None:
        if is_text(event) and not (event.is_printable or self.read_only):
            event.stop()
            self.move_cursor(self.replace(event.character or "", *self.selection).end_location)

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self.replace(printable(" ".join(event.text.splitlines())), *self.selection)


class FilterField(NoteField):
    BORDER_TITLE = "filter"

    def __init__(self) -> None:
        super().__init__(placeholder="words, a kind, pinned…")
