"""What installing promises for every host agent."""

import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from remind.cli import main
from remind.hosts import all_hosts
from remind.hosts.common.settings_host import SettingsHost
from remind.sandbox.confinement.protected import protected_paths

HOSTS = all_hosts()
WITH_SETTINGS = [name for name, host in HOSTS.items() if isinstance(host, SettingsHost)]


def installed_commands(host, file):
    entries = [entry for each in json.loads(file.read_text())["hooks"].values() for entry in each]
    return [command for entry in entries for command in host.layout.commands(entry)]


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.parametrize("flags", [[], ["--user"]])
def test_uninstalling_leaves_nothing_behind(repo, home, capsys, name, flags):
    before = {*repo.rglob("*"), *home.rglob("*")}
    assert main(["install", name, *flags]) == main(["install", name, *flags]) == 0
    assert capsys.readouterr().out.count("already") == 1
    assert main(["uninstall", name, *flags]) == 0
    assert {*repo.rglob("*"), *home.rglob("*")} == before


@pytest.mark.parametrize("name", HOSTS)
def test_the_sandbox_protects_the_files_that_hold_the_hooks(repo, name):
    protected = protected_paths(repo)
    for file in (HOSTS[name].hooks_file(repo), HOSTS[name].hooks_file(None)):
        assert any(map(file.is_relative_to, protected)), file


@pytest.mark.parametrize("name", WITH_SETTINGS)
def test_a_hook_succeeds_when_its_program_is_broken_or_gone(repo, home, monkeypatch, name):
    (program := home / "remind-hook").write_text("#!/bin/sh\nexit 2")
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(home / "python"))
    main(["install", name])
    [command] = {*installed_commands(HOSTS[name], HOSTS[name].hooks_file(repo))}
    assert subprocess.check_output(command, shell=True) == b""
    program.unlink()
    assert subprocess.check_output(command, shell=True) == b""


def test_installing_again_upgrades_the_hooks_of_the_first_release(repo):
    host, program = HOSTS["claude-code"], Path(sys.executable).with_name("remind-hook")
    old = [{"hooks": [{"type": "command", "command": f"{program} claude-code", "timeout": 30}]}]
    (file := host.hooks_file(repo)).parent.mkdir()
    file.write_text(json.dumps({"hooks": dict.fromkeys(host.events, old)}))
    main(["install", "claude-code"])
    assert installed_commands(host, file) == [f"{program} claude-code || true"] * len(host.events)
    main(["uninstall", "claude-code"])
    assert not file.exists()


def test_somebody_elses_plugin_is_left_alone(repo, capsys):
    (file := HOSTS["pi"].hooks_file(repo)).parent.mkdir(parents=True)
    file.write_text("// Mine.")
    assert main(["install", "pi"]) == 2 and "not written by remind" in capsys.readouterr().err
    assert main(["uninstall", "pi"]) == 0 and file.read_text() == "// Mine."


def test_without_a_name_each_agent_on_the_machine_is_offered(repo, home, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(home))
    assert main(["install"]) == 2 and "No supported agent" in capsys.readouterr().err
    (home / "pi").touch(0o755)
    (home / ".codex").mkdir()
    for answers, installed in [("", []), ("n\ny\n", ["pi"])]:
        monkeypatch.setattr(sys, "stdin", io.StringIO(answers))
        assert main(["install"]) == 0
        assert re.findall(r"Add remind to (\w+)", capsys.readouterr().out) == ["Codex", "pi"]
        assert [name for name, host in HOSTS.items() if host.hooks_file(repo).exists()] == installed
