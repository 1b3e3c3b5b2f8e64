"""The notes pane's text inputs: the note editor and the filter."""

import asyncio

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import TextArea

from remind.core.text import printable
from remind.memory.note import Note, NoteKind
from remind.tui.notes.note_list import KIND_STYLES
from remind.tui.prompt.field import is_text

# Failures are recorded from actions, so the user cannot create one by typing.
EDITABLE_KINDS: tuple[NoteKind, ...] = (
    "fact",
    "requirement",
    "preference",
    "todo",
    "environment",
    "fix",
)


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
        if is_text(event) and not event.is_printable:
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


class NoteEditor(NoteField):
    """Edits a new or existing note. Changes in the store do not affect the text being typed."""

    BINDINGS = [
        Binding("tab", "kind(1)", "kind", priority=True),
        Binding("shift+tab", "kind(-1)", "kind", show=False, priority=True),
    ]

    def __init__(self, note: Note | None = None) -> None:
        super().__init__(note.text if note else "", "What should be remembered?")
        self.note = note
        self.kind: NoteKind = note.kind if note else EDITABLE_KINDS[0]
        self._update_border()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "kind" or self.kind in EDITABLE_KINDS

    def action_kind(self, by: int) -> None:
        self.kind = EDITABLE_KINDS[(EDITABLE_KINDS.index(self.kind) + by) % len(EDITABLE_KINDS)]
        self._update_border()

    def _update_border(self) -> None:
        style = KIND_STYLES[self.kind]
        verb = "edit" if self.note else "new"
        self.border_title = Content.styled(
            f"{style.mark} {verb} {self.kind}", f"bold {style.colour}"
        )
        self.border_subtitle = "tab kind · ⏎ save" if self.kind in EDITABLE_KINDS else "⏎ save"
