import os
import subprocess
import time

import pytest

from remind import Memory
from remind.config.settings import SandboxSettings
from remind.core.actions import Action
from remind.core.paths import state_dir
from remind.memory.database import FILE_NAME
from remind.memory.events import MemoryFailed
from remind.memory.gate.gate import Gate
from remind.memory.host_session import HostSession
from remind.memory.workspace import Workspace
from remind.sandbox.shell.shell import Shell

FAILING_SCRIPT = "#!/bin/sh\necho 'error: no schema' >&2; exit 2\n"


def test_a_failed_command_is_held_once_and_then_runs(agent):
    agent.write("Makefile", "build:\n")
    agent.run("make ship")
    advisory = agent.propose("make ship")
    assert "No rule to make target 'ship'" in advisory.error
    assert advisory.when == "step 2, just now"
    assert agent.propose("make ship") is None


def test_an_agent_that_keeps_insisting_is_paused(agent):
    agent.write("Makefile", "build:\n")
    seen = []
    for _ in range(8):
        advice = agent.advice("make ship")
        seen.append("stuck" if advice.stuck else "held" if advice.advisory else "ran")
        if not advice.advisory:
            agent.run("make ship")
    assert seen == ["ran", "held", "ran", "held", "ran", "held", "ran", "stuck"]
    agent.gate.new_turn()
    assert not agent.advice("make ship").stuck


def test_a_failure_applies_in_the_next_session_until_anyone_changes_a_file(agent):
    agent.write("gen.sh", FAILING_SCRIPT, 0o755)
    agent.run("./gen.sh")
    agent.start()
    agent.run("ls; git status")
    assert "no schema" in agent.propose("./gen.sh").text
    agent.write("schema.txt", "")
    agent.start()
    assert agent.failures() == []
    assert agent.propose("./gen.sh") is None


@pytest.mark.parametrize(
    "change",
    [
        lambda agent: agent.edit("m.py", "1", "2"),
        lambda agent: agent.run("sed -i.bak s/1/2/ m.py"),
        lambda agent: agent.write("m.py", "x = 22\n"),
        lambda agent: agent.write("node_modules/left-pad/index.js", ""),
        lambda agent: agent.run("export MODE=fast"),
    ],
)
def test_a_check_is_not_held_after_any_change(agent, change):
    agent.write("m.py", "x = 1\n")
    agent.write(".gitignore", "node_modules\n")
    check = "python -c 'import m; assert m.x > 99'"
    agent.run(check)
    assert agent.propose(check)
    agent.run(check)
    change(agent)
    assert agent.propose(check) is None


def test_the_note_of_a_failing_test_is_removed_at_the_next_edit(detached):
    detached.saw("pytest -q", "FAILED t.py::test_a - assert 1 == 2\n1 failed", 1)
    assert [note.text for note in detached.failures()] == [
        "`pytest -q` failed: FAILED t.py::test_a - assert 1 == 2"
    ]
    detached.edit("m.py", "1", "2")
    assert detached.failures() == []


@pytest.mark.parametrize(
    ("again", "same"),
    [
        ("python  'tools/a.py'   in.txt 2>&1", True),
        ("python ./tools/a.py ./in.txt  # once more", True),
        ("cd . && python tools/../tools/a.py in.txt", True),
        ("python tools/a.py in2.txt", False),
        ("cd lib && python tools/a.py in.txt", False),
        ("DEBUG=1 python tools/a.py in.txt", False),
        ('echo "python tools/a.py in.txt"', False),
        ("grep -n 'python tools/a.py in.txt' NOTES.md", False),
    ],
)
def test_an_equivalent_command_is_the_same_action(detached, again, same):
    detached.saw("python tools/a.py in.txt", "ValueError: bad row", 1)
    assert bool(detached.propose(again)) == same


@pytest.mark.parametrize(
    "command",
    ["grep -q x a", "diff a b", "[ -f ready ]", "sleep 0; test -f ready", "sleep 0; cat a | sh"],
)
def test_predicates_and_polling_are_not_failures(agent, command):
    agent.write("a", "false\n")
    agent.write("b", "b\n")
    assert agent.run(command) == 1
    assert agent.failures() == []


