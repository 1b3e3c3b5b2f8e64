"""Rules with conditions and at the end of a turn, with real files and a real git."""

import os
import subprocess

import pytest

from remind.core.actions import Action, Outcome
from remind.memory.events import MemoryFailed
from remind.memory.host_session import HostSession

PULL_REQUEST = Action.bash("gh pr create --fill")
PUSH = Action.bash("git push")


def sh(script):
    subprocess.run(["bash", "-ec", script], check=True, capture_output=True)


@pytest.fixture
def project(repo):
    sh("mkdir .changeset; echo old > .changeset/old.md; echo 1 > app.py; echo '*.log' > .gitignore")
    sh("git add -A; git commit -qm start")
    return repo


@pytest.fixture
def memory(repo, events):
    with HostSession(repo, on_event=events.append) as session:
        yield session
    assert not events.of(MemoryFailed)


def edit(memory, path="app.py", text="2\n"):
    if memory.notes.root:
        (memory.root / path).write_text(text)
    memory.record(Action("write_file", {"path": path, "content": text}), Outcome("", 0))


def ran(memory, command, exit_code=0, output="", **fields):
    memory.record(Action.bash(command), Outcome(output, exit_code, **fields))


def changeset_rule(memory):
    return memory.notes.add(
        "Add a changeset", on_command="gh pr create", unless_changed=".changeset/*"
    )


def rule_on_tests(memory):
    return memory.notes.add("Run the tests", on_command="git push", unless_ran="make test")


def holds(memory, action):
    return memory.propose(action).advisory is not None


@pytest.mark.parametrize(
    ("on_branch", "held"),
    [
        ("echo 2 > app.py; git commit -qam change", True),
        ("echo new > .changeset/new.md", False),
        ("echo new > .changeset/new.md; git add -A", False),
        ("echo new > '.changeset/né w.md'; git add -A; git commit -qm new", False),
        ("echo new > .changeset/new.md; git add -A; git commit -qm new; rm .changeset/new*", True),
        ("touch -d 2001-01-01 .changeset/old.md", True),
        ("echo x > .changeset/ignored.log", True),
        (
            "git switch -q main; echo b > .changeset/theirs.md; git add -A; git commit -qm theirs;"
            "git switch -q feature; git merge -q main",
            True,
        ),
    ],
    ids=["none", "untracked", "staged", "committed", "deleted", "touched", "ignored", "merged"],
)
def test_a_changed_file_is_judged_against_the_branchs_base(project, memory, on_branch, held):
    sh(f"git switch -qc feature; {on_branch}")
    changeset_rule(memory)
    memory.begin_turn("open a pull request")
    assert holds(memory, PULL_REQUEST) == held


def test_the_remotes_default_branch_is_a_base_whatever_its_name(project, memory):
    sh(
        "git branch -m feature; git update-ref refs/remotes/origin/next HEAD;"
        "git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/next;"
        "echo new > .changeset/new.md; git add -A; git commit -qm new"
    )
    changeset_rule(memory)
    assert not holds(memory, PULL_REQUEST)


@pytest.mark.parametrize("setup", ["true", "git update-ref -d HEAD", "rm -rf .git"])
def test_without_a_base_only_this_sessions_changes_count(project, memory, setup):
    sh(f"{setup}; echo earlier > .changeset/earlier.md")
    changeset_rule(memory)
    memory.begin_turn("open a pull request")
    assert "No file that matches `.changeset/*`" in memory.propose(PULL_REQUEST).advisory.text
    sh("echo new > .changeset/new.md; git add -A && git commit -qm new || true")
    memory.begin_turn("again")
    assert not holds(memory, PULL_REQUEST)


