import pytest

from remind.config import files
from remind.config.keys import find_key, keys_file
from remind.config.load import load
from remind.config.save import extend_setting, save_key, save_setting
from remind.core.errors import UsageError

COMMENTED = """# Mine.
[sandbox]
allow = [
    "ls", # Harmless.
]
timeout = 5 # Short.
"""


def test_links_comments_and_mode_survive(tmp_path):
    target, hop, link = tmp_path / "config.toml", tmp_path / "hop", files.user_file()
    target.write_text(COMMENTED)
    target.chmod(0o644)
    hop.symlink_to("config.toml")
    link.parent.mkdir()
    link.symlink_to(hop)
    extend_setting("sandbox.allow", ["ls", "make"])
    save_setting("sandbox.timeout", 6)
    assert link.is_symlink() and hop.is_symlink() and target.stat().st_mode & 0o777 == 0o644
    assert target.read_text() == COMMENTED.replace("\n]", '\n    "make",\n]').replace("5", "6")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encoding_and_line_ends_survive(user_config, encoding):
    text = "# café\r\n[app]\r\nbell = true\r\n"
    path = user_config(text.encode(encoding))
    save_setting("app.bell", False)
    assert path.read_bytes() == text.replace("true", "false").encode(encoding)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# No final newline",
        "sandbox.timeout = 5\napp.bell = true",
        "sandbox.timeout = 5\napp.bell = true\nsandbox.confine = true\n[agent]",
        "sandbox = { timeout = 5 }",
        "[sandbox]\n[mcp.a]\ncommand = 'a'",
        "# café".encode("cp1252"),
    ],
)
def test_any_text_can_be_saved_in_any_layout(tmp_path, user_config, text):
    user_config(text)
    awkward = 'echo "修复" \\ \x1b\n[x]'
    extend_setting("sandbox.allow", [awkward])
    assert load(tmp_path).sandbox.allow == (awkward,)


def test_a_read_only_or_broken_file_is_left_alone(user_config):
    path = user_config("[agent")
    with pytest.raises(UsageError, match="not valid TOML"):
        save_setting("app.bell", False)
    assert path.read_text() == "[agent"
    user_config(COMMENTED).chmod(0o444)
    with pytest.raises(UsageError, match="config.toml: the file is read-only"):
        save_setting("app.bell", False)
    assert path.read_text() == COMMENTED


def test_a_bad_value_is_not_saved():
    with pytest.raises(UsageError, match="should be a URL"):
        save_setting("agent.base_url", "nowhere")
    assert not files.user_file().exists()


def test_a_choice_for_one_repository_is_kept_outside_it(repo, tmp_path, user_config):
    user_config(COMMENTED)
    save_setting("sandbox.network", True, root=repo)
    extend_setting("sandbox.allow", ["make"], root=repo)
    assert (load(repo).sandbox.network, load(repo).sandbox.allow) == (True, ("ls", "make"))
    assert not load(tmp_path).sandbox.network
    assert [path.name for path in repo.iterdir()] == [".git"]


def test_keys_are_private():
    save_key("anthropic", " one\n")
    keys_file().chmod(0o644)
    save_key("openai", "two")
    assert (find_key("anthropic")[0], find_key("openai")[0]) == ("one", "two")
    assert keys_file().stat().st_mode & 0o777 == 0o600
    assert keys_file().parent.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("key", ["", "secret\nsecret", "secret…"])
def test_a_malformed_key_is_refused_unquoted(key):
    with pytest.raises(UsageError, match="one line of plain ASCII") as caught:
        save_key("anthropic", key)
    assert "secret" not in str(caught.value)
