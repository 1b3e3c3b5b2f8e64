import json

import pytest

from remind.agent import events as e
from remind.agent import session_log
from remind.agent.export import as_atif
from remind.agent.questions import unattended
from remind.agent.wiring import open_session
from remind.config.load import load
from remind.core.actions import Action, Image, Outcome
from remind.models import Reply, Usage
from remind.testing import Turn, bash, call, thinking

SECRET = "sk-ant-api03-" + "x7Kq" * 12


@pytest.fixture
def played(repo, server):
    """A session with an advisory, a reminder and a secret, as a trajectory."""
    usage = Usage(100, 10, cache_read=40, cache_write=5)
    first = Turn(thinking("Hm."), "Trying.", bash("frobnicate"), usage=usage)
    server.script(first, *(Turn(it, usage=usage) for it in (bash("frobnicate"), "Done.")))
    server.respond_review = Turn(usage=Usage(20, 2))
    server.script_reviews(Turn(call("update_notes", reminder="Mind the gap."), usage=Usage(20, 2)))
    flags = {"sandbox.approve": "all", "sandbox.confine": False}
    flags |= {"memory.schedule": "blocking", "memory.model": "claude-haiku-4-5"}
    with open_session(repo, load(repo, flags), emit=lambda _: None, ask=unattended) as session:
        session.turn(f"Use {SECRET}.")
    return export(
        *(
            event
            for _, event in session_log.read(
                session_log.find(session_log.log_dir(repo), session.id)
            )
        )
    )


def export(*events):
    return json.loads(as_atif([(1e9, event) for event in events]))


def said_by(trajectory, source):
    return [step for step in trajectory["steps"] if step["source"] == source]


def test_a_trajectory_tells_what_the_model_read_and_did(played, server):
    first, held, last = said_by(played, "agent")
    assert [step["step_id"] for step in played["steps"]] == [*range(1, len(played["steps"]) + 1)]
    assert (first["message"], first["reasoning_content"]) == ("Trying.", "Hm.")
    assert first["tool_calls"][0]["arguments"] == {"command": "frobnicate"}
    for step, request in zip((first, held), server.requests[1:], strict=True):
        (result,), read = step["observation"]["results"], request["messages"][-1]["content"][0]
        assert (result["source_call_id"], result["content"]) == (
            read["tool_use_id"],
            read["content"],
        )
    assert held["observation"]["results"][0]["extra"] == {"exit_code": None, "ending": "held"}
    assert "observation" not in last
    assert "Mind the gap." in said_by(played, "system")[-1]["message"]
    assert SECRET not in json.dumps(played)


def test_the_memory_agent_is_a_linked_subagent_whose_cost_is_in_the_total(played):
    (memory,) = played["subagent_trajectories"]
    (link,) = played["steps"][0]["observation"]["results"][0]["subagent_trajectory_ref"]
    assert link["trajectory_id"] == memory["trajectory_id"] != played["trajectory_id"]
    reviews = said_by(memory, "agent")
    assert (reviews[0]["message"], reviews[0]["extra"]["fate"]) == ("Mind the gap.", "delivered")
    assert {step["model_name"] for step in reviews} == {"claude-haiku-4-5"}

    totals = played["final_metrics"]
    costs = [step["metrics"]["cost_usd"] for step in said_by(played, "agent") + reviews]
    assert (totals["total_prompt_tokens"], totals["total_cached_tokens"]) == (3 * 145, 3 * 40)
    assert all(costs) and totals["total_cost_usd"] == pytest.approx(sum(costs))
    assert memory["final_metrics"]["total_prompt_tokens"] == 20 * len(reviews)


def test_summaries_and_discarded_replies_are_paid_for_in_steps():
    trajectory = export(
        e.MessageSent("Go."),
        e.ReplyDiscarded("max_tokens", Usage(1, 2, cost=None)),
        e.Compacted("So far.", "Go.", "", Usage(10, 20)),
    )
    assert [step["metrics"]["prompt_tokens"] for step in said_by(trajectory, "agent")] == [1, 10]
    assert trajectory["final_metrics"]["total_prompt_tokens"] == 11
    assert trajectory["final_metrics"]["total_cost_usd"] is None


def test_a_session_cut_short_keeps_the_results_that_it_has():
    calls = tuple({**call("read_file", path="a.png"), "id": id} for id in "ab")
    seen = Outcome("An image.", 0, image=Image("image/png", "AAAA"))
    trajectory = export(
        e.UserRan(Action.bash("ls"), Outcome("a.png", 0)),
        e.ModelReplied(1, Reply(calls, "tool_use")),
        e.ActionFinished("a", Action("read_file"), seen),
    )
    ran, step = trajectory["steps"]
    assert (ran["source"], "$ ls\na.png" in ran["message"]) == ("user", True)
    assert [result["content"] for result in step["observation"]["results"]] == ["An image."]
    assert (len(step["tool_calls"]), trajectory["extra"]["ending"]) == (2, "")


def test_an_empty_log_still_has_the_one_step_that_the_format_needs():
    assert len(export()["steps"]) == 1


def test_the_sessions_command_exports_it(repo, remind):
    session = session_log.Log(session_log.log_dir(repo) / "abc.jsonl")
    session.append(e.SessionStarted("abc", str(repo), "model", "Prompt.", ()), 1e9)
    session.append(e.MessageSent("Go."), 1e9)
    session.close()
    trajectory = json.loads(remind("sessions", "export", "--format", "atif").stdout)
    assert (trajectory["session_id"], trajectory["agent"]["model_name"]) == ("abc", "model")
