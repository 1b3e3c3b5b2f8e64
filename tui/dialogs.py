"""A modal dialog that shows text, a list of options, or both."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Size
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from remind.tui.transcript.pager import Pager, PagerEntry, RowPosition
from remind.tui.transcript.rows import MUTED, plain

LIST_HEIGHT = 14
BOX_WIDTH, BOX_FRAME_WIDTH = 88, 6  # As set in app.tcss. The frame includes the scrollbar.
MAX_LABEL_WIDTH = 50


class DialogOption(NamedTuple):
    value: str
    label: str
    hint: str = ""


class DialogBox(Vertical):
    """Sized to fit its content. If that is too tall, the text scrolls and the options stay."""

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        text = sum(pager.height_at(width, viewport.height) for pager in self.query(Pager))
        choices = sum(min(each.option_count, LIST_HEIGHT) for each in self.query(OptionList))
        gaps, search_field = len(self.children) - 1, len(self.query(Input))
        return text + choices + gaps + search_field


class Dialog(ModalScreen[str]):
    """The result is the chosen option's value, or an empty string if the dialog was closed."""

    BINDINGS = [
        Binding("escape,q,f1", "close", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown,space", "page(1)", show=False, priority=True),
        Binding("home", "end(False)", show=False),
        Binding("end", "end(True)", show=False),
    ]

    def __init__(
        self,
        title: str,
        entries: Sequence[PagerEntry] = (),
        options: Sequence[DialogOption] = (),
        *,
        search: bool = False,
        wide: bool = False,
    ) -> None:
        super().__init__(classes="-wide" if wide else "")
        self._title, self._options, self._search = title, options, search
        self._pager, self._list = Pager(entries), OptionList()
        self._list.can_focus = not search
        self._list.set_class(bool(entries), "-below")

    def compose(self) -> ComposeResult:
        with DialogBox() as box:
            box.border_title = plain(self._title)
            box.border_subtitle = (
                f"{'enter chooses' if self._options else '↑↓ scroll'} · esc closes"
            )
            if self._pager.entries:
                yield self._pager
            if self._search:
                yield Input(placeholder="Type to search", compact=True)
            if self._options:
                yield self._list
                self._filter_options("")

    def _label_width(self) -> int:
        """Return the width of the labels, which give up to half of a row to the hints."""
        row = min(self.app.size.width, BOX_WIDTH) - BOX_FRAME_WIDTH
        label = max(Content(option.label).cell_length for option in self._options)
        hint = max(Content(f"  {option.hint}").cell_length for option in self._options)
        return min(label, MAX_LABEL_WIDTH, max(row - hint, row // 2))

    def _filter_options(self, query: str) -> None:
        column = self._label_width()
        self._list.set_options(
            Option(
                plain(option.label).truncate(column, ellipsis=True, pad=True)
                + plain(f"  {option.hint}", MUTED),
                id=option.value,
            )
            for option in self._options
            if all(word in " ".join(option).lower() for word in query.lower().split())
        )
        self._list.action_first()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "page" or bool(self._pager.entries)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._filter_options(event.value)

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_close(event.option_id or "")

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()

    def action_close(self, value: str = "") -> None:
        if self.is_active:  # A second click or key may arrive after it has closed.
            self.dismiss(value)

    def action_move(self, by: int) -> None:
        if not self._options:
            self._pager.scroll_rows(by)
        elif by > 0:
            self._list.action_cursor_down()
        else:
            self._list.action_cursor_up()

    def action_page(self, by: int) -> None:
        self._pager.scroll_pages(by)

    def action_end(self, last: bool) -> None:
        self._pager.go_to(None if last else RowPosition(0))
