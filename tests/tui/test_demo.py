import os
from contextlib import asynccontextmanager

import pytest

from remind.agent.executor import INTERRUPTED_OUTCOME
from remind.core.git import run_git
from remind.sandbox.confinement import backends
from remind.tui.demo import demo_app
from remind.tui.demo.scenario import HELP_TEXT, STEPS, DemoScenario
from tests.tui.screen_helpers import press_and_wait, running, until

ENDING = "the tests pass, and gen/ is untouched"


@asynccontextmanager
async def demo(countdown=100):
    with demo_app(tempo=0, countdown=countdown) as app:
        async with running(app, size=(120, 40)) as pilot:
            yield app, pilot


async def delete_the_accepted_rule(app):
    notes = app.main.chat.session.memory.notes
    await until(app, lambda: notes.of_kind("preference"))
    notes.remove(notes.of_kind("preference")[0].id)


async def test_the_demo_runs_without_input_and_leaves_no_files(server, home, repo):
    environment = dict(os.environ)
    async with demo(countdown=1) as (app, _):
        await until(app, lambda: app.main.chat and app.main.chat.session.stats.reminders)
        await until(app, lambda: app.main.chat.session.stats.heeded)
        await until(app, ENDING)
        await until(app, "scripted model")
        notes = app.main.chat.session.memory.notes.list()
        assert {note.kind for note in notes if note.warned} == {"failure", "preference"}
        await until(app, "☑ A header row")
        assert app.main.chat.session.stats.reminders == 1
        root = app.main.root
        committed = run_git(root, "show", "--stat", "--format=%s").stdout.decode()
        assert "Add a CSV export" in committed and "CHANGELOG.md" in committed
        assert "writeheader" in (root / "ledger.py").read_text()
    assert not root.exists() and not (home / "remind").exists()
    assert [path.name for path in repo.iterdir()] == [".git"]
    assert not server.requests and not server.review_requests
    assert dict(os.environ) == environment


async def test_the_demo_finishes_unconfined_when_the_fix_is_chosen(monkeypatch):
    monkeypatch.setattr(backends, "unavailable", lambda: "as on a machine without it")
    async with demo() as (app, _):
        await until(app, "override")
        await delete_the_accepted_rule(app)
        await press_and_wait(app, "r")
        await until(app, ENDING)


async def test_the_demo_continues_after_an_edited_command_then_runs_typed_commands():
    async with demo() as (app, _):
        await until(app, "override")
        await delete_the_accepted_rule(app)
        await press_and_wait(app, "e")
        await until(app, lambda: app.focused is not app.main.prompt)
        await press_and_wait(app, "ctrl+u", *"ls", "enter")
        await until(app, ENDING)
        await until(app, lambda: not app.main.chat.busy)
        app.main.submit("$ echo $((6 * 7))nd")
        await until(app, "42nd")
        await until(app, lambda: not app.main.chat.busy)


@pytest.mark.parametrize("command", ["demo", "watch"])
def test_a_missing_terminal_is_a_usage_error(remind, command):
    done = remind(command)
    assert (done.returncode, done.stdout) == (2, "") and "needs a terminal" in done.stderr


def message(role, *texts):
    return {"role": role, "content": [{"type": "text", "text": text} for text in texts]}


def answer(scenario, *messages):
    return scenario.act({"tools": ["bash"], "messages": messages}).blocks


def test_the_script_resumes_after_an_interrupt():
    stopped = message("user", "Write a poem")
    stopped["content"].append({"type": "tool_result", "content": INTERRUPTED_OUTCOME.output})
    text, call = answer(DemoScenario(tempo=0), message("assistant", STEPS[2].text), stopped)
    assert text["text"].startswith("(I am a script") and call == STEPS[2].calls[0]


def test_a_finished_script_stays_finished_when_its_history_is_gone():
    scenario = DemoScenario(tempo=0)
    answer(scenario, message("assistant", STEPS[-2].text), message("user", "1 file changed"))
    assert answer(scenario, message("user", "hello")) == [{"type": "text", "text": HELP_TEXT}]
