import os
from dataclasses import replace

import pytest

from remind.config import trust
from remind.config.load import load
from remind.config.settings import Settings

GUARDED = [
    'agent.base_url = "http://localhost:1"',
    'agent.provider = "openai"',
    "agent.max_cost = 999",
    "agent.max_steps = 999",
    'memory.base_url = "http://localhost:1"',
    "memory.budget_share = 9",
    "memory.gate = false",
    'sandbox.approve = "all"',
    'sandbox.allow = ["sh"]',
    "sandbox.confine = false",
    "sandbox.network = true",
    'sandbox.writable = ["~"]',
    "hooks.memory_agent = true",
    'mcp.a.command = "true"',
]


@pytest.mark.parametrize("line", GUARDED)
def test_a_restricted_setting_requires_trust(repo, repo_config, line):
    path = repo_config(f'agent.model = "ours"\n{line}')
    harmless = Settings(agent=replace(Settings().agent, model="ours"))
    assert load(repo) == harmless
    (warning,) = trust.warnings(repo)
    assert line.split()[0].removesuffix(".command") in warning and "remind trust" in warning
    trust.trust(repo, path)
    assert load(repo) != harmless and trust.pending(repo) == []


def test_safe_settings_need_no_trust(repo, repo_config):
    repo_config('memory.schedule = "blocking"')
    assert load(repo).memory.schedule == "blocking" and trust.pending(repo) == []


def test_a_change_revokes_trust(repo, repo_config):
    trust.trust(repo, repo_config("sandbox.network = true"))
    path = repo_config("sandbox.network = true\nsandbox.confine = false")
    assert load(repo) == Settings() and trust.pending(repo) == [path]


def test_trust_is_for_one_repository(repo, repo_config, tmp_path):
    path = repo_config("sandbox.network = true")
    trust.trust(repo, path)
    copy = tmp_path / "copy"
    copy.mkdir()
    (copy / ".remind").symlink_to(path.parent)
    assert load(copy) == Settings()


def test_a_pipe_in_place_of_the_file_does_not_hang(repo):
    (repo / ".remind").mkdir()
    os.mkfifo(repo / ".remind/config.toml")
    assert load(repo) == Settings() and trust.pending(repo) == []


def test_the_command_shows_each_file_and_asks(repo, repo_config, remind):
    config = repo_config("sandbox.network = true")
    notes = config.with_name("notes.toml")
    notes.write_text("# Shared \x1b[8mnotes")
    assert remind("trust").returncode == 1
    assert trust.pending(repo) == [config, notes]
    shown = remind("trust", stdin="y\nn\n").stdout
    assert "sandbox.network = true" in shown and "# Shared notes" in shown
    assert trust.pending(repo) == [notes]
    assert remind("trust", "--yes").returncode == 0
    assert trust.pending(repo) == []
