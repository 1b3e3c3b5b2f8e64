"""Telling a key that answers the pop-up from one that was meant for the prompt."""

import time
from collections.abc import Callable

from textual.events import Key, Paste
from textual.message_pump import MessagePump
from textual.timer import Timer

from remind.tui.prompt.field import is_text

OPENING_DELAY = 0.4  # Seconds after a pop-up opens in which nobody can have read it.
TYPING_DELAY = 1.0  # And before that, if keys have gone to the prompt, the seconds without one.
HOLD_DELAY = 0.4  # A letter that another follows within this time begins a word.


class TypingGuard:
    """The pop-up's keys are live only once typing has paused."""

    def __init__(self, clock: MessagePump, on_change: Callable[[], None]) -> None:
        self._clock, self._on_change = clock, on_change
        self._timer: Timer | None = None
        self._live_since: float | None = None
        self._held: tuple[Key, Callable[[], None]] | None = None

    @property
    def live(self) -> bool:
        return self._live_since is not None

    def admits(self, key: Key) -> bool:
        """It goes by when the key was pressed, since a busy app may hear of it much later."""
        return self._live_since is not None and key.time >= self._live_since

    def wait(self, *, typing: bool) -> None:
        self.stop()
        self._after(OPENING_DELAY + TYPING_DELAY * typing, lambda: self.open(time.monotonic()))

    def open(self, since: float) -> None:
        self._after(0, None)
        self._live_since = since
        self._on_change()

    def stop(self) -> None:
        self._after(0, None)
        was_live, self._live_since, self._held = self.live, None, None
        if was_live:
            self._on_change()

    def hold(self, key: Key, act: Callable[[], None]) -> None:
        """Act on `key`, unless it turns out to be the first letter of a word."""
        self._held = key, act
        # By way of the app's queue, so that it comes after the keys that a busy app has yet to see.
        self._after(HOLD_DELAY, lambda: self._clock.app.call_later(self.release))

    @property
    def holding(self) -> bool:
        return self._held is not None

    def release(self) -> None:
        if held := self._held:
            self._held = None
            held[1]()

    def take_back(self) -> list[Key]:
        held, self._held = self._held, None
        return [held[0]] if held else []

    def _after(self, seconds: float, act: Callable[[], object] | None) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self._clock.set_timer(seconds, act) if act else None


def is_typing(event: Key | Paste) -> bool:
    return isinstance(event, Paste) or is_text(event) or event.key in ("backspace", "ctrl+j")
