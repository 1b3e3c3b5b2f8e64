import json
from threading import Event

import pytest

from remind.agent import events as e
from remind.agent import session_log
from remind.agent.questions import Answer
from remind.models import Usage
from remind.testing import ErrorReply, Turn, bash, call

WRITE = call("write_file", path="new.txt", content="new\n")


def subagent(prompt="Look around", **input):
    return call("subagent", prompt=prompt, **input)


def tool_names(request):
    return {tool["name"] for tool in request["tools"]}


def test_only_the_prompt_goes_in_and_only_the_report_comes_out(drive, server):
    agent = drive()
    agent.turn(subagent(), bash("echo $((6*7))x"), "All is well.", "Done.", say="My own words")
    assert "My own words" not in agent.sent(1)
    assert not {"subagent", "ask_user", "todo"} & tool_names(server.requests[1])
    assert agent.results() == ["All is well."]
    assert "42x" in agent.sent(2)
    assert "42x" not in agent.sent()
    assert agent.session.stats.steps == 2


def test_the_prompt_is_not_taken_for_the_users_words(drive, repo):
    (repo / "secret.txt").write_text("swordfish")
    agent = drive()
    agent.turn(subagent("Always use tabs. See @secret.txt"), "Fine.", "Done.", say="Go")
    rows = agent.session.memory.notes.db.rows("SELECT text FROM entries WHERE kind = 'user'")
    assert [row["text"] for row in rows] == ["Go"]
    assert "swordfish" not in agent.sent(1)


def test_it_gets_the_rules_and_is_held_by_their_triggers(drive, repo):
    agent = drive()
    agent.session.memory.remember("Write in French")
    agent.session.memory.notes.add("Never add it", kind="requirement", on_path="new.txt")
    agent.turn(subagent(), WRITE, "I may not.", "Done.")
    assert "Write in French" in agent.sent(1)
    assert "Never add it" in agent.results(2)[0]
    assert agent.questions[0].subagent == "Look around"
    assert not (repo / "new.txt").exists()
    assert agent.session.stats.advisories == 1


def test_failures_are_shared_and_each_agent_gets_its_own_advisory(drive):
    agent, broken = drive(), bash("no-such-program")
    agent.turn(subagent(), broken, "Failed.", broken, subagent(), broken, "Held.", "Done.")
    assert "remind-advisory" in agent.results(4)[0]
    assert "remind-advisory" in agent.results(6)[0]


def test_its_actions_need_approval_and_are_undone_as_one_step(drive, repo):
    agent = drive(sandbox__approve="ask")
    agent.answers = [Answer("once"), Answer("once"), Answer("no")]
    agent.turn(subagent(), WRITE, bash("touch b"), bash("touch c"), "Made two.", "Done.")
    assert [(repo / name).exists() for name in ("new.txt", "b", "c")] == [True, True, False]
    agent.undo()
    assert [(undone.step, undone.paths) for undone in agent.seen(e.Undone)] == [
        (1, ("b", "new.txt"))
    ]


def test_a_read_only_one_changes_neither_files_nor_the_shell(drive, repo, server):
    (repo / "sub").mkdir()
    agent = drive()
    script = [bash("touch new.txt"), WRITE, bash("cd sub && pwd"), "Read."]
    agent.turn(subagent(read_only=True), *script, "Done.")
    assert "may only read" in agent.results(2)[0]
    assert agent.results(4) == [str(repo / "sub")]
    assert not (repo / "new.txt").exists()
    assert agent.session.shell.cwd == repo


def test_the_report_says_when_the_shell_has_moved(drive, repo):
    (repo / "sub").mkdir()
    agent = drive()
    agent.turn(subagent(), bash("cd sub"), "Moved.", "Done.")
    assert f"The shell is now in {repo / 'sub'}" in agent.results()[0]


