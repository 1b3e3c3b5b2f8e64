"""The list of completions that opens above the prompt."""

from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from remind.tui.transcript.rows import MUTED, plain, truncate

MAX_ROWS = 8


class Completion(NamedTuple):
    word: str  # Replaces the word being typed.
    label: str
    hint: str = ""
    submits: bool = False  # It needs no argument, so Enter also submits the line.


class CompletionMenu(Widget):
    ALLOW_SELECT = False

    class Clicked(Message):
        """Posted when the user clicks a completion."""

    def __init__(self) -> None:
        super().__init__()
        self.completions: list[Completion] = []
        self._index = 0

    @property
    def selected(self) -> Completion | None:
        return self.completions[self._index] if self.completions else None

    def show(self, completions: list[Completion]) -> None:
        if completions != self.completions:
            self.completions, self._index = completions, 0
            self.display = bool(completions)
            self.styles.height = min(len(completions), MAX_ROWS) + 2
            self.move(0)

    def move(self, by: int) -> None:
        count = len(self.completions)
        self._index = (self._index + by) % max(count, 1)
        self.border_subtitle = f"{self._index + 1}/{count}" if count > MAX_ROWS else ""
        self.refresh()

    @property
    def _first(self) -> int:
        """The index of the first visible completion."""
        return max(self._index + 1 - max(self.size.height, 1), 0)

    def render(self) -> Content:
        width, lines = self.size.width, []
        column = max(
            (len(completion.label) for completion in self.completions if completion.hint), default=0
        )
        for completion in self.completions[self._first :][:MAX_ROWS]:
            selected = completion is self.selected
            label = (
                completion.label
                if len(completion.label) < width
                else "…" + completion.label[3 - width :]
            )
            line = plain(f" {label:<{column}}  ", "bold" if selected else "")
            line += plain(completion.hint, MUTED)
            line = truncate(line.rstrip(), width).truncate(width, pad=True)
            lines.append(line.stylize_before("on $primary 25%" if selected else ""))
        return Content("\n").join(lines)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self._index = min(self._first + offset.y, len(self.completions) - 1)
            self.post_message(self.Clicked())
