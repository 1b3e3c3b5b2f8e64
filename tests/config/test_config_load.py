import re
import tomllib
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from remind.config import files
from remind.config.load import load, settings_in
from remind.config.settings import McpServer, Settings
from remind.config.validate import SETTING_KEYS, flatten
from remind.core.errors import UsageError

EXAMPLE = Path(__file__).parents[2] / "config.example.toml"


def test_the_example_shows_every_setting_with_its_default(tmp_path):
    assert load(tmp_path, file=EXAMPLE) == Settings()
    assert dict(flatten(tomllib.loads(EXAMPLE.read_text()))).keys() == {"version", *SETTING_KEYS}


def test_the_examples_servers_load(tmp_path, user_config):
    user_config(re.sub(r"(?m)^# (?=\[|\w+ = )", "", EXAMPLE.read_text()))
    assert load(tmp_path).mcp == {
        "tickets": McpServer(
            "tickets-mcp", ("--read-only",), {"TICKETS_PROJECT": "web"}, cwd="/srv/tickets"
        ),
        "wiki": McpServer(url="http://localhost:8000/mcp", headers={"Authorization": "Bearer ..."}),
    }


def test_precedence(repo, user_config, repo_config, monkeypatch):
    user_config('[agent]\nmodel = "mine"\neffort = "low"\nbase_url = "http://localhost:1"')
    assert load(repo).agent.model == "mine"
    repo_config('agent.model = "ours"')
    assert (load(repo).agent.model, load(repo).agent.effort) == ("ours", "low")
    assert load(repo, {"agent.model": "flag"}).agent.model == "flag"
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://localhost:2")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:3")
    assert load(repo).agent.base_url == "http://localhost:2"
    assert load(repo, {"agent.provider": "openai"}).agent.base_url == "http://localhost:3"
    assert load(repo, {"agent.base_url": "http://localhost:4"}).agent.base_url.endswith("4")


def test_a_named_file_replaces_the_users_and_must_exist(tmp_path, user_config):
    user_config("app.bell = false")
    other = tmp_path / "other.toml"
    with pytest.raises(UsageError, match="other.toml: No such file"):
        load(tmp_path, file=other)
    other.write_text("")
    assert load(tmp_path, file=other) == Settings()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_files_load_as_people_save_them(tmp_path, user_config, encoding, newline):
    user_config('# café\n[agent]\nmodel = "é"\n'.replace("\n", newline).encode(encoding))
    assert load(tmp_path).agent.model == "é"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('model = "x"', "model is not a setting. The nearest is agent.model."),
        ('[agent]\nmodle = "x"', "agent.modle is not a setting. The nearest is agent.model."),
        ('[memroy]\nmodel = "x"', "The nearest is memory.model."),
        ("[agent]\nmax-steps = 3", "The nearest is agent.max_steps."),
        ('[app]\nschedule = "blocking"', "The nearest is memory.schedule."),
        ('[mcp.a]\ncomand = "x"', "The nearest is mcp.a.command."),
        ("[mcp.a]", "mcp.a needs either a command or a url"),
        ('[mcp]\ncommand = "x"', "[mcp.NAME]"),
        ('agent.api_key = "secret"', "Set ANTHROPIC_API_KEY"),
        ('mcp.a.env = ["A=secret"]', "mcp.a: env should be a table"),
        ('agent = "x"', "written [agent]"),
        ('agent.model = " "', "cannot be empty"),
        ('agent.max_steps = "9"', "agent.max_steps should be a whole number"),
        ("agent.max_steps = true", "whole number"),
        ("agent.max_steps = 0", "from 1 to"),
        ("agent.max_cost = nan", "from 0 to"),
        ('agent.base_url = "localhost:11434"', "a URL like http://"),
        ('agent.base_url = "http://localhost:port"', "a URL like http://"),
        ('memory.provider = "x"', 'one of "anthropic", "bedrock", "openai", "vertex", not \'x\''),
        ('sandbox.allow = "ls"', "sandbox.allow should be a list"),
        ('sandbox.confine = "no"', "true or false"),
        ('sandbox.writable = ["a\\u0000"]', "cannot contain a NUL"),
        ('dir = "C:\\Users\\me"', "'single quotes'"),
        ("agent.model = “x”", "straight quotes"),
        ("app.bell =\xa0true\n", "unusual space"),
        ('agent.base_url = "http://a..b"', "a URL like http://"),
        ("app.bell = True", "lower case"),
        ("version = 2\nfuture = true", "written by a newer remind"),
        ('"\\u001b[2J" = 1', "is not a setting"),
        pytest.param("a = " + "[" * 9_999, "nested too deeply", id="deep"),
        pytest.param("#" * 1_000_001, "larger than the limit", id="huge"),
    ],
)
def test_an_error_is_one_line_that_names_the_file(tmp_path, user_config, text, words):
    path = user_config(text)
    with pytest.raises(UsageError) as caught:
        load(tmp_path)
    message = str(caught.value)
    assert message.startswith(str(path)) and words in message
    assert message.isprintable() and "secret" not in message


def test_a_broken_link_is_not_taken_for_no_config(tmp_path):
    files.user_file().parent.mkdir()
    files.user_file().symlink_to("gone.toml")
    with pytest.raises(UsageError, match="No such file"):
        load(tmp_path)


def test_bad_flags_and_variables_are_named(tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="command line: agent.max_cost"):
        load(tmp_path, {"agent.max_cost": -1.0})
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "nowhere")
    with pytest.raises(UsageError, match="ANTHROPIC_BASE_URL"):
        load(tmp_path)


VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.dates(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["url", "env", "x"]), inner),
    max_leaves=4,
)


@given(st.sampled_from([*SETTING_KEYS, "mcp.a", "version.a"]), VALUES)
def test_any_value_loads_or_is_refused_clearly(key, value):
    section, name = key.split(".")
    try:
        assert settings_in(tomli_w.dumps({section: {name: value}}), Path("c.toml")).keys() == {key}
    except UsageError as error:
        assert str(error).startswith(f"c.toml: {section}") and "\n" not in str(error)
