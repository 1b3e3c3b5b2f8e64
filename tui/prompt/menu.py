"""The list of completions that opens above the prompt."""

from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from remind.tui.transcript.rows import MUTED, plain, truncate

HEIGHT = 8


class Completion(NamedTuple):
    word: str  # What replaces the word being typed.
    label: str
    hint: str = ""
    complete: bool = False  # Nothing has to follow it, so Enter also sends it.


class CompletionMenu(Widget):
    ALLOW_SELECT = False

    class Clicked(Message):
        """The chosen offer was picked with the mouse."""

    def __init__(self) -> None:
        super().__init__()
        self.offers: list[Completion] = []
        self._index = 0

    @property
    def chosen(self) -> Completion | None:
        return self.offers[self._index] if self.offers else None

    def offer(self, offers: list[Completion]) -> None:
        if offers != self.offers:
            self.offers, self._index = offers, 0
            self.display = bool(offers)
            self.styles.height = min(len(offers), HEIGHT) + 2
            self.move(0)

    def move(self, by: int) -> None:
        count = len(self.offers)
        self._index = (self._index + by) % max(count, 1)
        self.border_subtitle = f"{self._index + 1}/{count}" if count > HEIGHT else ""
        self.refresh()

    @property
    def _first(self) -> int:
        return max(self._index + 1 - max(self.size.height, 1), 0)

    def render(self) -> Content:
        width, lines = self.size.width, []
        column = max((len(offer.label) for offer in self.offers if offer.hint), default=0)
        for offer in self.offers[self._first :][:HEIGHT]:
            chosen = offer is self.chosen
            label = offer.label if len(offer.label) < width else "…" + offer.label[3 - width :]
            line = plain(f" {label:<{column}}  ", "bold" if chosen else "") + plain(
                offer.hint, MUTED
            )
            line = truncate(line.rstrip(), width).truncate(width, pad=True)
            lines.append(line.stylize_before("on $primary 25%" if chosen else ""))
        return Content("\n").join(lines)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self._index = min(self._first + offset.y, len(self.offers) - 1)
            self.post_message(self.Clicked())