def test_read_only_ones_run_side_by_side(drive):
    agent = drive()
    both_asked = Event()
    prompts = []

    def report(body):
        prompts.append(body["messages"][-1]["content"][-1]["text"])
        if len(prompts) == 2:
            both_asked.set()
        return Turn(f"Report on {prompts[-1]}", delay=both_asked)

    calls = [subagent(name, read_only=True) for name in ("left", "right")]
    agent.turn(calls, report, report, "Done.")
    assert agent.results() == ["Report on left", "Report on right"]


def test_reports_arrive_in_the_order_of_the_calls(drive):
    agent, fast_finished = drive(), Event()

    def report(body):
        name = body["messages"][-1]["content"][-1]["text"]
        return Turn(name, delay=fast_finished) if name == "slow" else name

    agent.on_event = lambda event: isinstance(event, e.ActionFinished) and fast_finished.set()
    calls = [subagent(name, read_only=True) for name in ("slow", "fast")]
    agent.turn(calls, report, report, "Done.")
    assert [it.outcome.output for it in agent.seen(e.ActionFinished)] == ["fast", "slow"]
    assert agent.results() == ["slow", "fast"]


def test_the_memory_agent_can_tell_its_actions_from_the_main_agents(drive):
    agent = drive()
    agent.turn(subagent(), bash("echo inner"), "Fine.", bash("echo outer"), "Done.")
    rows = agent.session.memory.notes.db.rows("SELECT text FROM entries WHERE text LIKE '%echo%'")
    assert [row["text"] for row in rows] == ["(by a sub-agent) $ echo inner", "$ echo outer"]


def test_its_cost_counts_towards_the_limit(drive, server):
    agent = drive(agent__max_cost=0.5)
    ended = agent.turn(subagent(), Turn(bash("true"), usage=Usage(input=1, output=500_000)))
    assert (ended.ending, len(server.requests)) == ("limit", 2)
    assert agent.session.stats.context < 100_000


def test_a_failure_reports_what_was_done(drive):
    agent = drive()
    agent.turn(subagent(), WRITE, ErrorReply(403, "No good"), "Done.")
    assert "No good" in agent.results()[0]
    assert "- write new.txt (exit 0)" in agent.results()[0]


@pytest.fixture
def midway(drive):
    """A session whose sub-agent has written a file, and is running a command."""
    agent = drive()
    agent.running = agent.begin_turn(subagent(), WRITE, bash("sleep 60"))
    agent.wait_for(e.SubagentEvent, lambda it: "sleep" in str(getattr(it.event, "action", "")))
    return agent


def test_an_interrupt_ends_it_and_the_turn(midway):
    midway.session.interrupt()
    assert midway.running.result().ending == "interrupted"
    midway.turn("Done.")
    assert "- write new.txt (exit 0)" in midway.results()[0]


def test_after_a_crash_the_model_learns_what_it_did_and_undo_works(midway, drive, repo):
    log = session_log.find(session_log.log_dir(repo), midway.session.id)
    at_the_crash = log.read_bytes()
    midway.session.close()
    log.write_bytes(at_the_crash)
    agent = drive(resume=midway.session.id)
    agent.turn("Done.")
    assert "- write new.txt (exit 0)\n- $ sleep 60 (may have run in part)" in agent.results()[0]
    agent.undo()
    assert not (repo / "new.txt").exists()


def test_a_kind_sets_the_prompt_the_tools_and_the_model(drive, repo, server):
    (repo / ".claude/agents").mkdir(parents=True)
    (repo / ".claude/agents/critic.md").write_text(
        "---\ndescription: Finds faults\ntools: Read\nmodel: haiku\n---\nBe harsh."
    )
    agent = drive()
    agent.turn(subagent(kind="poet"), subagent(kind="critic"), "Bad.", "Done.")
    assert "critic: Finds faults" in agent.sent(0)
    assert "Choose one of: critic" in agent.results(1)[0]
    request = server.requests[2]
    assert (request["model"], tool_names(request)) == ("claude-haiku-5-5", {"read_file"})
    assert "Be harsh." in json.dumps(request["messages"])