def test_meeting_the_condition_counts_as_heeding_the_note(project, memory):
    note = changeset_rule(memory)
    memory.begin_turn("open a pull request")
    assert holds(memory, PULL_REQUEST)
    edit(memory, ".changeset/new.md")
    assert not holds(memory, PULL_REQUEST)
    ran(memory, PULL_REQUEST.command)
    counted = memory.notes.get(note.id)
    assert (counted.warned, counted.heeded, counted.wrong) == (1, 1, 0)


def test_the_request_can_overrule_a_rule_for_its_own_turn_only(project, memory):
    changeset_rule(memory)
    memory.begin_turn("open a pull request, with no changeset this time")
    assert "current request outranks" in memory.propose(PULL_REQUEST).advisory.text
    assert not holds(memory, PULL_REQUEST)
    ran(memory, PULL_REQUEST.command)
    memory.begin_turn("open another")
    assert holds(memory, PULL_REQUEST)


def test_a_filter_in_the_repositorys_settings_is_not_run(project, memory):
    sh("echo '* filter=x' > .gitattributes; git add -A; git commit -qm filter")
    sh("git config filter.x.clean 'touch ran; cat'; git config filter.x.required true")
    os.utime(project / ".git/index", (1, 1))  # Git then compares contents, through any filter.
    sh("echo new > .changeset/new.md; git switch -qc feature; rm -f ran")
    os.utime(project / ".git/index", (1, 1))
    changeset_rule(memory)
    assert not holds(memory, PULL_REQUEST)
    assert not (project / "ran").exists()


@pytest.mark.parametrize(
    ("command", "outcome", "held"),
    [
        ("make test", Outcome("", 0), False),
        ("cd . && timeout 60 make -j4 test", Outcome("", 0), False),
        ("make test 2>&1 | tail", Outcome("9 passed, 0 failed", 0), False),
        ("make test > out.log", Outcome("", 0), False),
        ("make test", Outcome("", 2), True),
        ("make test", Outcome("", None, ending="timeout"), True),
        ("make test", Outcome("", 0, ending="background"), True),
        ("make test &", Outcome("", 0), True),
        ("make test || true", Outcome("", 0), True),
        ("make test | tail", Outcome("one check failed", 0), True),
        ("make test | tail", Outcome("", 0, pipe_status=(2, 0)), True),
        ("make test | tail; cat a.py", Outcome("Ran 2 tests in 1s\n\nOK\nimport errors", 0), False),
        ("make test; git diff", Outcome("=== 9 passed in 1s ===\n+ raise error", 0), False),
        ("make test; git diff", Outcome("=== 9 passed, 1 error in 1s ===", 0), True),
        ("make test; git diff", Outcome("9 passed\nmake: *** [lint] Error 1", 0), True),
        ("pytest | tail; make test | tail", Outcome("9 passed\nFound 3 errors", 0), True),
        ("make test | tail", Outcome("Test Suites: 1 failed\nTests: 9 passed", 0), True),
        ("make test; git status", Outcome("9 passed\nlint: FAIL code 1", 0), True),
        ('make test && for f in *.py; do sed -i s/a/b/ "$f"; done', Outcome("", 0), True),
        ("make test && echo 3 > $PWD/app.py", Outcome("", 0), True),
        ("make test --dry-run", Outcome("", 0), True),
        ("make test && echo 3 > app.py", Outcome("", 0), True),
        ('make test | tail; t=$(mktemp -d); cp -r . "$t/p"; rm -r "$t"', Outcome("OK", 0), False),
        ('make test && cd "$TMPDIR" && echo 3 > app.py', Outcome("", 0), False),
        ("echo make test", Outcome("", 0), True),
        ("make lint", Outcome("", 0), True),
    ],
)
def test_only_a_run_that_passed_meets_the_condition(tmp_path, command, outcome, held):
    with HostSession(tmp_path, detached=True) as memory:
        rule_on_tests(memory)
        memory.record(Action.bash(command), outcome)
        assert holds(memory, PUSH) == held


