import stat

from remind.config.files import user_file
from remind.config.keys import find_key, keys_file
from remind.config.load import load
from remind.models.connect import is_configured
from remind.tui.first_run import FirstRunScreen
from tests.tui.screen_helpers import opened, press, screen, until


async def test_a_key_is_masked_and_saved_with_owner_only_permissions(tmp_path):
    async with opened(FirstRunScreen()) as (app, pilot):
        await pilot.press("enter", "enter")
        await until(app, "Paste your key first")
        await pilot.press(*"zzz")
        assert "zzz" not in screen(app)
        await pilot.press("enter")
        await until(app, lambda: app.results == ["saved"])
    assert find_key("anthropic")[0] == "zzz"
    assert stat.S_IMODE(keys_file().stat().st_mode) == 0o600
    assert is_configured(load(tmp_path))


async def test_a_server_is_saved_once_its_url_and_model_are_valid(tmp_path):
    async with opened(FirstRunScreen()) as (app, pilot):
        press(app, "down", "enter", "right", "enter", *"[/box", "enter", "enter", "enter")
        await until(app, "The URL should look like")
        await pilot.press("ctrl+u")
        press(app, *"http://127.0.0.1:9/v1", "tab", "down", "enter")
        await until(app, "Enter the name")
        assert not user_file().exists()
        press(app, "m", "enter", "enter")
        await until(app, lambda: app.results == ["saved"])
    agent = load(tmp_path).agent
    assert (agent.provider, agent.base_url, agent.model) == ("openai", "http://127.0.0.1:9/v1", "m")
    assert not keys_file().exists()


async def test_a_save_error_is_shown_and_the_demo_can_still_be_chosen(home):
    (home / "remind").write_text("a file where the folder should be")
    async with opened(FirstRunScreen()) as (app, pilot):
        await pilot.press("enter", "k", "enter")
        await until(app, "Could not save")
        await pilot.press("escape", "end", "enter")
        await until(app, lambda: app.results == ["demo"])
