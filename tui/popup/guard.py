"""Prevents keys that were typed for the prompt from answering the pop-up by accident."""

import time
from collections.abc import Callable

from textual.events import Key, Paste
from textual.message_pump import MessagePump
from textual.timer import Timer

from remind.tui.prompt.field import is_text

OPENING_DELAY = 0.4  # Seconds for which the keys stay disabled after the pop-up opens.
TYPING_DELAY = 1.0  # Extra seconds for which they stay disabled after a key goes to the prompt.
HOLD_DELAY = 0.4  # A letter followed by another key within these seconds is text, not an answer.


class TypingGuard:
    """Enables the pop-up's answer keys only after typing has paused."""

    def __init__(self, widget: MessagePump, on_change: Callable[[], None]) -> None:
        self._widget, self._on_change = widget, on_change
        self._timer: Timer | None = None
        self._enabled_since: float | None = None
        self._held: tuple[Key, Callable[[], None]] | None = None

    @property
    def enabled(self) -> bool:
        return self._enabled_since is not None

    def accepts(self, key: Key) -> bool:
        """Return whether the keys were enabled when `key` was pressed, however late it arrives."""
        return self._enabled_since is not None and key.time >= self._enabled_since

    def restart(self, *, typing: bool) -> None:
        """Disable the keys, and enable them again after a delay."""
        self.disable()
        delay = OPENING_DELAY + TYPING_DELAY if typing else OPENING_DELAY
        self._schedule(delay, lambda: self.enable(time.monotonic()))

    def enable(self, since: float) -> None:
        self._schedule(seconds=0, callback=None)
        self._enabled_since = since
        self._on_change()

    def disable(self) -> None:
        self._schedule(seconds=0, callback=None)
        was_enabled, self._enabled_since, self._held = self.enabled, None, None
        if was_enabled:
            self._on_change()

    def hold(self, key: Key, callback: Callable[[], None]) -> None:
        """Run `callback` after `HOLD_DELAY`, unless the hold is cancelled by another key."""
        self._held = key, callback
        # Go through the app's queue, so that keys already waiting there are handled first.
        self._schedule(HOLD_DELAY, lambda: self._widget.app.call_later(self.release))

    @property
    def holding(self) -> bool:
        return self._held is not None

    def release(self) -> None:
        """Run the held key's callback now."""
        if held := self._held:
            _, callback = held
            self._held = None
            callback()

    def cancel_hold(self) -> list[Key]:
        """Cancel the hold and return the held key, if any, so that it can be typed as text."""
        held, self._held = self._held, None
        return [held[0]] if held else []

    def _schedule(self, seconds: float, callback: Callable[[], object] | None) -> None:
        """Replace the pending timer. With no callback, only cancel it."""
        if self._timer:
            self._timer.stop()
        self._timer = self._widget.set_timer(seconds, callback) if callback else None


def is_typing(event: Key | Paste) -> bool:
    return isinstance(event, Paste) or is_text(event) or event.key in ("backspace", "ctrl+j")
