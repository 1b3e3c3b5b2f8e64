"""A multi-line text input that submits on Enter."""

from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widgets import TextArea

from remind.core.text import printable

NEWLINE_KEYS = ("ctrl+j", "shift+enter", "alt+enter")
EDITING_ACTIONS = {
    binding.key: binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)
} | {"ctrl+underscore": "undo"}  # As in a shell's line editor, because Ctrl+Z suspends the app.
del EDITING_ACTIONS["ctrl+v"]  # It pastes an image. The terminal's own key pastes text.


def normalise_input(text: str) -> str:
    """Remove control characters, and convert line endings (terminals paste CR) to LF."""
    return printable(text.replace("\r\n", "\n").replace("\r", "\n"))


def is_text(key: events.Key) -> bool:
    """Return whether a key types a character.

    Textual's `is_printable` misses the ideographic space, and the joiners in emoji and Persian.
    """
    return key.is_printable or (key.character or "") >= "\xa0"


class TextField(TextArea):
    @dataclass
    class Submitted(Message):
        text: str

    def __init__(self) -> None:
        super().__init__(highlight_cursor_line=False)
        self.cursor_blink = False  # A blink would wake an idle app twice a second.

    def put(self, text: str) -> None:
        """Replace all the text. The user can undo the replacement."""
        self.move_cursor(
            self.replace(normalise_input(text), (0, 0), self.document.end).end_location
        )

    # Textual crashes if undoing or redoing removes the cursor's line and the scroll bar together.
    # Both calls set the cursor afterwards, so it can first be moved to a line that always exists.

    def undo(self) -> None:
        if self.history.undo_stack:
            self.move_cursor((0, 0))
        super().undo()

    def redo(self) -> None:
        if self.history.redo_stack:
            self.move_cursor((0, 0))
        super().redo()

    def type(self, text: str) -> None:
        self.move_cursor(self.replace(text, *self.selection).end_location)

    def paste(self, text: str) -> None:
        self.type(text)

    def press(self, key: str) -> bool:
        """Handle Enter and the newline keys. Return whether `key` was handled."""
        if key == "enter":
            self.post_message(self.Submitted(self.text))
        elif key in NEWLINE_KEYS:
            self.type("\n")
        return key == "enter" or key in NEWLINE_KEYS

    async def on_key(self, event: events.Key) -> None:
        if is_text(event) and not event.is_printable:
            self.type(event.character or "")
        elif not self.press(event.key):
            if event.key not in EDITING_ACTIONS:
                return
            # Run it now: as a binding, it could run after keys that were typed later.
            await self.run_action(EDITING_ACTIONS[event.key])
        event.stop()
        event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.prevent_default()
        self.paste(normalise_input(event.text))
