"""Advisories and approvals, from the model's call to the result that it receives."""

import pytest

from remind import Memory
from remind.agent import events as e
from remind.agent.questions import Answer
from remind.testing import bash, call

FAILS = bash("sh gen.sh")


@pytest.fixture
def runs(repo, tmp_path):
    """How often gen.sh has run. It always fails, and changes nothing in the repository."""
    count = tmp_path / "count"
    (repo / "gen.sh").write_text(f"echo >> {count}; echo 'schema is broken' >&2; exit 1\n")
    return lambda: len(count.read_text())


def test_a_repeat_is_held_and_runs_when_proposed_again(drive, runs, repo):
    agent = drive()
    agent.turn(FAILS, [FAILS, bash("touch later")], FAILS)
    advisory, skipped = agent.results(2)
    assert advisory.startswith("<remind-advisory>") and "schema is broken" in advisory
    assert "Not run" in skipped and not (repo / "later").exists()
    assert runs() == 2
    stats = agent.session.stats
    assert (stats.advisories, stats.heeded, stats.overridden, stats.wrong) == (1, 0, 1, 0)


def test_a_rerun_after_an_edit_gets_no_advisory(drive, runs):
    agent = drive()
    agent.turn(FAILS, call("write_file", path="schema.txt", content="id\n"), FAILS)
    assert (runs(), agent.questions) == (2, [])


def test_a_rerun_after_read_only_actions_gets_an_advisory(drive, runs):
    agent = drive()
    agent.turn(FAILS, call("jobs"), bash("git branch"), bash("git stash list"), FAILS)
    assert (runs(), len(agent.questions)) == (1, 1)


def test_a_failure_outlives_its_session(drive, runs):
    drive().turn(FAILS)
    later = drive()
    later.turn(FAILS)
    assert (runs(), len(later.questions)) == (1, 1)


def test_the_model_does_not_overrule_a_person(drive, runs):
    agent = drive()
    agent.answers = [Answer("accept"), Answer("accept")]
    agent.turn(FAILS, FAILS, FAILS)
    assert (runs(), len(agent.questions)) == (1, 2)


def test_an_agent_that_keeps_repeating_a_failure_is_paused(drive, runs, server):
    server.respond = FAILS
    agent = drive()
    ended = agent.turn()
    assert ended.ending == "stuck" and "gen.sh" in ended.message
    assert len(server.requests) < 12
    assert agent.turn("I will stop.").ending == "done"


@pytest.mark.parametrize("choice", ["override", "forget"])
def test_the_user_can_run_it_anyway(drive, runs, choice):
    agent = drive()
    agent.answers = [Answer(choice)]
    agent.turn(FAILS, FAILS)
    assert runs() == 2
    assert "advisory" not in agent.results()[0]


def test_the_model_is_notified_of_the_command_that_the_user_ran_instead(drive, runs):
    agent = drive()
    agent.answers = [Answer("edit", "echo fixed")]
    agent.turn(FAILS, FAILS)
    assert "in its place:\necho fixed" in agent.results()[0]
    assert agent.results()[0].endswith("\nfixed") and runs() == 1


def test_the_known_fix_runs_on_request(drive, repo):
    (repo / "go.sh").write_text("echo went\n")
    agent = drive()
    agent.answers = [Answer("fix")]
    agent.turn(bash("./go.sh"), bash("bash go.sh"), bash("./go.sh"))
    assert agent.questions[0].advisory.fix == "bash go.sh"
    assert agent.results()[0].endswith("\nwent")


def test_an_unattended_approval_is_refused(drive, repo):
    agent = drive(sandbox__approve="ask")
    agent.turn([bash("ls"), bash("touch made"), bash("ls")])
    assert not (repo / "made").exists()
    assert [event.outcome.ending for event in agent.seen(e.ActionFinished)] == [
        "exited",
        "refused",
        "skipped",
    ]


def test_only_a_person_can_approve(drive, repo):
    agent = drive(sandbox__approve="ask")
    agent.answers = [Answer("once", by_user=False)]
    agent.turn(bash("touch made"))
    assert not (repo / "made").exists()