def test_a_pass_outlasts_commits_and_sessions_but_not_a_change_by_anybody(project, memory):
    rule_on_tests(memory)
    edit(memory)
    ran(memory, "make test")
    sh("git commit -qam change; echo x > build.log")
    ran(memory, "git commit -am change")
    assert not holds(memory, PUSH)
    memory.begin_session("push it")
    assert not holds(memory, PUSH)
    sh("echo 3 > app.py")
    assert "`make test` has not passed" in memory.propose(PUSH).advisory.text


def test_an_edit_later_in_the_same_command_outdates_a_pass(project, memory):
    rule_on_tests(memory)
    sh("echo 3 > app.py")
    ran(memory, "make test && echo 3 > app.py")
    assert holds(memory, PUSH)


def test_a_later_failure_cancels_a_pass(project, memory):
    rule_on_tests(memory)
    ran(memory, "make test")
    ran(memory, "make test", 2)
    assert holds(memory, PUSH)


def test_earlier_commands_of_the_same_call_count(project, memory):
    rule_on_tests(memory)
    changeset_rule(memory)
    assert not holds(memory, Action.bash("make test && git add -A && git push"))
    assert not holds(memory, Action.bash("echo x > .changeset/x.md && gh pr create"))
    assert holds(memory, Action.bash("make test; git push"))
    assert holds(memory, Action.bash("git push && make test"))
    ran(memory, "make test")
    assert holds(memory, Action.bash("sed -i s/1/2/ app.py && git push"))


def test_a_rule_about_a_flag_is_silent_when_the_command_has_the_flag(memory):
    memory.notes.add("Open drafts", on_command="gh pr create", unless_ran="gh pr create --draft")
    assert not holds(memory, Action.bash("git push && gh pr create --fill --draft"))
    assert holds(memory, Action.bash("git push && gh pr create --fill"))


def test_detached_conditions_go_by_the_reported_actions(project):
    sh("git switch -qc feature; echo local > .changeset/local.md")
    with HostSession(project, detached=True) as memory:
        changeset_rule(memory)
        rule_on_tests(memory)
        memory.begin_turn("go")
        assert holds(memory, PULL_REQUEST)
        ran(memory, "make test")
        ran(memory, "git checkout -b fix && echo x > /tmp/body.md")
        assert not holds(memory, PUSH)
        edit(memory, "/testbed/.changeset/new.md")
        assert not holds(memory, PULL_REQUEST) and holds(memory, PUSH)


def test_a_note_continues_a_turn_that_changed_files_once(project, memory):
    note = memory.notes.add("Update the changelog", on_finish=True)
    assert memory.begin_turn("what is in the changelog?") is None
    ran(memory, "cat app.py; mkdir empty; echo x > /tmp/scratch")
    assert memory.finish("Nothing.") is None

    memory.begin_turn("regenerate")
    sh("echo 2 > app.py")
    ran(memory, "./generate.sh")
    memory.begin_turn("and be quick", mid_turn=True)
    assert "Update the changelog" in memory.finish("Done.")
    edit(memory, "CHANGELOG.md")
    assert memory.finish("Done.") is None
    assert (memory.notes.get(note.id).warned, memory.notes.get(note.id).heeded) == (1, 1)

    memory.begin_turn("thanks")
    assert memory.finish("You are welcome.") is None


def test_only_unmet_and_unmuted_notes_speak_at_the_end_of_a_turn(project, memory):
    memory.notes.add("Run the tests", on_finish=True, unless_ran="make test")
    docs = memory.notes.add("Update the docs", on_finish=True, unless_changed="docs")
    memory.notes.add("Run the linter", on_finish=True, muted=True)
    memory.begin_turn("change it")
    edit(memory)
    ran(memory, "make test")
    reminder = memory.finish("Done.")
    assert "docs" in reminder and "tests" not in reminder and "linter" not in reminder
    ran(memory, "ls")
    assert memory.notes.get(docs.id).heeded == 0
