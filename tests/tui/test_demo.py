import os
from contextlib import asynccontextmanager

import pytest

from remind.agent.executor import INTERRUPTED
from remind.sandbox.confinement import backends
from remind.tui.demo import demo_app
from remind.tui.demo.scenario import PLAY, STEPS, DemoScenario
from tests.tui.screen_helpers import pressed, running, until

ENDING = "the tests pass, and gen/ is untouched"


@asynccontextmanager
async def demo(countdown=100):
    with demo_app(tempo=0, countdown=countdown) as app:
        async with running(app, size=(120, 40)) as pilot:
            yield app, pilot


async def test_it_tells_its_story_unaided_and_leaves_nothing_behind(server, home, repo):
    environment = dict(os.environ)
    async with demo(countdown=1) as (app, _):
        await until(app, ENDING)
        for words in ("scripted model", "on gen/*", "→ sh test.sh", "warned 1×"):
            await until(app, words)
        await until(app, "☑ A header row")
        assert app.main.chat.session.stats.reminders == 1
        root = app.main.root
        assert "writeheader" in (root / "ledger.py").read_text()
    assert not root.exists() and not (home / "remind").exists()
    assert [path.name for path in repo.iterdir()] == [".git"]
    assert not server.requests and not server.review_requests
    assert dict(os.environ) == environment


async def test_it_reaches_its_end_unconfined_and_when_the_fix_is_run(monkeypatch):
    monkeypatch.setattr(backends, "unavailable", lambda: "as on a machine without it")
    async with demo() as (app, _):
        await until(app, "override")
        await pressed(app, "r")
        await until(app, ENDING)


async def test_it_goes_on_after_an_edited_command_and_then_proposes_what_it_is_given():
    async with demo() as (app, _):
        await until(app, "override")
        await pressed(app, "e")
        await until(app, lambda: app.focused is not app.main.prompt)
        await pressed(app, "ctrl+u", *"ls", "enter")
        await until(app, ENDING)
        await until(app, lambda: not app.main.chat.busy)
        app.main.submit("$ echo $((6 * 7))nd")
        await until(app, "42nd")
        await until(app, lambda: not app.main.chat.busy)


@pytest.mark.parametrize("command", ["demo", "watch"])
def test_without_a_terminal_it_says_so(remind, command):
    done = remind(command)
    assert (done.returncode, done.stdout) == (2, "") and "needs a terminal" in done.stderr


def says(role, *texts):
    return {"role": role, "content": [{"type": "text", "text": text} for text in texts]}


def answer(scenario, *messages):
    return scenario.act({"tools": ["bash"], "messages": messages}).blocks


def test_the_script_takes_up_its_task_again_after_an_interrupt():
    stopped = says("user", "Write a poem")
    stopped["content"].append({"type": "tool_result", "content": INTERRUPTED.output})
    text, call = answer(DemoScenario(tempo=0), says("assistant", STEPS[2].says), stopped)
    assert text["text"].startswith("(I am a script") and call == STEPS[2].calls[0]


def test_a_finished_script_stays_finished_when_its_history_is_gone():
    scenario = DemoScenario(tempo=0)
    answer(scenario, says("assistant", STEPS[-3].says), says("user", "Ran 3 tests\nOK"))
    assert answer(scenario, says("user", "hello")) == [{"type": "text", "text": PLAY}]
