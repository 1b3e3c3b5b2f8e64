from contextlib import asynccontextmanager, closing

from remind.config.load import load
from remind.config.settings import MemorySettings
from remind.memory.database import Database
from remind.memory.memory import Memory
from remind.memory.notes import Notes
from remind.models.connect import memory_model
from remind.testing import call
from remind.tui.watch import WatchApp
from tests.tui.screen_helpers import press_and_wait, running, screen, until

SHIP = {"tool": "bash", "command": "./ship.sh [/]"}


@asynccontextmanager
async def watching(memory, size=(120, 30)):
    with closing(Database(memory.db.path)) as db:
        app = WatchApp(Notes(db), load(memory.root))
        async with running(app, size=size) as pilot:
            yield app, pilot


async def test_steps_and_advisories_arrive_live_and_a_new_note_reaches_the_agent(repo):
    with Memory(repo) as memory:
        async with watching(memory) as (app, pilot):
            await until(app, "No steps yet")
            memory.start("Ship it")
            memory.result(SHIP, 127, "bash: ./ship.sh: No such file or directory\x1b[2J")
            assert memory.propose(SHIP).advisory
            for words in ("❯ Ship it", "$ ./ship.sh [/]", "exit 127", "Advisory", "FAILURES"):
                await until(app, words)
            await press_and_wait(app, "g")
            await until(app, lambda: app.focused is app.feed and app.feed.selected.step == 1)
            await press_and_wait(app, "ctrl+n", "n", *"qed", "enter")
            assert "qed" in memory.result({"tool": "bash", "command": "ls"}, 0, "a.txt")
            for size in ((60, 20), (20, 6), (1, 1), (120, 30)):
                await pilot.resize_terminal(*size)
            await press_and_wait(app, "ctrl+n", "end", "enter")
            await until(app, "│ a.txt")


async def test_watch_follows_the_session_with_the_latest_user_message(repo):
    with Memory(repo) as first, Memory(repo) as second:
        first.start("The first task")
        async with watching(first) as (app, _):
            await until(app, "The first task")
            second.start("The second task")
            first.result({"tool": "bash", "command": "echo unwatched"}, 0, "")
            await until(app, lambda: len(app.entries) == 3)
            await until(app, "The second task")
            assert "first" not in screen(app) and "unwatched" not in screen(app)
            first.user("Go on")
            await until(app, "unwatched")


async def test_reviews_and_reminders_of_the_other_process_are_shown(repo, server):
    server.script_reviews("", call("update_notes", reminder="The changelog is untouched."))
    blocking = MemorySettings(schedule="blocking")
    with Memory(repo, model=memory_model(load(repo)), settings=blocking) as memory:
        memory.start("Release, and update the changelog")
        memory.result({"tool": "bash", "command": "git tag v1"}, 0, "")
        async with watching(memory) as (app, _):
            await until(app, "▎ The changelog is untouched.")
            await until(app, "reminded after step 1")
            await press_and_wait(app, "r")
            await until(app, "REMINDER  delivered")
            assert "git tag v1" in screen(app)
