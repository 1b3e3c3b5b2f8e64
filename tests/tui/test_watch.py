from contextlib import asynccontextmanager, closing

from remind.config.load import load
from remind.config.settings import MemorySettings
from remind.core.actions import Action, Outcome
from remind.memory.database import Database
from remind.memory.host_session import HostSession
from remind.memory.notes import Notes
from remind.models.connect import memory_model
from remind.testing import call
from remind.tui.watch import WatchApp
from tests.tui.screen_helpers import press_and_wait, running, screen, until

SHIP = Action.bash("./ship.sh [/]")


@asynccontextmanager
async def watching(memory, size=(120, 30)):
    with closing(Database(memory.notes.db.path)) as db:
        app = WatchApp(Notes(db), load(memory.root))
        async with running(app, size=size) as pilot:
            yield app, pilot


async def test_steps_and_advisories_arrive_live_and_a_new_note_reaches_the_agent(repo):
    with HostSession(repo) as memory:
        async with watching(memory) as (app, pilot):
            await until(app, "No steps yet")
            memory.begin_session("Ship it")
            memory.record_step(
                SHIP, Outcome("bash: ./ship.sh: No such file or directory\x1b[2J", 127)
            )
            assert memory.propose(SHIP).advisory
            for words in ("❯ Ship it", "$ ./ship.sh [/]", "exit 127", "Advisory", "FAILURES"):
                await until(app, words)
            await press_and_wait(app, "g")
            await until(app, lambda: app.focused is app.feed and app.feed.selected.step == 1)
            await press_and_wait(app, "ctrl+n", "n", *"qed", "enter")
            assert "qed" in memory.record_step(Action.bash("ls"), Outcome("a.txt", 0))
            for size in ((60, 20), (20, 6), (1, 1), (120, 30)):
                await pilot.resize_terminal(*size)
            await press_and_wait(app, "ctrl+n", "end", "enter")
            await until(app, "│ a.txt")


async def test_watch_follows_the_session_with_the_latest_user_message(repo):
    with HostSession(repo) as first, HostSession(repo) as second:
        first.begin_session("The first task")
        async with watching(first) as (app, _):
            await until(app, "The first task")
            second.begin_session("The second task")
            first.record_step(Action.bash("echo unwatched"), Outcome("", 0))
            await until(app, lambda: len(app.entries) == 3)
            await until(app, "The second task")
            assert "first" not in screen(app) and "unwatched" not in screen(app)
            first.begin_turn("Go on")
            await until(app, "unwatched")


async def test_reviews_and_reminders_of_the_other_process_are_shown(repo, server):
    server.script_reviews("", call("update_notes", reminder="The changelog is untouched."))
    blocking = MemorySettings(schedule="blocking")
    with HostSession(repo, model=memory_model(load(repo)), settings=blocking) as memory:
        memory.begin_session("Release, and update the changelog")
        memory.record_step(Action.bash("git tag v1"), Outcome("", 0))
        async with watching(memory) as (app, _):
            await until(app, "▎ The changelog is untouched.")
            await until(app, "reminded after step 1")
            await press_and_wait(app, "r")
            await until(app, "REMINDER  delivered")
            assert "git tag v1" in screen(app)
