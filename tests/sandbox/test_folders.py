import os
import shutil
import subprocess
import sys

import pytest

from remind.config.settings import SandboxSettings
from remind.sandbox.approval.policy import Policy
from remind.sandbox.grants import Grants

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these expect bubblewrap")


def create_file(path, text="original"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def layers():
    if "--overlay" not in subprocess.getoutput("bwrap --help"):
        pytest.skip("this bubblewrap has no --overlay")


@pytest.fixture
def no_layers(monkeypatch, tmp_path):
    """Put first on the PATH a bubblewrap that, like an older one, rejects --overlay."""
    script = (
        f'#!/bin/sh\ncase "$*" in *--overlay*) exit 1;; esac\nexec {shutil.which("bwrap")} "$@"'
    )
    create_file(tmp_path / "old/bwrap", script).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/old:{os.environ['PATH']}")


def test_tools_use_their_stores_without_changing_the_users(
    layers, open_shell, home, monkeypatch, tmp_path
):
    monkeypatch.setenv("SOME_TOOL_HOME", str(tmp_path / "store"))
    files = [
        create_file(folder / "a/file")
        for folder in (home / ".cargo", home / "go", tmp_path / "store")
    ]
    names = " ".join(map(str, files))
    shell = open_shell()
    assert shell(f"echo +new | tee -a {names} && cd && mkdir -p .cache/new").ok
    shell.close()
    assert open_shell()(f"cat {names}").output == "original+new\n" * 3
    assert {file.read_text() for file in files} == {"original"} and not (home / ".cache").exists()


def test_a_write_meant_for_the_user_does_not_seem_to_work(layers, open_shell, home):
    for name in ("Documents/a", ".npmrc", ".config/git/config", ".config/tool/settings"):
        create_file(home / name, "")
    shell = open_shell()
    for name in ("Documents/a", ".npmrc", ".config/git/config"):
        assert shell(f"echo x >~/{name}").ending == "blocked", name
    assert "only in the sandbox" in shell("echo x >~/.config/tool/settings").output
    assert shell("cat ~/.config/tool/settings").output == "x\n"


def test_the_users_later_change_wins_over_the_private_copy(layers, open_shell, home):
    file = create_file(home / ".tool/version")
    shell = open_shell()
    shell("x=kept; echo private >~/.tool/version; cat ~/.tool/installed")
    file.write_text("upgraded ")
    create_file(home / ".tool/installed", "new ")
    shell.files.refresh()
    assert shell("cat ~/.tool/{version,installed}; echo $x").output == "upgraded new kept\n"


def test_two_shells_have_separate_layers(layers, open_shell):
    first, second = open_shell(), open_shell()
    assert first("mkdir ~/.store").ok and second("mkdir ~/.store").ok


def test_the_file_tools_read_what_a_command_stored(layers, open_shell, repo, home):
    shell = open_shell()
    shell("mkdir ~/.store; echo fetched >~/.store/source")
    assert shell.path_outside_sandbox(home / ".store/source").read_text() == "fetched\n"
    assert not Policy(repo, SandboxSettings(), shell).judge_read("~/.store/source").ask


def test_without_layers_one_folder_is_asked_for(no_layers, open_shell, repo, home):
    create_file(home / ".cargo/bin/cargo")
    asked = []
    grants = Grants(repo, SandboxSettings(), lambda request: asked.append(request) or "session")
    shell = open_shell(grants=grants)
    assert shell('mkdir -p a "$UV_CACHE_DIR"').ok
    assert shell("cd a && mkdir -p ~/.cargo/registry/index").ok
    assert shell("touch ~/.cargo/registry/more").ok and (home / ".cargo/registry/more").exists()
    for command in ("touch ~/new", "touch ~/.gitconfig", f"touch {repo}/.git/hooks/new"):
        assert shell(command).ending == "blocked"
    assert [request.grants[0].value for request in asked] == [f"{home}/.cargo/registry"]


def test_a_folder_that_was_granted_once_is_read_only_again(open_shell, repo, tmp_path):
    (tmp_path / "other").mkdir()
    answers = ["once", None]
    shell = open_shell(grants=Grants(repo, SandboxSettings(), lambda request: answers.pop(0)))
    assert shell("touch ../other/a").ok
    shell.grants.end_action()
    refused = shell("touch ../other/b")
    assert refused.ending == "blocked" and "sandbox.writable" in refused.output


def test_a_folder_grant_does_not_repeat_what_the_line_has_done(open_shell, repo, tmp_path):
    (tmp_path / "other").mkdir()
    asked = []
    grants = Grants(repo, SandboxSettings(), lambda request: asked.append(request) or "once")
    shell = open_shell(grants=grants)
    shell.start_job("sleep 600")
    outcome = shell("echo entry >>log; touch ../other/a")
    assert "part that failed" in outcome.output and "outside: true" not in outcome.output
    assert (repo / "log").read_text() == "entry\n" and "ends: sleep 600" in asked[0].reason
    grants.end_action()
    assert shell("touch ../other/a").ok and len(asked) == 1
    grants.end_action()
    assert not grants.values("folder")


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        (".env*", "{repo}/.env.local"),
        ("**/.env", "{repo}/.env"),
        ("**/.env", "{repo}/a/.b/.env"),
        ("$HOME/Documents", "{home}/Documents/a"),
        ("~/.tool/*/token", "{home}/.tool/a/token"),
        ("app/[id]", "{repo}/app/[id]/a"),
    ],
)
def test_hidden_paths_may_have_wildcards_and_variables(open_shell, repo, home, pattern, name):
    shell = open_shell(hidden=(pattern,))
    assert shell("echo open >visible; cat visible").output == "open\n"
    file = create_file(repo / name.format(repo=repo, home=home), "made-up-secret")
    assert "made-up-secret" not in shell(f"cat '{file}'").output
    assert shell.hides(file) and not shell.hides(repo / "visible")


def test_a_hidden_file_that_is_named_by_a_relative_path_is_explained(open_shell, repo):
    create_file(repo / ".env")
    assert "hides ../.env" in open_shell(hidden=(".env",))("mkdir a; cd a; cat ../.env").output


def test_a_hidden_path_with_an_unset_variable_is_reported(open_shell):
    shell = open_shell(hidden=("$NOT_SET/keys",))
    shell("true")
    assert "$NOT_SET/keys" in shell.warnings[0]
