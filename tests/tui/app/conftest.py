"""Drives the real app, with a real session and the scripted model server."""

from contextlib import asynccontextmanager
from importlib import import_module

import pytest
from textual import events

from remind.config.load import load
from remind.tui.app import RemindApp
from remind.tui.popup import guard
from tests.tui import screen_helpers


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.main = app, pilot, app.main

    @property
    def session(self):
        return self.main.chat.session

    @property
    def draft(self):
        return self.main.prompt.draft

    @property
    def screen(self):
        return screen_helpers.screen(self.app)

    def press(self, *keys):
        screen_helpers.press(self.app, *keys)

    def type(self, text):
        self.press(*text)

    def paste(self, text):
        self.app.post_message(events.Paste(text))

    def enter(self, line):
        self.paste(line)
        self.press("enter")

    async def until(self, condition):
        await screen_helpers.until(self.app, condition)

    async def sees(self, *texts):
        await screen_helpers.until_shown(
            self.app, lambda shown: all(text in shown for text in texts)
        )

    async def sees_no(self, text):
        await screen_helpers.until_shown(self.app, lambda shown: text not in shown)

    async def finishes(self, *texts):
        await self.sees(*texts)
        await self.until(lambda: not self.main.chat.busy)

    def find(self, text):
        rows = self.screen.split("\n")
        return next((row.index(text), y) for y, row in enumerate(rows) if text in row)


@pytest.fixture
def start(repo, server, monkeypatch):
    """`async with start() as user`. Settings are given by name, as in `app__countdown=1`."""
    import_module("anthropic")  # Importing it while a test polls the screen is much slower.
    monkeypatch.setattr(guard, "OPENING_DELAY", 0.02)
    monkeypatch.setattr(guard, "HOLD_DELAY", 0.02)
    monkeypatch.setattr(guard, "TYPING_DELAY", 0.1)

    @asynccontextmanager
    async def start(task="", *, size=(120, 40), resume=None, ready=True, **settings):
        flags = {"sandbox.approve": "all", "sandbox.confine": False, "app.countdown": 0}
        flags |= {name.replace("__", "."): value for name, value in settings.items()}
        app = RemindApp(repo, lambda: load(repo, flags), task=task, resume=resume)
        async with screen_helpers.running(app, size=size, notifications=True) as pilot:
            user = User(app, pilot)
            if ready:
                await user.until(app.main.ready.is_set)
            yield user

    return start
