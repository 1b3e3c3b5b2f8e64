"""The app: it paints the main screen, opens a session behind it, and ends cleanly."""

from __future__ import annotations

import asyncio
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from textual import events
from textual.app import App
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import TextArea

from remind.core.errors import RemindError
from remind.core.text import printable
from remind.tui.screen import MainScreen
from remind.tui.theme import THEMES
from remind.tui.threads import run_in_thread

if TYPE_CHECKING:
    from remind.config.settings import Settings

TWICE_SECONDS = 2


class RemindApp(App[Literal["demo"] | RemindError | None]):
    """`resume` is a session's id, or empty to pick one. It exits with what the caller is to do."""

    TITLE = "remind"
    ENABLE_COMMAND_PALETTE = False  # Ours has our own commands, one a line.
    CSS_PATH = "app.tcss"
    BINDINGS = [
        Binding("ctrl+q", "quit", "quit", priority=True),
        Binding("ctrl+c", "cancel", show=False, priority=True),
    ]

    def __init__(
        self,
        root: Path,
        load_settings: Callable[[], Settings],
        *,
        task: str = "",
        resume: str | None = None,
        banner: str = "",
    ) -> None:
        super().__init__()
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = THEMES[load_settings().app.theme].name
        self._new_screen = partial(MainScreen, root, load_settings, banner)
        self._first_task, self._resume = task, resume
        self._cancelled_at = -float(TWICE_SECONDS)

    def get_default_screen(self) -> Screen[None]:
        self.main = self._new_screen()
        return self.main

    def on_ready(self) -> None:
        if self._first_task.strip():
            self.main.submit(
                f" {self._first_task}"
            )  # The space makes it a message, whatever it is.
        self.run_worker(self._start())

    async def _start(self) -> None:
        main = self.main
        if not self.is_headless:
            from remind.tui.terminal import on_hangup

            on_hangup(self._close)
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit, None, 143)
        await run_in_thread(lambda: import_module("remind.tui.commands.table"))
        from remind.models.connect import is_configured, preload
        from remind.tui import start

        try:
            await start.ask_trust(main)
            if not is_configured(main.settings_now()):
                from remind.tui.first_run import FirstRunScreen

                if (chosen := await self.push_screen_wait(FirstRunScreen())) != "saved":
                    self.exit(chosen)
                    return
            resume = await start.pick_session(main) if self._resume == "" else self._resume
            await start.open_chat(main, resume)
        except (RemindError, OSError) as error:
            self.exit(error if isinstance(error, RemindError) else RemindError(error))
            return
        main.ready.set()
        preload(main.settings_now())

    async def on_event(self, event: events.Event) -> None:
        """Keys pass the pop-up here, before any widget, so that none overtakes another."""
        fresh = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if fresh and self.main.chat:
            for each in self.main.chat.popup.filter_keys(event):  # type: ignore[arg-type]
                await super().on_event(each)
        else:
            await super().on_event(event)

    def action_cancel(self) -> None:
        """Copy the selection, or else clear the prompt or interrupt. A second one quits."""
        if time.monotonic() - self._cancelled_at < TWICE_SECONDS:
            self.exit()
            return
        self._cancelled_at, done = time.monotonic(), ""
        field_selection = self.focused.selected_text if isinstance(self.focused, TextArea) else ""
        if selected := self.screen.get_selected_text() or field_selection:
            self.copy_to_clipboard(selected)
            self.screen.clear_selection()
            done = "Copied. "
        elif self.focused is self.main.prompt and self.main.prompt.text:
            self.main.prompt.take()
        elif self.main.chat:
            self.main.chat.interrupt()
        self.notify(f"{done}Ctrl+C again quits.", timeout=TWICE_SECONDS)

    def copy_to_clipboard(self, text: str) -> None:
        super().copy_to_clipboard(text := printable(text))
        if sys.platform == "darwin" and not self.is_headless:  # Its Terminal ignores OSC 52.
            with suppress(OSError):
                subprocess.run(["pbcopy"], input=text.encode())

    def on_unmount(self) -> None:
        self._close()

    def _close(self) -> None:
        if self.main.chat:
            self.main.chat.close()
