"""A place to type in which Enter sends."""

from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widgets import TextArea

from remind.core.text import printable

NEW_LINE = ("ctrl+j", "shift+enter", "alt+enter")
EDITING = {binding.key: binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)}


def typed(text: str) -> str:
    """Pasted or loaded text as it may stand in a field. Terminals paste line ends as returns."""
    return printable(text.replace("\r\n", "\n").replace("\r", "\n"))


def is_text(key: events.Key) -> bool:
    """Textual's own test leaves out the ideographic space, and the joiners in emoji and Persian."""
    return key.is_printable or (key.character or "") >= "\xa0"


class TextField(TextArea):
    @dataclass
    class Submitted(Message):
        text: str

    def __init__(self) -> None:
        super().__init__(highlight_cursor_line=False)
        self.cursor_blink = False  # A blink would wake an idle app twice a second.

    def put(self, text: str) -> None:
        """Replace the text, in a way that Ctrl+Z takes back."""
        self.move_cursor(self.replace(typed(text), (0, 0), self.document.end).end_location)

    def type(self, text: str) -> None:
        self.move_cursor(self.replace(text, *self.selection).end_location)

    def paste(self, text: str) -> None:
        self.type(text)

    def press(self, key: str) -> bool:
        """Act on a key that is not plain editing; say whether it was one."""
        if key == "enter":
            self.post_message(self.Submitted(self.text))
        elif key in NEW_LINE:
            self.type("\n")
        return key == "enter" or key in NEW_LINE

    async def on_key(self, event: events.Key) -> None:
        if is_text(event) and not event.is_printable:
            self.type(event.character or "")
        elif not self.press(event.key):
            if event.key not in EDITING:
                return
            # As a binding it would act once it had bubbled up, by when later keys may be typed.
            await self.run_action(EDITING[event.key])
        event.stop()
        event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.prevent_default()
        self.paste(typed(event.text))
