"""The one pop-up, for an advisory, an approval or both. It leaves the notes in sight."""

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

from remind.agent.questions import Answer, Question
from remind.tui.popup import question as wording
from remind.tui.popup.guard import TypingGuard, is_typing
from remind.tui.popup.key_bar import KeyBar
from remind.tui.prompt.field import TextField
from remind.tui.prompt.prompt import Prompt
from remind.tui.transcript.pager import Pager

HINTS = {
    "edit": "enter runs it · esc goes back",
    "no": "enter refuses · esc goes back",
}
DRAFTING = "Keys go to your message. Press tab to answer this."


class Popup(Widget):
    """The focus stays in the prompt; `sift` takes out the keys that are answers."""

    @dataclass
    class Toggled(Message):
        """It opened or closed."""

    def __init__(self, prompt: Prompt) -> None:
        super().__init__()
        self.question: Question | None = None
        self._prompt, self._body, self._field = prompt, Pager(), TextField()
        self._keys = KeyBar(self.choose)
        self._draft_aside = False  # The user has turned from a half-written message to this.
        self._guard = TypingGuard(self, self.update)
        self._reply: Callable[[Answer], None] = lambda _: None
        self._writing: wording.Option | None = None
        self._countdown: Timer | None = None
        self._seconds = 0

    def compose(self) -> ComposeResult:
        yield self._body
        yield VerticalGroup(self._field, self._keys)

    def on_mount(self) -> None:
        self.watch(self.screen, "focused", self.wait, init=False)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        field = 2 + min(self._field.virtual_size.height, 6) if self._writing else 0
        return (
            self._body.height_at(width, viewport.height) + field + 1 + len(self._keys.lines(width))
        )

    def ask(self, question: Question, reply: Callable[[Answer], None], countdown: int) -> None:
        self.question, self._reply = question, reply
        self.border_title = wording.title(question)
        self.set_classes("-advisory" if question.advisory else "")
        self._body.show(wording.body(question))
        self._keys.options = wording.options(question)
        self._keys.refresh(layout=True)
        self.display = True
        self.refresh(layout=True)
        if question.advisory and countdown > 0:
            self._seconds, self._countdown = countdown, self.set_interval(1, self._tick)
        self.wait()
        self.post_message(self.Toggled())

    def close(self) -> None:
        self._stop_writing()
        self.question, self.display = None, False
        self._guard.stop()
        self._stop_countdown()
        self.post_message(self.Toggled())

    def escape(self) -> bool:
        """Leave the editor, and say whether it was open."""
        writing = self._field.has_focus
        if writing:
            self._stop_writing()
        return writing

    def wait(self) -> None:
        """Begin the guard again: the pop-up has just come into the user's sight."""
        if self.question:
            self._draft_aside = False
            self._guard.wait(typing=False)
            self.update()

    @property
    def _drafting(self) -> bool:
        """However long the pause, the next key of a message belongs to the message."""
        return bool(self._prompt.text) and not self._draft_aside

    def filter_keys(self, event: Key | Paste) -> list[Key | Paste]:
        """Act on a key if it is an answer. Return those that should go their usual way."""
        if not self.question or self.app.focused is not self._prompt:
            return [event]
        guard = self._guard
        if isinstance(event, Key) and self._take(event):
            return []
        sending = isinstance(event, Key) and event.key == "enter"
        if not (sending or guard.holding or is_typing(event)):
            return [event]
        stray = guard.take_back()
        self._draft_aside = False
        guard.wait(typing=not sending)
        return [*stray, event]

    def _take(self, event: Key) -> bool:
        """Act on a key if it is for the pop-up, and say whether it was."""
        guard, key = self._guard, event.key
        if self._scroll(key):
            return True
        if self._drafting:
            if turning := key == "tab" and not self._prompt.completing:
                self._draft_aside = True
                guard.open(event.time)
            return turning
        if guard.holding and key == "enter":
            guard.release()
        elif guard.holding or not guard.admits(event):
            return False
        elif key == "enter":
            self.choose("a")
        elif key in self._keys.options:
            guard.hold(event, partial(self.choose, key))
        else:
            return False
        return True

    def choose(self, key: str) -> None:
        option = self._keys.options.get(key)
        if not (self.question and option):
            return
        if option.choice not in HINTS:
            self._answer(Answer(option.choice))
            return
        self._stop_countdown()
        self._writing, self._field.display = option, True
        self._field.placeholder = Content("Why not? (optional; it is remembered)")
        self._field.put(self.question.action.command if option.choice == "edit" else "")
        self.screen.set_focus(self._field)
        self.refresh(layout=True)

    def on_text_field_submitted(self, event: TextField.Submitted) -> None:
        event.stop()
        if self._writing and (event.text.strip() or self._writing.choice == "no"):
            self._answer(Answer(self._writing.choice, event.text.strip()))

    def on_text_area_changed(self, event: TextField.Changed) -> None:
        event.stop()
        self.refresh(layout=True)

    def on_pager_scrolled(self) -> None:
        self._stop_countdown()  # Somebody is reading.

    def _scroll(self, key: str) -> bool:
        rows = {"up": -1, "down": 1}.get(key) if not self._drafting else None
        pages = {"pageup": -1, "pagedown": 1}.get(key) if self._body.overflows else None
        if rows:
            self._body.scroll_rows(rows)
        elif pages:
            self._body.scroll_pages(pages)
        return bool(rows or pages)

    def _answer(self, answer: Answer) -> None:
        for stray in self._guard.take_back():
            self._prompt.type(stray.character or "")
        self.close()
        self._reply(answer)

    def _stop_writing(self) -> None:
        if self.screen.focused is self._field:
            self.screen.set_focus(self._prompt)
        self._writing, self._field.display = None, False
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
        focused = self.screen.focused or self._prompt  # None while the terminal has no focus.
        if self._writing and focused is self._field:
            self._keys.notice = HINTS[self._writing.choice]
        elif focused is not self._prompt:
            self._keys.notice = "ctrl+n comes back here to answer"
        elif self._drafting:
            self._keys.notice = DRAFTING
        else:
            self._keys.notice = "" if self._guard.live else "…"
        self._keys.refresh()
        timer = f"accepts in {max(self._seconds, 0)}s · " if self._countdown else ""
        self.border_subtitle = f"{timer}esc interrupts"