def test_repeating_a_held_action_does_not_approve_it(drive, runs):
    agent = drive(sandbox__approve="ask")
    agent.answers = [Answer("once")]
    agent.turn(FAILS, FAILS, FAILS)
    assert [(bool(q.advisory), bool(q.approval)) for q in agent.questions] == [
        (False, True),
        (True, True),
        (False, True),
    ]
    assert runs() == 1


def test_a_refused_edit_shows_its_diff_and_is_remembered_with_the_reason(drive, repo):
    (repo / "a.py").write_text("def f():\n    return 1\n")
    edit = call("edit_file", path="a.py", old="return 1", new="return None")
    agent = drive(sandbox__approve="ask")
    agent.answers = [Answer("no", "callers need a number")]
    agent.turn(edit)
    assert "+    return None" in agent.questions[0].diff
    assert "callers need a number" in agent.results()[0]
    assert agent.sent().count("callers need a number") == 1
    later = drive()
    later.turn(edit)
    assert "callers need a number" in later.questions[0].advisory.text
    assert "return 1" in (repo / "a.py").read_text()


def test_an_edit_that_cannot_apply_asks_nothing_unless_its_file_is_private(drive, repo, home):
    (repo / "a.py").write_text("limit = 30  # seconds\n")
    (home / ".ssh").mkdir()
    (home / ".ssh/id").write_text("made-up key 1\n")
    agent = drive(sandbox__approve="ask")
    agent.turn(call("edit_file", path="a.py", old="limit = 30 # seconds", new="x"))
    assert agent.questions == [] and "limit = 30  # seconds" in agent.results()[0]
    agent.turn(call("edit_file", path="~/.ssh/id", old="made-up key 2", new="x"))
    assert len(agent.questions) == 1 and "key 1" not in agent.sent()


def test_always_applies_to_later_sessions(drive, repo):
    agent = drive(sandbox__approve="ask")
    agent.answers = [Answer("always")]
    agent.turn(bash("touch one"), bash("touch two"))
    later = drive(sandbox__approve="ask")
    later.turn(bash("touch three"))
    assert (len(agent.questions), later.questions) == (1, [])
    assert (repo / "three").exists()


def test_always_applies_to_the_session_where_it_cannot_be_saved(drive, home):
    agent = drive(sandbox__approve="ask")
    (home / "remind/config.toml").mkdir(parents=True)
    agent.answers = [Answer("always")]
    agent.turn(bash("touch one"), bash("touch two"))
    assert len(agent.questions) == 1
    assert "for this session only" in agent.seen(e.Warned)[0].text


def test_refusing_to_leave_the_sandbox_does_not_mark_the_command_as_a_mistake(drive):
    agent = drive(sandbox__confine=True)
    agent.answers = [Answer("no", "stay inside")]
    agent.turn(bash("echo hi", outside=True), bash("echo hi"))
    assert agent.results() == ["hi"] and agent.sent().count("stay inside") == 1


def test_a_held_call_says_once_that_it_did_not_run(drive, runs):
    agent = drive()
    agent.turn(FAILS, FAILS)
    assert agent.results()[0].count("Not run") == 1


def test_a_held_call_cancels_only_the_later_calls_that_may_change_something(drive, repo):
    (repo / "log").write_text("last line\n")
    drive().turn(bash("ls --brief"))
    agent = drive()
    agent.answers = [Answer("accept")]
    held = [bash(f"ls --brief {name}") for name in "abcd"]
    ended = agent.turn([*held, bash("touch later"), bash("tail log")])
    *advisories, skipped, read = agent.results()
    assert all(text.startswith("<remind-advisory>") for text in advisories)
    assert ("Not run" in skipped, read) == (True, "last line")
    assert (ended.ending, len(agent.questions), (repo / "later").exists()) == ("done", 1, False)


def test_the_user_can_stop_being_asked_about_a_note(drive, runs):
    agent = drive()
    agent.answers = [Answer("always_accept")]
    agent.turn(FAILS, FAILS)
    later = drive()
    later.turn(FAILS)
    assert "schema is broken" in later.results()[0]
    assert (runs(), len(agent.questions), later.questions) == (1, 1, [])


def test_a_session_shares_a_missing_program_with_the_users_other_repositories(drive, tmp_path):
    drive().turn(bash("frobnicate a"))
    (tmp_path / "other" / ".git").mkdir(parents=True)
    with Memory(tmp_path / "other") as other:
        assert "frobnicate: command not found" in other.start("")
