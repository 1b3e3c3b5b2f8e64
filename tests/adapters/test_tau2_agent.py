"""Through the real harness of τ²-Bench, with scripted models for the agent and the user."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from remind.models import Usage
from remind.testing import ScriptedServer, Turn, call

INSTALLED = (spec := find_spec("tau2")) and Path(spec.origin).with_name("orchestrator").is_dir()
pytestmark = [
    pytest.mark.heavy,
    pytest.mark.timeout(600),
    pytest.mark.skipif(not INSTALLED, reason="needs a checkout of sierra-research/tau2-bench"),
]
MEETING = {"user_id": "user_1", "title": "Important Meeting"}
NOBODY = call("create_task", user_id="nobody", title="Important Meeting")


@pytest.fixture
def tau2(repo, server):
    """Run one task, with a user who says these things, and return the simulation."""

    def run(domain, task, *said, model="openai/gpt-4.1", **arguments):
        settings = {name.replace("__", "."): value for name, value in arguments.items()}
        with ScriptedServer() as user:
            user.script(*said)
            user.respond = "###STOP###"
            flags = {
                "--domain": domain,
                "--task-ids": task,
                "--agent": "remind",
                "--agent-llm": model,
                "--agent-llm-args": json.dumps({"memory.schedule": "blocking"} | settings),
                "--user-llm": "openai/gpt-4.1",
                "--user-llm-args": json.dumps({"api_base": f"{user.url}/v1"}),
                "--max-retries": "0",
                "--save-to": repo / "run",
            }
            command = [sys.executable, "-m", "remind.adapters.tau2", "run"]
            subprocess.run([*command, *sum(flags.items(), ())], check=True)
        assert not server.rejections
        (simulation,) = json.loads((repo / "run/results.json").read_text())["simulations"]
        return simulation

    return run


def last_read(server, request):
    return json.dumps(server.requests[request]["messages"][-1])


def calls(simulation):
    return [
        it["arguments"] for said in simulation["messages"] for it in said.get("tool_calls") or ()
    ]


def figures(simulation):
    replies = [said for said in simulation["messages"] if said["role"] == "assistant"]
    return replies[-1]["raw_data"]["remind"]


def remind(text):
    return call("update_notes", reminder=text)


def test_a_failed_call_is_held_when_it_comes_again(tau2, server):
    steps = [NOBODY, NOBODY, call("create_task", **MEETING), "Created."]
    server.script(*(Turn(step, usage=Usage(1_000, 100)) for step in steps))
    simulation = tau2("mock", "create_task_1", "Create it.", memory__agent=False)

    assert simulation["reward_info"]["reward"] == 1
    assert "<remind-advisory>" in last_read(server, 2)
    assert "User nobody not found" in last_read(server, 2)
    assert calls(simulation) == [NOBODY["input"], MEETING]
    assert "<remind-" not in json.dumps(simulation["messages"])
    assert (figures(simulation)["advisories"], server.review_requests) == (1, [])
    assert figures(simulation)["agent"]["input"] == 4_000
    assert simulation["agent_cost"] == pytest.approx(figures(simulation)["agent"]["cost"])


def test_a_held_call_runs_if_the_model_insists(tau2, server):
    server.script(NOBODY, NOBODY, NOBODY, "There is no such user.")
    simulation = tau2("mock", "create_task_1", "Create it.", memory__agent=False)
    assert (calls(simulation), simulation["reward_info"]["reward"]) == ([NOBODY["input"]] * 2, 0)


def test_the_gate_can_be_switched_off(tau2, server):
    server.script(NOBODY, NOBODY, "There is no such user.")
    simulation = tau2("mock", "create_task_1", "Create it.", memory__gate=False)
    assert calls(simulation) == [NOBODY["input"]] * 2


def test_a_reminder_holds_a_message_to_the_user(tau2, server):
    server.script("It is done.", call("create_task", **MEETING), "Created.")
    server.script_reviews(remind("No task has been created yet."))
    simulation = tau2("mock", "create_task_1", "Create it.")

    assert "No task has been created yet." in last_read(server, 1)
    assert "It is done." not in json.dumps(simulation["messages"])
    assert simulation["reward_info"]["reward"] == 1


def test_an_airline_task_with_an_advisory_and_a_reminder(tau2, server):
    mistyped = call("cancel_reservation", reservation_id="Z7G0ZK")
    server.script(mistyped, mistyped, call("cancel_reservation", reservation_id="Z7GOZK"), "Done.")
    server.script_reviews(Turn(), remind("The customer spelt it with the letter O."))
    simulation = tau2(
        "airline",
        "19",
        "Please cancel Z7GOZK.",
        model="anthropic/claude-sonnet-4-5",
        memory__model="claude-haiku-4-5",
    )

    assert simulation["reward_info"]["reward"] == 1
    spent = figures(simulation)
    assert (spent["reminders"], spent["memory_faults"]) == (1, [])
    assert "the letter O" in last_read(server, 1)
    assert "<remind-advisory>" in last_read(server, 2)
    assert "Airline Agent Policy" in json.dumps(server.review_requests[0]["system"])
    assert simulation["agent_cost"] == pytest.approx(
        spent["agent"]["cost"] + spent["memory"]["cost"]
    )
