"""Helpers that send keys to a running Textual app and wait for text on its screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.app import App

from remind.tui.notes.fields import wait_for_messages

TIMEOUT_SECONDS = 20
KEY_NAMES = {" ": "space", "/": "slash"}  # The typed characters that bindings refer to by name.


def lines(app):
    return [strip.text for strip in app.screen._compositor.render_strips()]


def screen(app):
    return "\n".join(lines(app))


def press(app, *keys):
    """Send keys as a terminal does: at once, without waiting for the app between them."""
    for key in keys:
        typed = " " if key == "space" else key
        app.post_message(events.Key(KEY_NAMES.get(key, key), typed if len(typed) == 1 else None))


async def press_and_wait(app, *keys):
    """Send keys, and wait until the app and the widget with the focus have acted on them."""
    press(app, *keys)
    await wait_for_messages(app)
    await wait_for_messages(app.focused or app)


async def until(app, condition):
    """Wait for some text to be on the screen, or for a function to return true."""
    if not callable(condition):
        await until_shown(app, lambda shown: condition in shown)
        return
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert not app.return_code, "The app has crashed."
        assert time.monotonic() < deadline, f"Timed out. The screen:\n{screen(app)}"
        await asyncio.sleep(0.02)


async def until_shown(app, test):
    """Wait for `test(screen text)` to pass. Reading is slow, so it is done once per frame."""
    frames = ["current"]
    app.post_display_hook = lambda: frames.append("new")

    def passes():
        new = bool(frames)
        frames.clear()
        return new and test(screen(app))

    await until(app, passes)


@asynccontextmanager
async def running(app, **options):
    """Run the app, and stop key events before its screens close, as a real exit does."""
    async with app.run_test(**options) as pilot:
        try:
            yield pilot
        finally:
            app.disable_messages(events.Key, events.Paste)


@asynccontextmanager
async def opened(page, size=(80, 24)):
    """Show one screen in an empty app. The screen's result is appended to `app.results`."""
    app = App()
    app.results = []
    async with running(app, size=size) as pilot:
        await app.push_screen(page, app.results.append)
        await pilot.pause()
        yield app, pilot
