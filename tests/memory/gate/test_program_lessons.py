"""Lessons about a program: they hold for any file, are recalled, and reach other repositories."""

import os
import subprocess
import sys

import pytest

from remind.config.settings import SandboxSettings
from remind.core.actions import Action, Outcome
from remind.memory.gate.gate import Gate
from remind.memory.host_session import HostSession
from remind.memory.workspace import Workspace
from remind.sandbox.grants import Grant
from remind.sandbox.shell.shell import Shell

SYNTAX_ERROR = '  File "a.py", line 1\n    print(f"{a}")\nSyntaxError: invalid syntax'
NO_MODULE = (
    "E   ModuleNotFoundError: No module named 'humanize'\n"
    "!!!! Interrupted: 1 error during collection !!!!"
)
PYTHON_2 = [("python secret.py", SYNTAX_ERROR, 1), ("python3 secret.py", "", 0)]
BSD_SED = [
    ("sed -i 's/a/b/' secret.txt", 'sed: 1: "secret.txt": unterminated substitute pattern', 1),
    ("sed -i '' 's/a/b/' secret.txt", "", 0),
]
NO_PROGRAM = [("ag secret src", "bash: ag: command not found", 127), ("grep -r secret src", "", 0)]


def session(root, steps=(), proposal=None, **options):
    """Run one session, and return its recall and the advisory for `proposal`."""
    with HostSession(root, **options) as memory:
        recalled = memory.begin_turn("Carry on") or ""
        for command, output, status in steps:
            memory.record(Action.bash(command), Outcome(output, status))
        return recalled, proposal and memory.propose(Action.bash(proposal)).advisory


@pytest.fixture
def other_repo(tmp_path_factory):
    root = tmp_path_factory.mktemp("other")
    subprocess.run(["git", "init", "-q", root], check=True)
    return root


