import codecs
import json
import subprocess
import sys
from pathlib import Path

import pytest

from remind.cli import main
from remind.hosts import all_hosts

EXISTING = (
    '{\n\t"permissions": {"allow": ["Bash(ls)"]},\n\t"note": "café",\n\t"hooks": {"Stop": [],\n'
    '\t"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}]}}'
)


@pytest.fixture
def file(repo):
    (repo / ".claude").mkdir()
    return repo / ".claude/settings.local.json"


def commands(file, event="PreToolUse"):
    groups = json.loads(file.read_bytes())["hooks"][event]
    return [hook["command"] for group in groups for hook in group["hooks"]]


@pytest.mark.parametrize(
    ("words", "place"),
    [
        (["claude-code"], ".claude/settings.local.json"),
        (["claude-code", "--user"], ".claude/settings.json"),
        (["codex"], ".codex/hooks.json"),
        (["codex", "--user"], ".codex/hooks.json"),
    ],
)
def test_a_file_that_install_made_is_removed_again(repo, home, capsys, words, place):
    file = (home if "--user" in words else repo) / place
    assert main(["install", *words]) == 0
    program = Path(sys.executable).with_name("remind-hook")
    assert commands(file) == [f"{program} {' '.join(words)} || true"]
    assert ("trust" in capsys.readouterr().out) == ("codex" in words)
    assert main(["uninstall", *words]) == 0
    assert not file.parent.exists()
    assert main(["uninstall", *words]) == 0 and "no hooks" in capsys.readouterr().out


@pytest.mark.parametrize(
    "data",
    [
        EXISTING.encode(),
        codecs.BOM_UTF8 + EXISTING.replace("\n", "\r\n").encode(),
        EXISTING.encode("utf-16"),
        EXISTING.encode("cp1252"),
    ],
    ids=["plain", "bom-crlf", "utf-16", "cp1252"],
)
def test_other_settings_are_kept_and_restored_byte_for_byte(file, data, capsys):
    file.write_bytes(data)
    file.chmod(0o640)
    main(["install", "claude-code"])
    installed = file.read_bytes()
    settings = json.loads(installed)
    assert (settings["note"], settings["permissions"]) == ("café", {"allow": ["Bash(ls)"]})
    assert commands(file)[0] == "mine" and len(commands(file)) == 2
    assert installed[:4] == data[:4] and (b"\r" in installed) == (b"\r" in data)
    main(["install", "claude-code"])
    assert file.read_bytes() == installed and "already" in capsys.readouterr().out
    main(["uninstall", "claude-code"])
    assert file.read_bytes() == data and file.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("data", [b"", b"{}", b'{"hooks": {}}'])
def test_an_empty_file_is_restored_too(file, data):
    file.write_bytes(data)
    assert main(["install", "claude-code"]) == main(["uninstall", "claude-code"]) == 0
    assert file.read_bytes() == data


def test_changes_made_after_installing_survive_uninstall(file):
    main(["install", "claude-code"])
    settings = json.loads(file.read_text()) | {"model": "theirs"}
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "echo remind-hook codex && say"})
    file.write_text(json.dumps(settings))
    main(["uninstall", "claude-code"])
    stop = [{"hooks": [{"command": "echo remind-hook codex && say"}]}]
    assert json.loads(file.read_text()) == {"hooks": {"Stop": stop}, "model": "theirs"}


def test_an_awkward_path_is_quoted_and_a_move_replaces_it(file, home, monkeypatch):
    file.write_text(EXISTING)
    main(["install", "claude-code"])
    program = home / "it's my $bin/remind-hook"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\necho "ran for $1"')
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program.with_name("python")))
    main(["install", "claude-code"])
    _, installed = commands(file)
    assert subprocess.check_output(installed, shell=True, text=True) == "ran for claude-code\n"
    main(["uninstall", "claude-code"])
    assert file.read_text() == EXISTING


def test_links_survive(file, home):
    (home / "dots.json").write_text(EXISTING)
    (home / "hop").symlink_to("dots.json")
    file.symlink_to(home / "hop")
    main(["install", "claude-code"])
    assert len(commands(home / "dots.json")) == 2
    main(["uninstall", "claude-code"])
    assert file.is_symlink() and (home / "hop").is_symlink() and file.read_text() == EXISTING


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1,}',
        "// mine\n{}",
        "[]",
        '{"a": 1, "a": 2}',
        '{"a": 1e999}',
        '{"hooks": []}',
        '{"hooks": {"Stop": {}}}',
        '{"hooks": {"Stop": [{"hooks": ["x"]}]}}',
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_never_overwritten(file, text, capsys):
    file.write_text(text)
    for command in ("install", "uninstall"):
        assert main([command, "claude-code"]) == 2
        error = capsys.readouterr().err
        assert f"{file} cannot be parsed" in error and error.count("\n") == 1
    assert file.read_text() == text


def test_a_read_only_file_is_respected(file, capsys):
    file.write_text("{}")
    file.chmod(0o444)
    assert main(["install", "claude-code"]) == 2
    assert "read-only" in capsys.readouterr().err and file.read_text() == "{}"


def test_a_moved_user_folder_is_followed(repo, home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "elsewhere"))
    main(["install", "codex", "--user"])
    assert len(commands(home / "elsewhere/hooks.json")) == 1


def test_no_backup_is_left_after_an_upgrade_and_an_uninstall(file, home):
    file.write_text(EXISTING)
    all_hosts()["claude-code"].install(file, ["/earlier/remind-hook", "claude-code"])
    main(["install", "claude-code"])
    main(["uninstall", "claude-code"])
    assert file.read_text() == EXISTING
    assert not [*(home / "remind/installs").iterdir()]


def test_uninstall_without_a_name_covers_every_agent_in_the_repository(repo, capsys):
    assert main(["install", "codex", "--user"]) == 0
    assert "Do not commit" not in capsys.readouterr().out
    for name in all_hosts():
        assert main(["install", name]) == 0 and "Do not commit" in capsys.readouterr().out
    assert main(["uninstall"]) == 0 and "uninstall --user" in capsys.readouterr().out
    assert not any(host.hooks_file(repo).exists() for host in all_hosts().values())
    assert all_hosts()["codex"].hooks_file(None).exists()
    assert main(["uninstall"]) == 0 and "no hooks" in capsys.readouterr().out
