"""Lend the terminal to another program."""

from collections.abc import Callable
from typing import Any

from textual.app import App, SuspendNotSupported

from remind.core.errors import RemindError


def lend_terminal(app: App[Any], use: Callable[[], None]) -> None:
    """Suspend the app while `use` runs. Call this from a worker thread."""

    def suspended() -> None:
        with app.suspend():
            use()

    try:
        app.call_from_thread(suspended)
    except SuspendNotSupported:
        raise RemindError(
            "The command waited for input, and this terminal cannot be handed to it."
        ) from None