@pytest.fixture
def bin_dir(tmp_path_factory, monkeypatch):
    """A PATH whose `python` is the machine's, and on which `ag` is missing."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / "python").write_text("#!/bin/sh\n")
    (folder / "python").chmod(0o755)
    others = [d for d in os.get_exec_path() if not os.path.exists(f"{d}/ag")]
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder), *others]))
    return folder


@pytest.mark.parametrize("detached", [True, False])
@pytest.mark.parametrize(
    ("steps", "proposal", "fix", "unaffected"),
    [
        (PYTHON_2, "cd a && python d.py -v", "cd a && python3 d.py -v", "python3 d.py"),
        (BSD_SED, "sed -E -i 's/c/d/' b", "sed -E -i '' 's/c/d/' b", "sed -i.bak s/c/d/ b"),
        (
            [
                ("sed -i '' s/a/b/ a", "sed: can't read s/a/b/: No such file or directory", 2),
                ("sed -i s/a/b/ a", "", 0),
            ],
            "sed -i '' s/c/d/ b",
            "sed -i s/c/d/ b",
            "sed -i s/c/d/ b",
        ),
        (
            [("node a.ts", "SyntaxError: Unexpected token ':'", 1), ("npx tsx a.ts", "", 0)],
            "node b.ts",
            "npx tsx b.ts",
            "node b.js",
        ),
        (
            [
                ("pytest -q tests/x.py", NO_MODULE, 2),
                ("git status; ls; cat a; PYTHONPATH=src pytest -q tests/x.py", "1 failed", 1),
            ],
            "pytest tests/y.py | tail",
            "PYTHONPATH=src pytest tests/y.py | tail",
            "uv run pytest",
        ),
    ],
)
def test_what_worked_for_one_file_is_recalled_and_advised_for_others(
    repo, bin_dir, detached, steps, proposal, fix, unaffected
):
    session(repo, [*steps, ("touch changed", "", 0)], detached=detached)
    (repo / "changed").touch()
    recalled, advisory = session(repo, proposal=proposal, detached=detached)
    assert "fail here" in recalled and "What worked" in recalled
    assert advisory.fix == fix and fix in advisory.text
    assert session(repo, proposal=unaffected, detached=detached)[1] is None


@pytest.mark.parametrize(
    "steps",
    [
        [PYTHON_2[0], ("sed -i s/f// secret.py", "", 0), PYTHON_2[1]],
        [PYTHON_2[0], ("python3 other.py", "", 0)],
        [("python a.py", NO_MODULE, 1), ("PYTHONPATH=. python a.py", "", 0)],
        [("python a.py", "error: unlucky", 1), ("python3 a.py", "", 0)],
        [("pytest a.py", "E   AssertionError", 1), ("DEBUG=1 pytest a.py", "", 0)] * 2,
        [*PYTHON_2, ("python c.py", "", 0)],
    ],
)
def test_weak_or_disproved_evidence_is_no_lesson(detached, steps):
    for step in steps:
        detached.saw(*step)
    assert detached.propose("python d.py") is None
    assert detached.propose("pytest d.py") is None


def test_any_error_is_a_lesson_the_second_time(detached):
    detached.saw("npm run a", "error: store at /a/1 is locked", 1)
    detached.saw("pnpm run a")
    detached.start()
    detached.saw("npm run a -- b", "error: store at /a/2 is locked", 1)
    assert detached.propose("npm run a -- c").fix == "pnpm run a -- c"
    assert detached.propose("npm run b") is None


def test_an_option_that_an_old_bash_lacks_is_a_lesson(detached):
    error = "bash: line 1: declare: -A: invalid option\ndeclare: usage: declare [-afFirtx] [-p]"
    detached.saw("declare -A sizes", error, 2)
    assert detached.propose("declare -A names")
    assert detached.propose("declare -a names") is None


def test_a_lesson_survives_being_ignored(detached):
    for step in PYTHON_2:
        detached.saw(*step)
    assert detached.propose("python b.py")
    detached.saw("python b.py", SYNTAX_ERROR, 1)
    assert detached.propose("python c.py").fix == "python3 c.py"


def test_a_command_that_changed_no_file_does_not_hide_the_lesson(agent):
    agent.write("lib/colorsys.py", "helper = 1\n")
    agent.write("app/main.py", "from colorsys import helper\n")
    assert agent.run(f"{sys.executable} app/main.py")
    agent.run(f"{sys.executable} -c 'print(1)'")
    agent.run(f"PYTHONPATH=lib {sys.executable} app/main.py")
    assert agent.propose(f"{sys.executable} app/other.py").fix.startswith("PYTHONPATH=lib ")


@pytest.mark.parametrize(
    ("steps", "proposal", "told"),
    [
        (PYTHON_2, "python d.py", "python3"),
        (BSD_SED, "sed -i s/c/d/ b", "sed -i ''"),
        (NO_PROGRAM, "ag b", "grep"),
        ([("ls secret --brief", "ls: unrecognized option '--brief'", 2)], "ls --brief", "--brief"),
    ],
)
def test_a_failure_of_the_machine_reaches_other_repositories_without_the_project(
    repo, other_repo, bin_dir, home, steps, proposal, told
):
    session(repo, steps)
    recalled, advisory = session(other_repo, proposal=proposal)
    assert told in recalled and told in advisory.text
    assert "…" not in advisory.fix
    with HostSession(other_repo) as memory:
        assert [note.scope for note in memory.notes.list()] == ["user"]
        assert "secret" not in str(
            [[*row] for row in memory.notes.user_store.db.rows("SELECT * FROM failures")]
        )
    assert "secret" not in recalled + advisory.text


@pytest.mark.parametrize(
    ("steps", "detached"),
    [
        (NO_PROGRAM, True),
        ([NO_PROGRAM[0], ("uv run ag secret src", "", 0)], False),
        ([("gti status", "bash: gti: command not found", 127), ("git status", "", 0)], False),
        ([("./a --brief", "unknown flag: --brief", 1)], False),
    ],
)
def test_other_failures_stay_in_their_repository(repo, other_repo, bin_dir, steps, detached):
    session(repo, steps, detached=detached)
    assert session(other_repo, proposal=steps[0][0]) == ("", None)


def test_a_shared_failure_ends_everywhere(repo, other_repo, bin_dir):
    session(repo, PYTHON_2)
    session(other_repo, [("python d.py", "", 0)])
    assert session(repo, proposal="python e.py") == ("", None)


def test_a_failure_whose_cause_is_gone_is_not_recalled(repo, bin_dir):
    session(repo, NO_PROGRAM)
    assert "grep" in session(repo)[0]
    (bin_dir / "ag").symlink_to(bin_dir / "python")
    assert session(repo)[0] == ""


def test_a_failing_test_or_a_single_missing_file_is_not_recalled(repo):
    session(repo, [("cat a", "cat: a: No such file or directory", 1), ("pytest", "1 failed", 1)])
    assert session(repo)[0] == ""


def test_an_unquoted_pattern_is_recalled_but_not_held(repo):
    failed = ("grep -r a --include=*.go", "zsh: no matches found: --include=*.go", 1)
    session(repo, [failed, ("grep -r a --include='*.go'", "", 0)])
    recalled, advisory = session(repo, proposal=failed[0])
    assert "--include='*.go'" in recalled and advisory is None


@pytest.mark.parametrize(
    ("request_text", "in_new_session", "held"),
    [
        ("Run the tests again", False, False),
        ("Please do pytest -q", False, False),
        ("Rerun pytest -q", True, False),
        ("Please do pytest -q", True, True),
        ("Now fix it", False, True),
    ],
)
def test_a_rerun_that_the_user_asks_for_is_not_held(agent, request_text, in_new_session, held):
    agent.saw("pytest -q", "1 failed", 1)
    if in_new_session:
        agent.start()
    agent.gate.new_turn(request_text)
    assert bool(agent.propose("pytest -q")) == held


@pytest.mark.parametrize("ending", ["blocked", "timeout", "exited"])
@pytest.mark.parametrize(
    "allow",
    [
        lambda shell: shell.set_network(True),
        lambda shell: shell.grants.add([Grant.for_host("example.invalid", 443)], "session"),
    ],
)
def test_a_failure_ends_when_the_user_allows_more(agent, home, ending, allow):
    shell = Shell(agent.root, home, SandboxSettings())
    if not shell.confined:
        pytest.skip("no sandbox")
    agent.gate = Gate(agent.db, agent.notes, Workspace(agent.root, shell), "confined")
    agent.saw("npm install", "npm error network is unreachable", 1, ending=ending)
    assert agent.propose("npm install")
    agent.saw("npm install", "npm error network is unreachable", 1, ending=ending)
    allow(shell)
    assert agent.propose("npm install") is None
    shell.close()


@pytest.mark.parametrize("variant", ["touch /etc/x", "touch -c /etc/x"])
def test_a_fix_that_ran_outside_the_sandbox_says_so_and_is_not_offered(detached, variant):
    detached.saw("touch /etc/x", "touch: /etc/x: Read-only file system", 1, ending="blocked")
    detached.saw({"tool": "bash", "command": variant, "outside": True})
    advisory = detached.propose("touch /etc/x")
    assert advisory.fix == ""
    assert f"{variant} # run outside the sandbox" in advisory.why


NAME_ERROR = (
    'Traceback (most recent call last):\n  File "a.py", line 2\n'
    "NameError: name 'total' is not defined"
)
CRASH = NAME_ERROR.rpartition("\n")[0] + "\nZeroDivisionError: division by zero"


@pytest.mark.parametrize(
    ("before", "after", "edit", "blamed"),
    [
        (NAME_ERROR, NAME_ERROR, ("a.py", "title = 1", "title = 2"), False),
        (NAME_ERROR, NAME_ERROR, ("a.py", "x = 1", "x = 1\ndef f(): total = 0"), True),
        (CRASH, CRASH, ("b.py", "x = 1", "x = 2"), False),
        (CRASH, CRASH, ("a.py", "x = 1", "x = 2"), True),
        (NAME_ERROR, CRASH, ("b.py", "x = 1", "x = 2"), True),
        ("FAILED t.py - assert 1", "FAILED t.py - assert 1", ("b.py", "x = 1", "x = 2"), True),
        ("FAILED t.py - assert 1", "FAILED t.py - assert 1", ("a.md", "one", "two"), False),
    ],
)
def test_an_edit_is_blamed_for_an_old_error_only_if_it_was_an_attempt_at_it(
    detached, before, after, edit, blamed
):
    path, old, new = edit
    detached.saw("python a.py", before, 1)
    detached.edit(path, old, new)
    detached.saw("python a.py", after, 1)
    detached.edit(path, new, old)
    assert bool(detached.edit(path, old, new)) == blamed
