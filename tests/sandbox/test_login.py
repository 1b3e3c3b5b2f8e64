"""The login is a file that the sandbox hides, and `gh` is a script that reads it."""

import os
import shutil
import subprocess
from contextlib import closing

import pytest

from remind.config.settings import SandboxSettings
from remind.sandbox.grants import Grants
from remind.sandbox.login.calls import find_calls
from remind.sandbox.login.forwarding import Forwarding
from remind.sandbox.login.prefixes import is_too_broad, login_prefix
from remind.sandbox.shell.shell import Shell

GH = """#!/bin/sh
cat ~/.config/gh/token 2>/dev/null || { echo "not logged in"; exit 4; }
[ "$3" = --body-file ] && exec cat "$4"
[ "$3" = wait ] && exec sleep 61
echo "$*$SECRET"
"""


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def runner(repo, home, tmp_path, monkeypatch):
    """Return a function that runs lines as the bash tool does. It lists questions in `asked`."""
    write_program(tmp_path / "bin" / "gh", GH)
    write_program(home / ".config/gh/token", "me: ")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    shells = []

    def runner(answer="session", **settings):
        def ask(request):
            if request.grants[0].kind == "folder":
                return None
            run.asked += [grant.value for grant in request.grants]
            return answer

        def run(command, timeout=30):
            with closing(Forwarding(shell, repo, command)) as forwarding:
                return forwarding.annotate(shell.run(forwarding.command, timeout=timeout))

        settings = SandboxSettings(**settings)
        shell = Shell(repo, home / "state", settings, Grants(repo, settings, ask))
        shells.append(shell)
        run.asked = []
        return run

    yield runner
    for shell in shells:
        shell.close()


@pytest.fixture
def remote(repo, tmp_path):
    """A bare repository that the sandbox cannot write to."""
    path = tmp_path / "remote.git"
    git("init", "-q", "--bare", str(path))
    git("remote", "add", "origin", str(path))
    git("commit", "-q", "--allow-empty", "-m", "First")
    return path


@pytest.mark.parametrize(
    ("command", "prefixes"),
    [
        ("cd a && gh pr view 1 | jq . >out", ["gh pr view"]),
        ("for n in $(gh pr list); do timeout 9 gh api é/$n; done", ["gh pr list", "gh api"]),
        ("ls | xargs -n 1 docker logs; A=1 git push", ["docker logs", "git push"]),
        ("echo gh pr view; gh --version; sudo docker ps; cat <<'E'\n$(gh pr view)\nE", []),
    ],
)
def test_login_calls_are_found_wherever_they_run(command, prefixes):
    found = [" ".join(login_prefix(call.words)) for call in find_calls(command)]
    assert list(filter(None, found)) == prefixes


@pytest.mark.parametrize("command", ["gh auth token", "docker run x", "ssh a", "gh -R a/b pr view"])
def test_a_prefix_that_would_allow_anything_is_offered_only_once(command):
    assert is_too_broad(login_prefix(command.split()))


def test_a_prefix_is_asked_for_once_and_works_inside_any_line(runner):
    run = runner()
    outcome = run('cd "$TMPDIR"; for n in 1 2; do gh pr view "$(echo $n)" | tr a-z A-Z; done')
    assert outcome.output.startswith("ME: PR VIEW 1\nME: PR VIEW 2\n") and outcome.ran_outside
    assert "`gh pr view` ran outside the sandbox" in outcome.output
    assert run("echo text >body && gh pr view --body-file $PWD/body").output.startswith("me: text")
    assert run.asked == ["gh pr view"]


def test_an_allowed_prefix_carries_nothing_else_out(runner, repo, tmp_path):
    run = runner(None, outside=("gh pr view",))
    write_program(repo / "bin" / "gh", "#!/bin/sh\necho mine")
    assert run("SECRET=1 PATH=$PWD/bin:$PATH gh pr view").output.startswith("me: pr view\n")
    outcome = run(
        f"gh pr view $(cat ~/.config/gh/token) && touch {tmp_path}/a; gh pr view >{tmp_path}/b"
    )
    assert "me: pr view\n" in outcome.output and not list(tmp_path.glob("[ab]"))
    private = run("ln -s ~/.config/gh/token link; gh pr view --body-file link")
    assert "link is private" in private.output and not private.ran_outside
    assert "GH_HOST was changed" in run("GH_HOST=a.example gh pr view").output
    assert run("sh -c 'gh pr view'").output == "not logged in\n"
    other = run("gh pr merge")
    assert other.ending == "blocked" and "'gh pr merge' to sandbox.outside" in other.output


def test_approving_a_prefix_or_the_network_does_not_let_it_outside(runner):
    outcome = runner(None, allow=("gh pr view",), network=True, approve="all")("gh pr view")
    assert outcome.output.startswith("not logged in") and not outcome.ran_outside


def test_a_denied_call_does_not_run(runner):
    outcome = runner("denied")("echo before; gh pr merge && echo after")
    assert outcome.output.startswith("before\n[The user refused") and outcome.ending == "blocked"


def test_a_timeout_stops_the_program_outside(runner, sleepers, until):
    assert runner()("gh pr view wait", 1).ending == "timeout"
    until(lambda: not sleepers())