def test_an_interrupt_is_not_a_failure(detached):
    detached.saw("make", "^C", 130)
    detached.saw("make", "", 143, ending="interrupted")
    assert detached.failures() == []


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        ("pytest -q | tail -3", {"output": "2 failed, 1 passed in 0.1s"}),
        ("go test ./... || true", {"output": "--- FAIL: TestA (0.00s)"}),
        ("./gen.sh | tail", {"output": "oh dear", "pipe_status": (2, 0)}),
        ("pytest -q", {"output": "2 failed in 0.1s", "exit_code": None}),
    ],
)
def test_a_failure_hidden_by_the_exit_code_is_recorded(detached, command, outcome):
    detached.saw(command, **outcome)
    assert detached.propose(command)


def test_an_old_failure_shows_its_age_until_the_evidence_changes(agent):
    error = "bash: ./check.sh: No such file or directory"
    agent.saw("./check.sh", error, 127, at=time.time() - 120 * 86_400)
    agent.start()
    assert agent.propose("bash check.sh").when == "120d ago"
    agent.write("check.sh", "#!/bin/sh\n", 0o755)
    assert agent.propose("./check.sh") is None
    agent.run("./check.sh")
    assert agent.failures() == []


def test_an_advisory_that_proves_wrong_is_not_given_again(detached):
    detached.saw("./flaky", "error: unlucky", 1)
    assert detached.propose("./flaky")
    detached.saw("./flaky")
    detached.saw("./flaky", "error: unlucky", 1)
    assert detached.propose("./flaky") is None
    detached.saw("./flaky", "error: unlucky", 1)
    assert detached.propose("./flaky")
    assert detached.failures()[0].wrong == 1


def test_an_override_lasts_until_the_action_fails_again(detached):
    detached.saw("rg a", "bash: rg: command not found", 127)
    detached.gate.answer(detached.propose("rg b").id, "overridden", by_user=True)
    detached.saw("rg b", ending="interrupted")
    assert detached.propose("rg c") is None
    detached.saw("rg c", "bash: rg: command not found", 127)
    assert detached.propose("rg d")


def test_the_model_does_not_overrule_the_user(detached):
    detached.saw("./gen.sh", "error: no schema", 2)
    advisory = detached.propose("./gen.sh")
    for _ in range(2):
        detached.gate.answer(advisory.id, "accepted", by_user=True)
        assert detached.propose("./gen.sh")
    detached.gate.answer(advisory.id, "forgotten", by_user=True)
    assert detached.propose("./gen.sh") is None
    assert detached.failures() == []


def test_a_failure_counts_its_warnings_and_can_be_muted(detached):
    detached.saw("rg a", "bash: rg: command not found", 127)
    note = detached.propose("rg b").id
    detached.saw("ls")
    detached.propose("rg c")
    detached.saw("rg c", "bash: rg: command not found", 127)
    assert [(n.warned, n.heeded, n.wrong) for n in detached.failures()] == [(2, 1, 0)]
    detached.notes.update(note, muted=True)
    detached.saw("rg d", "bash: rg: command not found", 127)
    assert detached.propose("rg e") is None


@pytest.mark.parametrize(("command", "advised"), [("./deploy.sh", True), ("npm test", False)])
def test_a_recurring_identical_failure_is_remembered_despite_changes(detached, command, advised):
    for number in range(3):
        assert detached.propose(command) is None
        detached.saw(command, f"error: quota exceeded after {number}s", 1)
        detached.edit("a.py", "1", "2")
        detached.start()
    assert bool(detached.propose(command)) == advised


def test_other_tools_are_matched_on_their_arguments(detached):
    cancel = {"tool": "cancel_order", "id": 7, "why": "late"}
    detached.saw(cancel, "Error: order is not pending", 1)
    detached.saw({"tool": "get_order", "id": 7})
    assert detached.propose(cancel | {"id": 8}) is None
    assert "not pending" in detached.propose(dict(reversed(cancel.items()))).text
    detached.saw(cancel, "Error: order is not pending", 1)
    detached.saw({"tool": "reopen_order", "id": 7})
    assert detached.propose(cancel) is None


READ_ONLY_STEPS = ["git branch", "git branch -a", "git stash list", "git remote -v", "git tag"]


@pytest.mark.parametrize("between", [*READ_ONLY_STEPS, Action("jobs", {}, "read")], ids=str)
def test_a_read_only_action_does_not_invalidate_a_failure(agent, detached, between):
    for each in (agent, detached):
        each.saw("pytest -q", "1 failed", 1)
        each.saw(between)
        assert each.propose("pytest -q")


