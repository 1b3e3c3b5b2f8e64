import pytest

from remind.agent import events as e
from remind.core.errors import RemindError
from remind.models import Usage
from remind.testing import ErrorReply, Turn, bash, call, thinking

RULE = "Never edit gen/; change schema.txt and regenerate."
OVERFLOW = ErrorReply(400, "prompt is too long: 1000001 tokens > 1000000 maximum")


def test_a_rule_survives_summaries_that_omit_it_and_is_raised_at_the_edit(drive, repo, server):
    rule = {"kind": "requirement", "text": RULE, "quote": RULE, "on_path": "gen/*"}
    server.script_reviews(call("update_notes", add=[rule]))
    agent = drive(memory__agent=True, memory__schedule="blocking")
    agent.turn(say=RULE)
    for _ in range(2):
        agent.turn(say="Carry on.")
        server.script("Some work was done.")
        agent.session.compact()
    agent.turn(call("write_file", path="gen/api.py", content="x = 1\n"), say="Add a field.")
    assert RULE in agent.sent(-2)
    assert RULE in agent.results()[0] and not (repo / "gen").exists()


def test_the_last_request_survives_whole_and_a_dropped_plan_does_not(drive, server):
    plan = {"kind": "todo", "text": "Port the store to SQLite", "scope": "task"}
    server.script_reviews(call("update_notes", add=[plan]))
    agent = drive(memory__agent=True, memory__schedule="blocking")
    agent.turn(say="Port to SQLite.")
    session = agent.session
    [todo] = [note for note in session.memory.notes.list(session.id) if note.kind == "todo"]
    server.script_reviews(call("update_notes", revise=[{"id": todo.id, "status": "superseded"}]))
    agent.turn(say="Drop that.  Propose a CSV fix and wait.")
    server.script("A summary.")
    session.compact()
    agent.turn()
    assert "Drop that.  Propose a CSV fix and wait." in agent.sent()
    assert "SQLite" not in agent.sent()


def test_a_nearly_full_context_is_compacted_between_steps(drive, repo, server):
    (repo / "AGENTS.md").write_text("Use tabs.")
    agent = drive(agent__context_tokens=10_000)
    big = Turn(thinking("x"), bash("echo mark$((1+1))"), usage=Usage(input=9_000))
    assert agent.turn(big, "The summary.", "Done.", say="The task.").ending == "done"
    assert "mark2" in agent.sent(1) and "mark2" not in agent.sent()
    assert all(text in agent.sent() for text in ("Use tabs.", "The summary.", "The task."))
    assert len(server.requests[-1]["messages"]) == 1


@pytest.mark.parametrize(
    "full", [OVERFLOW, Turn("Half a", stop_reason="model_context_window_exceeded")]
)
def test_an_overflow_triggers_compaction(drive, full):
    agent = drive()
    assert agent.turn(bash("seq 500"), full, OVERFLOW, "The summary.", "Done.").ending == "done"
    assert len(agent.sent(3)) < len(agent.sent(2))
    assert [event.summary for event in agent.seen(e.Compacted)] == ["The summary."]


def test_a_request_that_can_never_fit_says_so(drive):
    ended = drive().turn(OVERFLOW, "The summary.", OVERFLOW)
    assert ended.ending == "failed" and "does not fit" in ended.message


def test_a_failed_compaction_loses_nothing(drive, server):
    agent = drive()
    with pytest.raises(RemindError, match="nothing to compact"):
        agent.session.compact()
    agent.turn("An answer.")
    server.script(Turn(), Turn(), Turn())
    with pytest.raises(RemindError, match="no summary"):
        agent.session.compact()
    agent.turn()
    assert "An answer." in agent.sent()
