import json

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
    assert "Port the store" not in agent.sent()


def test_a_request_is_marked_as_answered_only_once_its_turn_has_ended(drive, server):
    agent = drive()
    agent.turn(say="Commit everything and push.")
    server.script("A summary.")
    agent.session.compact()
    agent.turn()
    assert "You have already answered it" in agent.sent()
    agent.turn(OVERFLOW, "A summary.", say="Now tag it.")
    assert "latest request follows" in agent.sent() and "its turn" not in agent.sent().lower()


def test_a_request_that_was_cut_short_is_not_marked_as_answered(drive, server):
    agent = drive()
    agent.turn(ErrorReply(401, "invalid key"))
    server.script("A summary.")
    agent.session.compact()
    agent.turn()
    assert "Its turn ended early (failed)" in agent.sent()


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
    server.script(*[Turn()] * 4)
    with pytest.raises(RemindError, match="no summary"):
        agent.session.compact()
    agent.turn()
    assert "An answer." in agent.sent()


def long_turns(agent):
    """Run five turns with much output, and return the constraint that each one states."""
    constraints = [f"Constraint {n}: leave module_{n}.py alone." for n in range(5)]
    for constraint in constraints:
        agent.turn([bash(f"seq {n}000 {n}900") for n in (1, 2)], "Words. " * 500, say=constraint)
    return constraints


def test_the_summary_request_extends_the_cached_conversation_and_has_the_focus(drive, server):
    agent = drive()
    agent.turn([thinking("x"), bash("echo one")], "An answer.")
    server.script("A summary.")
    agent.session.compact("the parser's errors")
    before, summary = (without_cache_marks(request) for request in server.requests[-2:])
    assert summary["messages"][:-2] == before["messages"]
    assert summary | {"messages": []} == before | {"messages": []}
    assert "the parser's errors" in agent.blocks()[-1]["text"]


def without_cache_marks(request):
    def drop(fields):
        return {key: value for key, value in fields.items() if key != "cache_control"}

    return json.loads(json.dumps(request), object_hook=drop)


def test_a_tool_call_in_place_of_a_summary_does_not_run_but_is_paid_for(drive, repo, server):
    agent = drive()
    agent.turn(say="The task.")
    spent = agent.session.stats.agent.output
    server.script(
        Turn("I will go on.", bash("touch a"), usage=Usage(output=100)),
        Turn("A summary.", usage=Usage(output=10)),
    )
    agent.session.compact("the focus")
    assert [event.summary for event in agent.seen(e.Compacted)] == ["A summary."]
    assert "the focus" in json.dumps(server.requests[-1]) and not (repo / "a").exists()
    assert agent.session.stats.agent.output == spent + 110


def test_every_shortened_transcript_has_all_of_the_users_words(drive, server):
    agent = drive(agent__context_tokens=20_000)
    agent.turn(say="Start.")
    server.script(*[OVERFLOW] * 3, "A summary.")
    agent.session.compact()
    constraints = [*long_turns(agent), "Start."]
    server.script(*[OVERFLOW] * 3, "Another summary.")
    agent.session.compact()
    sizes = [len(agent.sent(request)) for request in range(-4, 0)]
    assert sizes == sorted(set(sizes), reverse=True)
    assert all(text in agent.sent(request) for text in constraints for request in (-3, -2, -1))


def test_the_users_messages_outlive_compactions_and_a_resume_but_a_paste_is_shortened(
    drive, server
):
    agent = drive(agent__context_tokens=30_000)
    agent.turn(say=f"Read this log: {'noise ' * 5_000} and never push.")
    agent.turn(say="Use tabs.")
    for _ in range(2):
        agent.turn(say="Carry on.")
        server.script("Some work was done.")
        agent.session.compact()
    agent.session.close()
    resumed = drive(resume=agent.session.id)
    resumed.turn()
    assert all(text in resumed.sent() for text in ("Read this log", "never push.", "Use tabs."))
    assert resumed.sent().count("noise") < 2_000