@pytest.mark.parametrize(
    "between",
    [
        "git branch topic",
        "git stash",
        Action("mcp__fs__find_and_replace"),
        Action("jobs", {"id": 1, "stop": True}, "other"),
        Action("get_lock", {}, "other"),
        Action("view_editor", {"path": "a.py"}, "edit"),
        Action("read_eval_print", {"command": "touch a.py"}, "shell"),
    ],
    ids=str,
)
def test_an_action_that_may_write_invalidates_a_failure(agent, detached, between):
    for each in (agent, detached):
        each.saw("pytest -q", "1 failed", 1)
        each.saw(between)
        assert each.propose("pytest -q") is None


@pytest.mark.parametrize(
    ("tool", "only_reads"),
    [
        ("mcp__github__list_issues", True),
        ("slack_get_thread", True),
        ("WebFetch", True),
        ("findAndReplace", False),
        ("search_replace", False),
        ("get-or-make-user", False),
        ("update_list", False),
        ("listen", False),
        ("mcp__search__reindex", False),
    ],
)
def test_a_tool_with_no_declared_kind_is_judged_by_its_name(detached, tool, only_reads):
    detached.saw("pytest -q", "1 failed", 1)
    detached.saw({"tool": tool})
    assert bool(detached.propose("pytest -q")) == only_reads


def test_a_sandbox_refusal_is_remembered_as_such(detached):
    detached.saw("touch /etc/x", "touch: /etc/x: Read-only file system", 1, ending="blocked")
    detached.edit("a.py", "1", "2")
    assert "sandbox refused" in detached.propose("touch /etc/x").why
    assert detached.propose({"tool": "bash", "command": "touch /etc/x", "outside": True}) is None


def test_secrets_are_never_stored_and_a_repeat_still_matches(agent):
    commit = "0123456789abcdef0123456789abcdef01234567"
    script = f"#!/bin/sh\necho error: postgres://u:madeuppw@db.invalid/x at {commit}; exit 1"
    agent.write("deploy.sh", script, 0o755)
    command = "API_TOKEN=sk-madeup-00001111222233334444 ./deploy.sh"
    agent.run(command)
    assert commit in agent.propose(command).text
    assert agent.propose(command.replace("4444", "5555")) is None
    agent.write("a.py", "x = 1\n")
    agent.edit("a.py", "x = 1", "x = 'sk-madeup-00001111222233334444'")
    agent.gate.mark_mistake("no", author="user")
    stored = b"".join(file.read_bytes() for file in agent.db.path.parent.glob("store.db*"))
    assert commit.encode() in stored
    assert b"madeup" not in stored


def test_an_advisory_is_shortened_without_losing_its_fix(detached):
    detached.saw(f"pytest {'x' * 900}", f"{'y' * 900}: pytest: command not found", 127)
    detached.saw("uv run pytest -q")
    text = detached.propose("pytest").text
    assert len(text) <= 500
    assert "What worked: uv run pytest -q\nTo run it anyway" in text


def test_a_corrupt_store_lets_the_action_through_and_is_reported(repo):
    action, events = {"tool": "bash", "command": "./gen.sh"}, []
    with Memory(repo) as memory:
        memory.start("")
        memory.result(action, 2, "error: no schema")
    with Memory(repo) as memory:
        memory.start("")
        assert memory.propose(action).advisory
    store = state_dir(repo) / FILE_NAME
    assert store.is_file()
    store.write_bytes(os.urandom(8192))
    with Memory(repo, on_event=events.append) as memory:
        memory.start("")
        assert memory.propose(action).advisory is None
    assert any(isinstance(event, MemoryFailed) for event in events)


@pytest.mark.parametrize("command", ["false", "echo boom; exit 1", "sh bad.sh && grep -q x bad.sh"])
def test_exit_code_one_is_a_failure_unless_the_command_is_a_predicate(agent, command):
    agent.write("bad.sh", "echo error; exit 1")
    agent.run(command)
    assert agent.propose(command)


@pytest.mark.parametrize("ending", ["blocked", "input", "timeout"])
def test_a_stopped_check_is_not_held_after_an_edit(agent, ending):
    agent.write("a.py", "x = 1\n")
    agent.saw("make test", "FAILED test_net", 1, ending=ending)
    assert agent.propose("make test")
    agent.edit("a.py", "1", "2")
    agent.start()
    assert agent.propose("make test") is None


