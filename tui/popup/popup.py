"""The pop-up that asks the user a question. It leaves the notes visible if it fits beside them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.content import Content
from textual.events import Key, Paste
from textual.geometry import Size
from textual.message import Message
from textual.timer import Timer
from textual.widget import Widget

from remind.agent.questions import Answer, AnyQuestion, Question
from remind.tui.popup import question as wording
from remind.tui.popup.guard import TypingGuard, is_typing
from remind.tui.popup.key_bar import KeyBar
from remind.tui.prompt.field import TextField
from remind.tui.prompt.prompt import Prompt
from remind.tui.transcript.pager import Pager

FIELD_BORDER_ROWS, MAX_FIELD_ROWS, KEY_BAR_MARGIN = 2, 6, 1  # As set in app.tcss.
DRAFT_NOTICE = "Keys go to your message. Press tab to answer this."


class Popup(Widget):
    """The focus stays in the prompt; the app passes each key through `filter_keys` first."""

    @dataclass
    class Toggled(Message):
        """Posted when the pop-up opens or closes."""

    def __init__(self, prompt: Prompt) -> None:
        super().__init__()
        self.question: AnyQuestion | None = None
        self._prompt, self._body, self._field = prompt, Pager(), TextField()
        self._keys = KeyBar(self.choose)
        self._draft_paused = False  # The user pressed Tab to answer while a draft is unfinished.
        self._guard = TypingGuard(self, self.update)
        self._reply: Callable[[Answer], None] = lambda _: None
        self._text_key = ""  # The key of the option whose text field is open.
        self._countdown: Timer | None = None
        self._seconds = 0

    def compose(self) -> ComposeResult:
        yield self._body
        yield VerticalGroup(self._field, self._keys)

    def on_mount(self) -> None:
        self.watch(self.screen, "focused", self.pause_answer_keys, init=False)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        height = self._body.height_at(width, viewport.height)
        if self._text_key:
            height += FIELD_BORDER_ROWS + min(self._field.virtual_size.height, MAX_FIELD_ROWS)
        return height + KEY_BAR_MARGIN + len(self._keys.lines(width))

    def ask(self, question: AnyQuestion, reply: Callable[[Answer], None], countdown: int) -> None:
        """Show a question, and call `reply` with its answer.

        An advisory is accepted automatically after `countdown` seconds, unless that is 0.
        """
        self.question, self._reply = question, reply
        self.border_title = Content(wording.title(question))
        self.set_classes("-advisory" if self._has_advisory else "")
        self._body.show(wording.body(question))
        self._keys.options = wording.options(question)
        self._keys.refresh(layout=True)
        self.display = True
        self.refresh(layout=True)
        if self._has_advisory and countdown > 0:
            self._seconds, self._countdown = countdown, self.set_interval(1, self._tick)
        self.pause_answer_keys()
        self.post_message(self.Toggled())

    def close(self) -> None:
        self._close_field()
        self.question, self.display = None, False
        self._guard.disable()
        self._stop_countdown()
        self.post_message(self.Toggled())

    def escape(self) -> bool:
        """Close the pop-up's text field, and return whether it was open."""
        was_open = self._field.has_focus
        if was_open:
            self._close_field()
        return was_open

    def pause_answer_keys(self) -> None:
        """Disable the answer keys briefly, because the pop-up has just become visible."""
        if self.question:
            self._draft_paused = False
            self._guard.restart(typing=False)
            self.update()

    @property
    def overflows(self) -> bool:
        """Whether the pop-up is open and too small to show the whole question."""
        return bool(self.question) and self._body.overflows

    @property
    def _has_advisory(self) -> bool:
        return isinstance(self.question, Question) and self.question.advisory is not None

    @property
    def _is_drafting(self) -> bool:
        """Whether keys belong to an unfinished message, however long the user has paused."""
        return bool(self._prompt.text) and not self._draft_paused

    def filter_keys(self, event: Key | Paste) -> list[Key | Paste]:
        """Handle `event` if it is meant for the pop-up. Return the events to dispatch normally."""
        if not self.question or self.app.focused is not self._prompt:
            return [event]
        guard = self._guard
        if isinstance(event, Key) and self._handle_key(event):
            return []
        sending = isinstance(event, Key) and event.key == "enter"
        if not (sending or guard.holding or is_typing(event)):
            return [event]
        held = guard.cancel_hold()
        self._draft_paused = False
        guard.restart(typing=not sending)
        return [*held, event]

    def _handle_key(self, event: Key) -> bool:
        """Handle a key if it is meant for the pop-up, and return whether it was."""
        guard, key = self._guard, event.key
        if self._scroll(key):
            return True
        if self._is_drafting:
            if key != "tab" or self._prompt.completing:
                return False
            self._draft_paused = True
            guard.enable(event.time)
            return True
        if guard.holding and key == "enter":
            guard.release()
        elif guard.holding or not guard.accepts(event):
            return False
        elif key == "enter":
            if self._has_advisory:  # No other question has a default answer.
                self.choose("a")
        elif key in self._keys.options:
            guard.hold(event, partial(self.choose, key))
        else:
            return False
        return True

    def choose(self, key: str) -> None:
        """Answer with the option for `key`, or open the text field if that option needs text."""
        option = self._keys.options.get(key)
        if not (self.question and option):
            return
        if not option.text_input:
            self._answer_with(key)
            return
        self._stop_countdown()
        self._text_key, self._field.display = key, True
        self._field.placeholder = Content(option.text_input.placeholder)
        self._field.put(option.text_input.initial)
        self.screen.set_focus(self._field)
        self.refresh(layout=True)

    def on_text_field_submitted(self, event: TextField.Submitted) -> None:
        event.stop()
        option, text = self._keys.options.get(self._text_key), event.text.strip()
        if option and option.text_input and (text or not option.text_input.required):
            self._answer_with(self._text_key, text)

    def on_text_area_changed(self, event: TextField.Changed) -> None:
        event.stop()
        self.refresh(layout=True)

    def on_pager_scrolled(self) -> None:
        self._stop_countdown()  # The user is reading.

    def _scroll(self, key: str) -> bool:
        """Scroll the body if `key` is a scrolling key, and return whether it was."""
        rows = {"up": -1, "down": 1}.get(key) if not self._is_drafting else None
        pages = {"pageup": -1, "pagedown": 1}.get(key) if self._body.overflows else None
        if rows:
            self._body.scroll_rows(rows)
        elif pages:
            self._body.scroll_pages(pages)
        return bool(rows or pages)

    def _answer_with(self, key: str, text: str = "") -> None:
        choice = self._keys.options[key].choice
        self._answer(Answer(choice, text, key=key if choice == "option" else ""))

    def _answer(self, answer: Answer) -> None:
        for held in self._guard.cancel_hold():
            self._prompt.type(held.character or "")
        self.close()
        self._reply(answer)

    def _close_field(self) -> None:
        if self.screen.focused is self._field:
            self.screen.set_focus(self._prompt)
        self._text_key, self._field.display = "", False
        self.refresh(layout=True)

    def _tick(self) -> None:
        self._seconds -= 1
        if self._seconds <= 0 and self._countdown and not self._guard.holding:
            self._answer(Answer("accept", by_user=False))
        self.update()

    def _stop_countdown(self) -> None:
        if self._countdown:
            self._countdown.stop()
        self._countdown = None
        self.update()

    def update(self) -> None:
        """Refresh the key bar's notice and the countdown."""
        focused = self.screen.focused or self._prompt  # None while the terminal has no focus.
        if self._text_key and focused is self._field:
            self._keys.notice = f"{self._keys.options[self._text_key].submit_hint} · esc goes back"
        elif focused is not self._prompt:
            self._keys.notice = "Press ctrl+n to return here and answer."
        elif self._is_drafting:
            self._keys.notice = DRAFT_NOTICE
        else:
            self._keys.notice = "" if self._guard.enabled else "…"
        self._keys.refresh()
        timer = f"accepts in {max(self._seconds, 0)}s · " if self._countdown else ""
        self.border_subtitle = f"{timer}esc interrupts"
