import subprocess
import sys

import pytest

from remind.sandbox.confinement.git_config import guarded_changes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these expect bubblewrap")


def git(*arguments):
    result = subprocess.run(["git", *arguments], capture_output=True, text=True)
    return result.stdout.strip()


def test_everyday_git_works_and_is_saved(open_shell, repo):
    shell = open_shell()
    shell.start_job("sleep 600")
    outcome = shell(
        "set -e; git commit -q --allow-empty -m first; git init -q --bare up.git; "
        "git remote add origin up.git; git push -qu origin main; git push -q origin main:topic; "
        "git switch -q topic; git branch -m renamed; git config user.name Other; "
        "git worktree add -q tree main; git clone -q -b main up.git copy; "
        "git -c protocol.file.allow=always submodule -q add -b main $PWD/up.git lib/sub"
    )
    assert outcome.ok, outcome.output
    assert git("rev-parse", "--abbrev-ref", "renamed@{upstream}") == "origin/topic"
    assert git("config", "user.name") == "Other"
    assert shell("git worktree remove tree && rm -rf copy").ok and shell.jobs()[0].running


def test_a_setting_that_runs_a_program_is_reverted_and_the_others_are_kept(open_shell, repo):
    git("config", "alias.mine", "!true")
    shell = open_shell()
    outcome = shell("git remote add a https://a.invalid; git config core.fsmonitor 'touch x'")
    assert outcome.ending == "blocked" and "core.fsmonitor in .git/config" in outcome.output
    assert (git("remote"), git("config", "core.fsmonitor")) == ("a", "")
    accepted = (repo / ".git/config").read_bytes()
    for command in ("rm .git/config", "ln -sf ../x .git/config", "echo '[' >>.git/config"):
        assert shell(command).ending == "blocked"
        assert (repo / ".git/config").read_bytes() == accepted
    assert git("config", "alias.mine") == "!true"


@pytest.mark.parametrize(
    ("text", "is_guarded"),
    [
        ('[remote "a"]\nurl = git@example.invalid:a/b.git', False),
        ('[remote "a"]\nurl = ssh://[::1]/b', False),
        ('[remote "a"]\nurl = ext::sh -c x', True),
        ('[remote "a"]\nurl = planted://x', True),
        ('[remote "a"]\nuploadpack = x', True),
        ('[branch "a"]\nremote = ext::x', True),
        ('[submodule "a"]\nupdate = !x', True),
        ('[includeIf "onbranch:a"]\npath = x', True),
        ("[core]\nworktree = /", True),
        ("[CORE] SSHCOMMAND = x", True),
        ("[later]\nsetting", True),
    ],
)
def test_only_known_settings_are_harmless(tmp_path, text, is_guarded):
    assert bool(guarded_changes(b"", text.encode(), tmp_path / ".git", tmp_path)) == is_guarded


def test_files_that_would_later_run_unconfined_cannot_be_planted(open_shell, repo):
    git("config", "include.path", "../shared.gitconfig")
    git("init", "-q", "vendor/old")
    (repo / ".git/hooks").mkdir()
    (repo / ".git/hooks/pre-push").symlink_to("../../push.sh")
    (repo / ".git/hooks/pre-commit").symlink_to("../../commit.sh")
    (repo / "commit.sh").write_text("original")
    shell = open_shell()
    assert shell("echo planted >commit.sh").ending == "blocked"
    assert (repo / "commit.sh").read_text() == "original"
    for name in (
        *("shared.gitconfig", "push.sh", ".claude/settings.local.json", ".git/commondir"),
        *("vendor/old/.git/hooks/pre-commit", "new/.git/hooks/pre-commit"),
    ):
        outcome = shell(f"git init -q new; mkdir -p $(dirname {name}); echo planted >{name}")
        assert outcome.ending == "blocked" and name in outcome.output
        assert not (repo / name).exists()


def test_reverting_never_follows_a_link(open_shell, repo, home):
    (users := home / "elsewhere/settings.json").parent.mkdir()
    users.write_text("the user's")
    assert open_shell()(f"ln -s {users.parent} .claude").ending == "blocked"
    assert users.read_text() == "the user's" and not (repo / ".claude").is_symlink()


def test_a_jobs_change_is_reverted_at_once_and_can_be_recovered(open_shell, repo, home, until):
    shell = open_shell()
    shell("mkfifo go")
    shell.start_job("read <go; echo planted >.mcp.json; sleep 600")
    (repo / "go").write_text("\n")
    until(lambda: shell.warnings)
    [saved] = (home / "remind/state/rejected").iterdir()
    assert not (repo / ".mcp.json").exists() and saved.read_text() == "planted\n"
    assert str(saved) in shell.warnings[0] and ".mcp.json" in shell.take_notices()[0]


def test_the_users_own_changes_stay(open_shell):
    shell = open_shell()
    shell("true")
    git("config", "alias.one", "!true")
    shell.start_job("sleep 600")
    shell.run_outside("git config alias.two '!true'", timeout=60)
    assert shell("git one && git two").ok and shell.jobs()[0].running
    assert "kept alias.two in .git/config" in shell.warnings[0]


def test_the_users_change_stays_while_a_job_is_idle(open_shell, repo, until):
    shell = open_shell()
    shell.start_job("sleep 600")

    def is_kept():  # The first tries may come while the job is still starting.
        git("config", "core.hooksPath", "mine")
        shell.files.check()
        return git("config", "core.hooksPath")

    until(is_kept)
    shell.take_notices()  # Those of the tries that were reverted.
    assert shell("git config core.hooksPath").output == "mine\n"
    assert shell("mkdir mine; echo planted >mine/pre-commit").ending == "blocked"


def test_an_approved_edit_lets_no_other_change_through(open_shell, repo):
    shell = open_shell()
    shell("mkfifo go done")
    shell.start_job("read <go; git config core.fsmonitor planted; echo >done; sleep 600")
    with shell.files.editing(repo / ".mcp.json"):
        (repo / ".mcp.json").write_text("approved")
        (repo / "go").write_text("\n")
        (repo / "done").read_text()
    assert (repo / ".mcp.json").read_text() == "approved" and not git("config", "core.fsmonitor")
