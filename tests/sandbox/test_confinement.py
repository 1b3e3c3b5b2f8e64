import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from remind.config.settings import SandboxSettings
from remind.sandbox.shell.shell import Shell

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these expect bubblewrap")


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


def create_file(path, text="original"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_writes_stay_in_the_repository(open_shell, repo, home):
    outside = create_file(repo.parent / "outside")
    shell = open_shell()
    assert shell("echo x >inside; ln -s ../outside link").ok
    for command in ("echo x >../outside", "echo x >link", "chmod 0 link", "touch ../new | cat"):
        outcome = shell(command)
        assert outcome.ending == "blocked" and "outside: true" in outcome.output, command
    assert "outside: true" in shell("cd; touch new").output
    assert outside.read_text() == "original" and not (home / "new").exists()


def test_the_user_can_add_writable_and_hidden_paths(open_shell, home):
    create_file(home / "data" / "private")
    shell = open_shell(writable=("~/data", "~/absent"), hidden=("~/data/private",))
    assert shell("touch ~/data/new").ok
    assert shell("cat ~/data/private").ending == "blocked"


def test_the_temporary_folder_is_private(open_shell, repo, home):
    shell = open_shell()
    name = Path(shell("mktemp").output.strip())
    found = shell.path_outside_sandbox(name)
    assert found.exists() and not name.exists() and shell.path_outside_sandbox(found) == found
    assert (
        shell.path_outside_sandbox(repo / "a") == repo / "a"
        and shell.path_outside_sandbox(home) == home
    )
    assert shell("cd /tmp").cwd == str(found.parent)
    shell.close()
    assert not found.exists()


def test_caches_work_where_no_state_can_be_kept(open_shell, home):
    create_file(home / "remind")
    assert open_shell()('mkdir -p "$UV_CACHE_DIR"').ok


def test_what_would_later_run_unconfined_is_protected(open_shell, repo):
    git(repo, "config", "core.hooksPath", "tools/hooks")
    names = [".remind/config.toml", ".claude/settings.json", "tools/hooks/pre-push"]
    guarded = [create_file(repo / name) for name in names]
    shell = open_shell()
    for name in (*names, ".git/hooks/pre-commit", ".git/config"):
        assert shell(f"echo x >>{name}").ending == "blocked", name
    assert shell("git config a.b c").ending == "blocked"
    for folder in (".git", ".git/hooks", ".claude", "tools"):
        assert not shell(f"mv {folder} moved").ok
    assert {path.read_text() for path in guarded} == {"original"}


def test_config_stays_protected_after_git_replaces_it(open_shell, repo):
    shell = open_shell()
    shell("x=kept")
    git(repo, "config", "a.b", "1")
    git(repo, "config", "a.b", "2")
    outcome = shell("echo $x; echo x >>.git/config")
    assert outcome.ending == "blocked" and outcome.output.startswith("kept\n")


def test_a_new_repository_is_protected_from_the_next_command(open_shell, tmp_path):
    (folder := tmp_path / "plain").mkdir()
    shell = open_shell(folder)
    assert shell("git init -q").ok
    assert shell("touch .git/hooks/pre-commit").ending == "blocked"


def test_keys_and_our_own_files_are_hidden_even_at_home(open_shell, home):
    names = (".ssh/id_test", ".netrc", "remind/keys.toml")
    for name in names:
        create_file(home / name, "made-up-secret")
    shell = open_shell(home)
    for name in names:
        outcome = shell(f"cat ~/{name}")
        assert outcome.ending == "blocked" and "made-up-secret" not in outcome.output
    assert not shell("touch ~/remind/config.toml").ok and shell("touch ~/file").ok


def test_a_link_in_a_protected_place_reveals_nothing(open_shell, repo, home):
    (repo / ".codex").symlink_to(create_file(home / ".ssh" / "id_test", "made-up-secret"))
    assert "made-up-secret" not in open_shell()("cat .codex ~/.ssh/id_test").output


def test_commits_work_in_worktrees_and_submodules(open_shell, repo, tmp_path):
    commit = "git commit -q --allow-empty -m next"
    git(repo, *commit.split()[1:])
    git(repo, "worktree", "add", tmp_path / "tree")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "tree", "lib/sub")
    for root in (repo, tmp_path / "tree", repo / "lib" / "sub"):
        shell = open_shell(root)
        assert shell(commit).ok
        assert shell("git config a.b c").ending == "blocked"
    assert open_shell()(f"cd lib/sub; {commit} && git config a.b c").ending == "blocked"


def test_a_git_file_cannot_claim_another_repository(open_shell, repo, tmp_path):
    claim = create_file(tmp_path / "plain" / ".git", f"gitdir: {repo}/.git")
    assert open_shell(claim.parent)(f"touch {repo}/.git/new").ending == "blocked"


def test_the_network_is_off_until_it_is_allowed(open_shell):
    shell = open_shell()
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"port={server.getsockname()[1]}; : </dev/tcp/127.0.0.1/$port"
        refused = shell(connect)
        assert not shell.network and not refused.ok and "sandbox.ports" in refused.output
        shell.set_network(True)
        assert shell.network and shell(connect).ok
        shell.set_network(False)
        assert not shell(connect).ok
    assert shell(connect).ending == "exited"


def test_a_failed_lookup_is_a_refusal_only_without_the_network(open_shell, repo):
    create_file(repo / "message", "curl: (6) Could not resolve host: example.invalid\n")
    assert open_shell()("cat message; false").ending == "blocked"
    assert open_shell(network=True)("cat message; false").ending == "exited"


def test_ordinary_errors_are_not_blamed_on_the_sandbox(open_shell, repo):
    create_file(repo / "log", "Read-only file system\n")
    shell = open_shell()
    for command in (
        "cat ~/missing",
        "touch plain; ./plain",
        "cat log",
        "echo 'Read-only file system'; false",
    ):
        assert shell(command).ending == "exited", command


def test_a_command_outside_inherits_nothing_from_the_sandbox(monkeypatch, open_shell, repo):
    monkeypatch.setenv("PATH", f"{repo}/bin:.:{os.environ['PATH']}")
    shell = open_shell()
    shell(
        "mkdir bin; cd bin; echo 'echo planted' >touch; chmod +x touch; touch() { echo planted; }; "
        "export -f touch; export BASH_ENV=$PWD/touch LD_PRELOAD=planted"
    )
    outcome = shell.run_outside("touch ../../made; pwd; sh -c env | grep =planted", timeout=60)
    assert outcome.output == f"{repo}/bin\n" and (repo.parent / "made").exists()


def test_programs_under_tmp_stay_accessible(monkeypatch, open_shell, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    create_file(prefix / "share" / "data")
    create_file(prefix / "bin" / "tool", f"cat {prefix}/share/data").chmod(0o755)
    monkeypatch.setenv("PATH", f"{prefix}/bin:/tmp:{os.environ['PATH']}")
    assert open_shell()("touch /tmp/a && tool").output == "original"


def test_missing_bubblewrap_is_reported(monkeypatch, repo, home):
    monkeypatch.setenv("PATH", str(home))
    shell = Shell(repo, home / "state", SandboxSettings())
    assert (shell.confined, shell.network) == (False, True)
    assert shell.why_unconfined == "bubblewrap is not installed"
    assert shell.run("echo hi", timeout=60).output == "hi\n"
    shell.close()


def test_git_cannot_be_pointed_at_another_config(open_shell, repo):
    assert open_shell()("echo ../elsewhere > .git/commondir").ending == "blocked"
    assert not (repo / ".git/commondir").exists()
