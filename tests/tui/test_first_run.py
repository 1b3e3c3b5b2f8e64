import stat

from remind.config.files import user_file
from remind.config.keys import find_key, keys_file, saved_keys
from remind.config.load import load
from remind.config.settings import Settings
from remind.models.connect import is_configured
from remind.testing import DIALECTS, Dialect, ErrorReply
from remind.tui.first_run import FirstRunScreen
from tests.tui.screen_helpers import opened, press, screen, until


async def test_a_key_is_masked_and_saved_with_owner_only_permissions(tmp_path, server, monkeypatch):
    async with opened(FirstRunScreen(Settings())) as (app, pilot):
        await pilot.press("enter", "enter")
        await until(app, "Paste your key first")
        await pilot.press(*"zzz")
        assert "zzz" not in screen(app)
        await pilot.press("enter")
        await until(app, lambda: app.results == ["saved"])
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    assert find_key("anthropic")[0] == "zzz"
    assert stat.S_IMODE(keys_file().stat().st_mode) == 0o600
    assert is_configured(load(tmp_path))


async def test_a_server_is_saved_once_its_url_and_model_are_valid(tmp_path, server):
    async with opened(FirstRunScreen(Settings())) as (app, pilot):
        press(app, "down", "enter", "right", "enter", *"[/box", "enter", "enter", "enter")
        await until(app, "The URL should look like")
        await pilot.press("ctrl+u")
        press(app, *server.url, "tab", "down", "enter")
        await until(app, "Enter the name")
        assert not user_file().exists()
        press(app, "m", "enter", "enter")
        await until(app, lambda: app.results == ["saved"])
    agent = load(tmp_path, use_environment=False).agent
    assert (agent.provider, agent.base_url, agent.model) == ("openai", server.url, "m")
    assert not keys_file().exists()


async def test_a_save_error_is_shown_and_the_demo_can_still_be_chosen(home, server):
    (home / "remind").write_text("a file where the folder should be")
    async with opened(FirstRunScreen(Settings())) as (app, pilot):
        await pilot.press("enter", "k", "enter")
        await until(app, "Could not save")
        await pilot.press("escape", "end", "enter")
        await until(app, lambda: app.results == ["demo"])


async def test_a_key_is_checked_and_saved_for_its_provider_with_a_listed_model(tmp_path, server):
    server.models = ["whisper-1", "gpt-6-luna", "gpt-6.2-sol"]
    server.dialect = Dialect(
        check_headers=lambda headers: None if "kk" in headers["authorization"] else ErrorReply(401)
    )
    async with opened(FirstRunScreen(Settings())) as (app, pilot):
        await pilot.press("enter", "up", "right", "enter", "k", "enter")
        await until(app, "The server rejected this key")
        assert not keys_file().exists()
        await pilot.press("k", "enter")
        await until(app, "$0.1 in")
        assert "whisper" not in screen(app)
        await pilot.press("down", "enter")
        await until(app, lambda: app.results == ["saved"])
    agent = load(tmp_path, use_environment=False).agent
    assert (agent.provider, agent.model, agent.base_url) == ("openai", "gpt-6-luna", "")
    assert saved_keys()["openai"] == "kk" and "anthropic" not in saved_keys()


async def test_a_workspace_is_asked_for_when_the_key_needs_one(tmp_path, server):
    server.models, server.dialect = [], DIALECTS["anthropic"]
    async with opened(FirstRunScreen(Settings())) as (app, pilot):
        await pilot.press("enter", "k", "enter")
        await until(app, "needs the id of a workspace")
        await pilot.press("w", "enter")
        await until(app, lambda: app.results == ["saved"])
    assert load(tmp_path).anthropic.workspace_id == "w"