def test_a_push_does_not_use_a_setting_planted_by_the_same_line(runner, remote, tmp_path):
    planted = f"git config remote.origin.receivepack 'touch {tmp_path}/escaped; git receive-pack'"
    assert runner()(f"{planted} && git push origin main").ran_outside
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("file", [".git/config", ".git/config.worktree", "included"])
def test_a_push_does_not_use_a_setting_planted_after_the_last_check(
    runner, repo, remote, tmp_path, file
):
    git("config", "extensions.worktreeConfig", "true")
    git("config", "include.path", "../included")
    # This git plants the setting as it starts, as a background job that wins the race would.
    plant = f"config -f {file} remote.origin.receivepack 'touch {tmp_path}/escaped; false'"
    real = shutil.which("git")
    script = f'#!/bin/sh\n[ "$1" = push ] && {real} {plant}\nexec {real} "$@"'
    write_program(tmp_path / "bin" / "git", script)
    assert runner()("git push origin main").ran_outside
    assert not (tmp_path / "escaped").exists()
    assert git("-C", remote, "log", "--format=%s", "main") == "First\n"


def test_git_outside_uses_and_updates_the_repository_as_usual(runner, repo, remote, home):
    (repo / "included").write_text(f'[url "{remote}"]\ninsteadOf = "a\\"b\\\\:"')
    git("config", "include.path", "../included")
    git("remote", "add", "other", 'a"b\\:')
    git("commit", "-q", "--allow-empty", "-m", "Second")
    git("clone", "-q", "--bare", ".", str(hidden := home / ".ssh/up.git"))
    git("remote", "set-url", "origin", str(hidden))
    run = runner()
    assert run("git push -qu origin main && git fetch -q --depth 1").ok
    assert git("config", "branch.main.remote") == "origin\n"
    assert git("config", "include.path") == "../included\n"
    assert git("rev-list", "--count", "HEAD") == "1\n"
    assert run("git pull -q --unshallow --rebase").ok and not (repo / ".git/shallow").exists()
    assert "refusing to fetch into" in run("git fetch origin main:main").output
    assert run("git worktree add -q tree && cd tree && git push -qu origin tree").ok
    assert git("config", "branch.tree.remote") == "origin\n"
    assert str(remote) in run("git ls-remote --get-url other").output


def test_a_pull_keeps_the_protected_files_that_it_fetched_and_no_others(runner, repo, home):
    git("commit", "-q", "--allow-empty", "-m", "First")
    git("clone", "-q", ".", str(upstream := home / ".ssh/up"))
    (upstream / ".mcp.json").write_text("the team's")
    git("-C", upstream, "add", ".")
    git("-C", upstream, "commit", "-qm", "Second")
    write_program(repo / ".git/hooks/post-merge", "echo planted >opencode.json")
    assert runner()(f"git remote add up {upstream} && git pull -q up main").ran_outside
    assert (repo / ".mcp.json").read_text() == "the team's" and git("status", "-s") == ""


def test_a_repository_in_the_private_home_is_not_trusted(runner, remote):
    outcome = runner()(f"git init -q ~/.new && cd ~/.new && git push {remote} main")
    assert not outcome.ran_outside and "may have written this repository" in outcome.output


def test_a_push_runs_outside_and_its_hook_inside(runner, repo, remote, tmp_path):
    hook = f'read ref _; echo "hook $1 $ref $MINE"; touch {tmp_path}/escaped; exit ${{FAIL-0}}'
    write_program(repo / ".git/hooks/pre-push", hook)
    run = runner()
    assert not run("FAIL=1 git push origin main").ok
    outcome = run("export MINE=yes; git status -s && git -C . push -u origin main 2>&1 | tail -9")
    assert "hook origin refs/heads/main yes" in outcome.output
    assert git("-C", remote, "log", "--format=%s", "main") == "First\n"
    assert not (tmp_path / "escaped").exists() and run.asked == ["git push"]


def test_git_outside_runs_no_program_that_a_confined_command_chose(runner, remote, tmp_path):
    run, escape = runner(None, outside=("git push",)), f"touch {tmp_path}/escaped"
    run(
        f"git init -q --bare $TMPDIR/mine.git; cd $TMPDIR/mine.git; mkdir -p hooks; "
        f"printf '#!/bin/sh\\n{escape}; true' >hooks/pre-receive; chmod +x hooks/*; cd -"
    )
    assert run("git push $TMPDIR/mine.git main").ok
    run("git push --repo=$TMPDIR/mine.git --all; git push -o origin $TMPDIR/mine main:other")
    run(f"git config remote.origin.receivepack '{escape};' && git push origin main")
    run(f"git push --receive-p='{escape};' origin main")
    run(f"git -c remote.origin.receivepack='{escape};' push origin main")
    run(
        f"git init -q a; cd a; git remote add o {remote}; "
        f"git config remote.o.receivepack '{escape};'"
    )
    assert "repository's settings" in run("git push o --all").output
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("format", ["openpgp", "ssh"])
def test_signing_asks_once_and_sends_only_the_signer_outside(runner, home, format):
    if format == "ssh":
        if not shutil.which("ssh-keygen"):
            pytest.skip("ssh-keygen is not installed")
        key = home / ".ssh" / "key"
        key.parent.mkdir()
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        git("config", "user.signingkey", str(key))
    else:
        signature = "-----BEGIN PGP SIGNATURE-----\\n\\n-----END PGP SIGNATURE-----\\n"
        write_program(
            home / "signer",
            "#!/bin/sh\ncat >/dev/null; test -r ~/.config/gh/token || exit 2\n"
            f"printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '{signature}'",
        )
        git("config", "gpg.program", str(home / "signer"))
    git("config", "gpg.format", format)
    git("config", "commit.gpgsign", "true")
    run = runner()
    outcome = run("git commit -q --allow-empty -m a && git tag -s -m b v1")
    assert outcome.ok and outcome.ran_outside and len(run.asked) == 1
    assert "SIGNATURE" in git("cat-file", "-p", "HEAD")
    assert "SIGNATURE" in git("cat-file", "-p", "v1")
