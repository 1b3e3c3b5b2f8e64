from pathlib import Path

import pytest

from remind.config import trust
from remind.config.load import load
from remind.core.errors import RemindError
from remind.sandbox.confinement import backends
from remind.testing import bash, call
from remind.tui.commands.table import COMMANDS


async def test_changes_are_shown_undone_redone_and_marked_wrong(start, server, repo):
    file = repo / "m.py"
    file.write_text("limit = 30\n")
    server.script(call("edit_file", path="m.py", old="30", new="60"))
    async with start("raise it") as user:
        await user.finishes("Done.")
        user.enter("/diff")
        await user.sees("What the agent changed", "1 + limit = 60")
        user.press("escape")
        await user.sees_no("What the agent changed")
        user.enter("/undo")
        await user.finishes("Undid step 1: m.py")
        assert file.read_text() == "limit = 30\n"
        user.enter("/redo")
        await user.finishes("Redid step 1: m.py")
        assert file.read_text() == "limit = 60\n"
        user.enter("/redo")
        await user.finishes("There is nothing to redo.")
        user.enter("/wrong the limit is fixed by law")
        await user.sees("Remembered: edit m.py was a mistake", "FAILURES")


async def test_sessions_are_started_compacted_and_resumed(start, server):
    server.script("About apples.", "A summary of apples.", "About pears.")
    async with start("apples?") as user:
        await user.finishes("About apples.")
        first = user.session.id
        user.press("ctrl+y")
        await user.until(lambda: user.app.clipboard == "About apples.")
        user.enter("/compact")
        await user.finishes("Compacted", "A summary of apples.")
        user.enter("/new")
        user.enter("pears?")
        await user.finishes("About pears.")
        await user.sees_no("About apples.")
    async with start(resume="", ready=False) as user:
        await user.sees("Resume a session", "apples?", "pears?")
        user.type("appl")
        await user.sees_no("pears?")
        user.press("enter")
        await user.sees("About apples.", f"Resumed session {first}")
        user.enter("/resume nonesuch")
        await user.sees("No session here matches", "About apples.")


async def test_the_menu_the_palette_and_the_help_offer_the_commands(start, server):
    async with start(size=(120, 80)) as user:
        user.press(*"/sta", "enter")
        await user.sees("Advisories  0 given")
        user.press(*"/wro", "enter")
        await user.until(lambda: user.draft == "/wrong ")
        user.press("enter")
        await user.sees("Usage: /wrong WHY")
        user.enter("/modle x")
        await user.sees("Did you mean /model?")
        user.press("f1")
        await user.sees(*(command.usage for command in COMMANDS))
        user.press("escape")
        await user.sees_no("Anywhere")
        user.press("ctrl+p")
        await user.sees("Type to search")
        user.type("reviews")
        await user.sees_no("/compact")
        await user.sees("See what the memory agent read")
        user.press("enter")
        await user.sees("─ reviews ─")
        assert not server.requests


async def test_model_mode_and_theme_are_changed(start, server, repo):
    async with start(sandbox__approve="auto") as user:
        await user.sees("· auto · unconfined · network on")
        user.press("shift+tab")
        await user.sees("· ask ·")
        user.enter("/model homespun")
        user.enter("/theme")
        user.enter("hello")
        await user.finishes("Done.", "homespun · ask", "k tokens · memory")
        assert server.requests[-1]["model"] == "homespun"
        assert (user.app.current_theme.dark, load(repo).app.theme) == (False, "light")
        user.enter("/new")
        await user.sees_no("Done.")
        await user.sees("homespun · ask")


@pytest.mark.skipif(backends.unavailable() != "", reason="needs confinement")
async def test_the_network_is_allowed_for_the_session_or_the_repository(start, repo):
    async with start(sandbox__confine=True) as user:
        await user.sees("· confined · network asks")
        user.press("f3")
        await user.sees("Allow all of it for this session")
        user.press("enter", "enter")  # The second finds the dialog gone.
        await user.sees("· confined · network on")
        assert not load(repo).sandbox.network
        user.enter("/network always")
        await user.sees("on for this repository")
        assert load(repo).sandbox.network
        user.enter("/network off")
        await user.sees("· confined · network asks", "The network is limited")
        assert not load(repo).sandbox.network


async def test_a_background_command_is_listed_read_and_stopped(start, server):
    server.script(bash("echo up-$((6*7)); sleep 60", background=True))
    async with start("serve") as user:
        await user.finishes("in the background", "Done.")
        await user.until(lambda: "up-42" in user.session.shell.peek_job(1))
        user.enter("/jobs")
        await user.sees("Background commands", "running")
        user.press("enter")
        await user.sees("─ Job 1 ─", "up-42", "Stop it")
        user.press("down", "enter")
        await user.until(lambda: not user.session.shell.jobs()[0].running)


@pytest.mark.parametrize(("keys", "steps"), [(["enter"], 200), (["down", "enter"], 7)])
async def test_repository_config_applies_only_once_trusted(start, repo, keys, steps):
    (repo / ".remind").mkdir()
    (repo / ".remind/config.toml").write_text("[agent]\nmax_steps = 7\n")
    async with start(ready=False) as user:
        await user.sees("Trust .remind/config.toml?", "max_steps = 7", "Not now")
        user.press(*keys)
        await user.until(user.main.ready.is_set)
        assert user.session.settings.agent.max_steps == steps
        assert bool(trust.pending(repo)) == (steps == 200)


async def test_with_no_model_set_up_the_first_run_screen_can_lead_to_the_demo(start, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    async with start(ready=False) as user:
        await user.sees("Watch the demo")
        user.press("down", "down", "enter")
        await user.until(lambda: user.app.return_value == "demo")


async def test_a_session_that_cannot_be_opened_ends_the_app_with_the_reason(start):
    async with start(resume="nonesuch", ready=False) as user:
        await user.until(lambda: isinstance(user.app.return_value, RemindError))
        assert "nonesuch" in str(user.app.return_value)


def test_the_manual_lists_every_command():
    manual = (Path(__file__).parents[3] / "docs/app.md").read_text().replace("\\|", "|")
    assert [command.usage for command in COMMANDS if f"`{command.usage}`" not in manual] == []
