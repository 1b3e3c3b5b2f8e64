import pytest

from remind.agent import events as e
from remind.agent.plan import plan_steps
from remind.agent.questions import Answer
from remind.cli import main
from remind.testing import bash, call
from remind.tui.notes.note_list import sort_notes

PLAN = "I will:\n\n1. **Write** the file\n   - with care\n2. Run the tests"
WRITE = call("write_file", path="new.txt", content="new\n")


def todos(agent):
    return [todo.text for todo in agent.session.memory.todos()]


def test_only_reads_run_until_a_plan_is_accepted(drive, repo):
    agent = drive(agent__plan=True)
    delegated = [call("subagent", prompt="Write it"), WRITE, "Refused."]
    ended = agent.turn(WRITE, bash("touch new.txt"), *delegated, bash("echo read"), PLAN)
    assert "Plan mode is on" in agent.sent(0)
    assert all("plan mode allows only reads" in agent.results(n)[0] for n in (1, 2, 4))
    assert agent.results() == ["read"]
    assert (ended.ending, agent.session.mode, todos(agent)) == ("done", "plan", [])
    assert not (repo / "new.txt").exists()


def test_an_accepted_plan_becomes_todos_and_is_carried_out(drive, repo):
    agent = drive(agent__plan=True, sandbox__approve="ask")
    agent.answers = [Answer("option", key="a")]
    agent.turn(PLAN, WRITE, "Done.")
    assert todos(agent) == ["Write the file", "Run the tests"]
    assert "Plan mode is off" in agent.sent(1)
    assert (agent.session.mode, (repo / "new.txt").exists()) == ("auto", True)


def test_the_steps_replace_the_memory_agents_todos_that_the_plan_covers(drive):
    agent = drive(agent__plan=True)
    earlier = {
        "Write a file and test it": "memory",
        "Run the tests": "memory",
        "Upgrade the database later": "memory",
        "Test the file": "user",
    }
    for text, author in earlier.items():
        agent.session.memory.notes.add(text, kind="todo", author=author, session=agent.session.id)
    agent.choose("y")
    agent.turn(PLAN, "Done.")
    assert todos(agent) == [*list(earlier)[2:], "Write the file", "Run the tests"]
    pane = sort_notes(agent.session.memory.notes.list(agent.session.id)).values()
    assert [note.status for note in pane if note.kind == "todo"][4:] == ["superseded"] * 2


def test_an_edited_plan_replaces_the_models(drive):
    agent = drive(agent__plan=True)
    agent.answers = [Answer("option", "Be brief.\n1. Only write the docs", key="e")]
    agent.turn(PLAN, "Done.")
    assert todos(agent) == ["Only write the docs"]
    assert "Be brief." in agent.sent(1)


def test_an_answer_without_steps_is_no_plan(drive):
    agent = drive(agent__plan=True)
    agent.turn("It is in main.py.")
    assert not agent.questions


def test_plan_mode_is_in_the_cycle_and_survives_a_resume(drive):
    agent = drive(sandbox__approve="auto")
    agent.turn("Hello.")
    for _ in range(6):
        agent.session.cycle_mode()
    modes = [event.mode for event in agent.seen(e.ModeChanged)]
    assert modes == ["ask", "plan", "all", "auto", "ask", "plan"]
    agent.session.close()
    assert drive(resume=agent.session.id).session.mode == "plan"


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("1) One,\n   wrapped\n2) `Two`\n   1. nested", ["One, wrapped", "`Two`"]),
        ("# A\n1. One\n# B\n2. Two", ["One", "Two"]),
        ("## 1. One\n- detail\n\n**2. Two**\n\nText", ["One", "Two"]),
        ("### Step 1: One\n### Step 2 — Two", ["One", "Two"]),
        ("- [x] Read\n- [ ] One", ["One"]),
        ("## 1. Findings\n## 2. Plan\n1. One", ["One"]),
        ("```\n1. code\n```\n- a remark", []),
    ],
)
def test_the_steps_are_numbered_or_labelled(text, steps):
    assert plan_steps(text) == steps


def test_a_run_prints_the_plan_and_a_later_run_carries_it_out(repo, server, capsys):
    flags = ["--approve", "all", "--no-memory-agent"]
    server.script(WRITE, PLAN, WRITE, "Done.")
    assert main(["run", "--plan", "Add a file", *flags]) == 0
    assert (capsys.readouterr().out, (repo / "new.txt").exists()) == (f"{PLAN}\n", False)
    assert main(["run", "--continue", "Go ahead", *flags]) == 0
    assert (repo / "new.txt").exists()
