"""The Textual app: it draws the main screen first, then opens the session in the background."""

from __future__ import annotations

import asyncio
import os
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
from textual.app import App, SuspendNotSupported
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

DOUBLE_PRESS_SECONDS = 2
SIGTERM_STATUS = 128 + signal.SIGTERM


class RemindApp(App[Literal["demo"] | RemindError | None]):
    """The interactive app. `resume` is a session id, an empty string to pick one, or None.

    `run()` returns "demo" if the user chose the demo, an error to report, or None.
    """

    TITLE = "remind"
    ENABLE_COMMAND_PALETTE = False  # Ctrl+P opens our own palette of slash commands.
    CSS_PATH = "app.tcss"
    BINDINGS = [
        Binding("ctrl+q", "quit", "quit", priority=True),
        Binding("ctrl+c", "cancel", show=False, priority=True),
        Binding("ctrl+z", "suspend_job", show=False, priority=True),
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
        self._cancelled_at = -float(DOUBLE_PRESS_SECONDS)

    def get_default_screen(self) -> Screen[None]:
        self.main = self._new_screen()
        return self.main

    def on_ready(self) -> None:
        if self._first_task.strip():
            self.main.submit(
                f" {self._first_task}"
            )  # The leading space stops a task that starts with / or ! from being a command.
        self.run_worker(self._start())

    async def _start(self) -> None:
        main = self.main
        if not self.is_headless:
            from remind.tui.hangup import on_hangup

            on_hangup(self._close)
            asyncio.get_running_loop().add_signal_handler(
                signal.SIGTERM, self.exit, None, SIGTERM_STATUS
            )
        await run_in_thread(lambda: import_module("remind.tui.commands.table"))
        from remind.models.connect import is_configured, preload
        from remind.tui import start

        try:
            await start.ask_trust(main)
            if not is_configured(main.load_settings()):
                from remind.tui.first_run import FirstRunScreen

                first_run = FirstRunScreen(main.load_settings())
                if (result := await self.push_screen_wait(first_run)) != "saved":
                    self.exit(result)
                    return
            resume = await start.pick_session(main) if self._resume == "" else self._resume
            await start.open_chat(main, resume)
        except (RemindError, OSError) as error:
            self.exit(error if isinstance(error, RemindError) else RemindError(error))
            return
        main.ready.set()
        preload(main.load_settings())

    async def on_event(self, event: events.Event) -> None:
        """Offer each key to the pop-up before any widget, which keeps the keys in order."""
        is_new_input = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if is_new_input and self.main.chat:
            for each in self.main.chat.popup.filter_keys(event):  # type: ignore[arg-type]
                await super().on_event(each)
        else:
            await super().on_event(event)

    def action_cancel(self) -> None:
        """Handle Ctrl+C: copy the selection, or clear the prompt, or interrupt. Twice quits."""
        if time.monotonic() - self._cancelled_at < DOUBLE_PRESS_SECONDS:
            self.exit()
            return
        self._cancelled_at, prefix = time.monotonic(), ""
        field_selection = self.focused.selected_text if isinstance(self.focused, TextArea) else ""
        if selected := self.screen.get_selected_text() or field_selection:
            self.copy_to_clipboard(selected)
            self.screen.clear_selection()
            prefix = "Copied. "
        elif self.focused is self.main.prompt and self.main.prompt.text:
            self.main.prompt.take()
        elif self.main.chat:
            self.main.chat.interrupt()
        self.notify(f"{prefix}Press Ctrl+C again to quit.", timeout=DOUBLE_PRESS_SECONDS)

    def action_suspend_job(self) -> None:
        """Handle Ctrl+Z as a terminal does: stop the whole job, until the shell's `fg`.

        Textual's own action stops only this process, which hangs a wrapper such as `make run`,
        and it stops even when there is no shell to resume it.
        """
        with suppress(SuspendNotSupported), self.suspend():
            handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            os.killpg(os.getpgrp(), signal.SIGTSTP)
            signal.signal(signal.SIGTSTP, handler)

    def copy_to_clipboard(self, text: str) -> None:
        super().copy_to_clipboard(text := printable(text))
        if sys.platform == "darwin" and not self.is_headless:  # Terminal.app ignores OSC 52.
            with suppress(OSError):
                subprocess.run(["pbcopy"], input=text.encode())

    def on_unmount(self) -> None:
        self._close()

    def _close(self) -> None:
        if self.main.chat:
            self.main.chat.close()