def test_a_deleted_failure_stays_deleted_until_the_action_fails_again(detached):
    missing = ("pytest -q", "bash: pytest: command not found", 127)
    detached.saw(*missing)
    detached.notes.remove(detached.failures()[0].id)
    for command in ("uv run pytest -q", "pip install pytest", "pytest -q"):
        detached.saw(command)
        assert detached.notes.list() == []
    detached.saw(*missing)
    assert detached.propose("pytest")


def test_slow_matching_lets_the_action_through_and_is_reported(repo, monkeypatch):
    action, events = Action.bash("make ship"), []
    monkeypatch.setattr("remind.memory.gate.gate.MATCH_SECONDS", -1)
    with HostSession(repo, on_event=events.append) as memory:
        memory.begin_turn("")
        memory.notes.add("Ask first", on_command="make ship")
        assert memory.propose(action).advisory is None
        assert "Matching took over" in str(events)
        monkeypatch.setattr("remind.memory.gate.gate.MATCH_SECONDS", 60)
        assert memory.propose(action).advisory


def test_commands_that_fail_do_not_erase_each_others_failures(agent):
    agent.write("latin.py", "open('l.txt').read()\n")
    (agent.root / "l.txt").write_bytes(b"caf\xe9")
    agent.write("ask.py", "input()\n")
    agent.write("gen.sh", FAILING_SCRIPT, 0o755)
    patch = "git apply <<'P'\n--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n-1\nP"
    persistent = ["python latin.py", "python ask.py", patch, "rm gone"]
    transient = ["./gen.sh", "git checkout nowhere", "git describe"]
    assert all(map(agent.run, [*transient, *persistent, "source venv/bin/activate"]))
    agent.start()
    assert all(map(agent.propose, [*transient, *persistent]))
    agent.write("README", "")
    agent.start()
    assert [
        command for command in [*transient, *persistent] if agent.propose(command)
    ] == persistent


@pytest.mark.parametrize("by_hand", ["git branch a/feat", "git tag a/feat"])
def test_a_git_command_is_not_held_once_the_repository_state_changes(agent, by_hand):
    agent.run("git -c user.name=a -c user.email=a@a.invalid commit --allow-empty -m a")
    agent.run("git checkout a/feat")
    assert agent.propose("git checkout a/feat")
    agent.start()
    subprocess.run(by_hand.split(), cwd=agent.root, check=True)
    assert agent.propose("git checkout a/feat") is None


def test_the_user_may_have_logged_in_between_turns(agent):
    agent.saw("./publish", "Not logged in", 1)
    agent.gate.new_turn()
    assert agent.propose("./publish") is None


def test_waiting_for_a_file_is_never_held(agent):
    agent.run("sleep 0; cat out.log")
    assert agent.failures() == []
    agent.run("cat out.log")
    assert agent.propose("sleep 0; cat out.log") is None


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("./deploy.sh -u admin:madeuppw4", "./deploy.sh -u admin:[redacted]"),
        ("echo madeup | a login --password-stdin", "echo [redacted] | a login --password-stdin"),
        ("a run -u 100000:100000 -u root:wheel", "a run -u 100000:100000 -u root:wheel"),
    ],
)
def test_a_password_is_recognised_by_the_flag_that_takes_it(detached, command, kept):
    detached.saw(command, "error: no", 2)
    assert kept in detached.failures()[0].text


def test_a_resumed_session_has_left_the_environment_of_its_old_shell(agent, home):
    agent.run("frobnicate")
    agent.run("export PATH=$PATH:/opt")
    shell = Shell(agent.root, home, SandboxSettings())
    agent.gate = Gate(agent.db, agent.notes, Workspace(agent.root, shell), agent.gate.session)
    agent.gate.new_turn()
    assert agent.propose("frobnicate")
    shell.close()


def test_a_detached_host_that_reports_its_directory_matches_by_that_directory(detached):
    for target in ("ship", "lint"):
        detached.saw(f"make {target}", f"No rule to make target '{target}'.", 2, cwd="/app")
    assert detached.propose("make ship")
    detached.start()
    assert detached.propose("make lint")
    detached.saw("cd docs", cwd="/app/docs")
    assert detached.propose("make ship") is None
    assert detached.propose("cd /app && make ship")
