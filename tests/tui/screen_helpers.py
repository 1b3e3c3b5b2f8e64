"""Reading an app's screen as its user would."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.app import App
from textual.keys import _character_to_key

from remind.tui.notes.fields import wait_for_messages

TIMEOUT_SECONDS = 20


def lines(app):
    return [strip.text for strip in app.screen._compositor.render_strips()]


def screen(app):
    return "\n".join(lines(app))


def press(app, *keys):
    """Send keys as a terminal does: at once, without waiting for the app between them."""
    for key in keys:
        letter = key if len(key) == 1 else None
        name = _character_to_key(key) if letter and not key.isalnum() else key
        app.post_message(events.Key(name, " " if key == "space" else letter))


async def pressed(app, *keys):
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
        assert app._exception is None
        assert time.monotonic() < deadline, f"It never came. The screen:\n{screen(app)}"
        await asyncio.sleep(0.02)


async def until_shown(app, test):
    """Reading the screen costs as much as drawing it, so it is read only after a new frame."""
    frames = ["the present one"]
    app.post_display_hook = lambda: frames.append("another")

    def passes():
        new = bool(frames)
        frames.clear()
        return new and test(screen(app))

    await until(app, passes)


@asynccontextmanager
async def running(app, **options):
    """`run_test` closes the screens while the app still takes keys, which a real exit does not."""
    async with app.run_test(**options) as pilot:
        try:
            yield pilot
        finally:
            app.disable_messages(events.Key, events.Paste)


@asynccontextmanager
async def opened(page, size=(80, 24)):
    """A bare app that shows one screen, and keeps what it is dismissed with in `results`."""
    app = App()
    app.results = []
    async with running(app, size=size) as pilot:
        await app.push_screen(page, app.results.append)
        await pilot.pause()
        yield app, pilot
