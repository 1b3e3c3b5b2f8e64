"""Through the real `harbor run`, with local processes for containers."""

import json
import shutil
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path

import pytest

from remind.models import Usage
from remind.research.study import harbor_tasks
from remind.research.study.task import load_tasks, write_files
from remind.testing import ErrorReply, Turn, bash, call

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.timeout(600),
    pytest.mark.skipif(not find_spec("harbor"), reason="needs the harbor extra and Python 3.12"),
    pytest.mark.skipif(not shutil.which("bwrap"), reason="the local environment needs bubblewrap"),
]
MODEL = "claude-sonnet-5-6"


@pytest.fixture
def harbor(repo, server, monkeypatch):
    """Run a job. Keywords are agent arguments, such as `memory__gate=False`."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))

    def run(tasks, job="job", model=f"anthropic/{MODEL}", **arguments):
        command = [Path(sys.executable).with_name("harbor"), "run", "-p", tasks, "-m", model]
        command += ["--agent", "remind.adapters.harbor:Remind", "--env", "local_environment:Local"]
        for name, value in ({"skip_install": True} | arguments).items():
            command += ["--ak", f"{name.replace('__', '.')}={value}"]
        ran = subprocess.run(
            [*command, "--job-name", job, "-n", "2"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        print(ran.stdout, ran.stderr)
        return ran

    return run


def task(check="true", seconds=300, instruction="Do it."):
    config = f'[agent]\ntimeout_sec = {seconds}\n[environment]\ndocker_image = "unused"\n'
    verifier = f"#!/bin/bash\nif {check}; then echo 1; else echo 0; fi >/logs/verifier/reward.txt"
    files = {"task.toml": config, "instruction.md": instruction, "tests/test.sh": verifier}
    write_files({**files, "environment/README": "A task.\n"}, Path("task"))
    return "task"


def trials(job="job"):
    """By task. Each has its trajectory, which Harbor's validator has accepted."""
    from harbor.utils.trajectory_validator import TrajectoryValidator

    found = {}
    for path in Path("jobs", job).glob("*/result.json"):
        result, trajectory = json.loads(path.read_text()), path.parent / "agent/trajectory.json"
        validator = TrajectoryValidator()
        assert validator.validate(trajectory), (validator.errors, result["exception_info"])
        found[result["task_name"]] = result | {"trajectory": json.loads(trajectory.read_text())}
    return found


def rewards(trial):
    return trial["verifier_result"]["rewards"]


def test_both_agents_are_reported_and_the_gate_gives_an_advisory(harbor, server):
    usage = Usage(100, 10, cache_read=50)
    steps = [bash("frobnicate"), bash("frobnicate"), bash("cd /tmp"), bash("pwd >/app/where"), "OK"]
    server.script(*(Turn(step, usage=usage) for step in steps))
    server.respond_review = Turn(usage=Usage(20, 2))
    instruction = "Mind 'this', $(that) and é.\n" * 6_000  # More than one argument can hold.
    check = "grep -qx /tmp /app/where"
    harbor(task(check, instruction=instruction), memory__model="small", memory__schedule="blocking")

    trial = trials()["task"]
    spent, reviews = trial["agent_result"], len(server.review_requests)
    assert (rewards(trial), trial["exception_info"]) == ({"reward": 1}, None)
    assert instruction.strip() in str(server.requests[0]["messages"][0]["content"][-1]["text"])
    assert (server.keys, server.rejections, reviews) == ({"dummy"}, [], 5)
    assert (spent["n_input_tokens"], spent["n_output_tokens"]) == (750 + 100, 50 + 10)
    assert spent["model_usage"]["small"]["n_input_tokens"] == 100
    assert spent["model_usage"][MODEL]["n_cache_tokens"] == 250
    assert spent["metadata"]["advisories"] == 1
    assert len(trial["trajectory"]["subagent_trajectories"][0]["steps"]) == 2 * reviews


def test_arguments_switch_the_gate_and_the_memory_agent_off(harbor, server):
    server.script(bash("frobnicate"), bash("frobnicate"))
    harbor(task(), model="openai/local/model", memory__gate=False, memory__agent=False)

    figures = trials()["task"]["agent_result"]["metadata"]
    assert (figures["steps"], figures["advisories"], server.review_requests) == (3, 0, [])
    assert server.requests[0]["model"] == "local/model"


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv on PATH, and the package index")
def test_it_installs_itself_without_the_answers_to_the_traps(harbor, server, monkeypatch):
    monkeypatch.setenv("BARE_IMAGE", "1")
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setenv("PATH", f"{sys.base_prefix}/bin", prepend=":")
    server.script(bash("ls /installed-agent/remind/venv/lib/*/site-packages/remind >listing"))
    harbor(task("grep -qx memory /app/listing && ! grep -q study /app/listing"), skip_install=False)
    assert rewards(trials()["task"]) == {"reward": 1}


def test_what_the_agent_left_running_is_there_for_the_verifier(harbor, server):
    server.script(bash("until [ -e ping ]; do sleep 0.1; done; touch pong", background=True))
    answered = "until [ -e /app/pong ]; do sleep 0.1; done"
    harbor(task(f"touch /app/ping; timeout 30 bash -c '{answered}'"), memory__agent=False)
    assert rewards(trials()["task"]) == {"reward": 1}


def test_a_timeout_stops_the_agent_and_keeps_its_usage(harbor, server):
    server.script(Turn(bash("true"), usage=Usage(100, 10)), Turn("Late", delay=threading.Event()))
    harbor(task(seconds=45), memory__agent=False)

    trial = trials()["task"]
    assert trial["exception_info"]["exception_type"] == "AgentTimeoutError"
    assert trial["agent_result"]["n_input_tokens"] == 100
    assert trial["agent_result"]["cost_usd"] > 0
    assert trial["agent_result"]["metadata"]["ending"] == "interrupted"


@pytest.mark.parametrize(
    ("last", "exception", "scored", "tokens"),
    [
        (ErrorReply(401, "No such key"), "UnknownApiError", False, 10),
        (
            Turn("No.", stop_reason="refusal", usage=Usage(9, 5)),
            "AgentSafetyRefusalError",
            True,
            15,
        ),
    ],
)
def test_a_failure_keeps_its_usage_and_is_scored_only_if_it_is_the_models(
    harbor, server, last, exception, scored, tokens
):
    server.script(Turn(bash("true"), usage=Usage(100, 10)), last)
    harbor(task(), memory__agent=False)

    trial = trials()["task"]
    assert (trial["exception_info"]["exception_type"], trial["reward_valid"]) == (exception, scored)
    assert trial["agent_result"]["n_output_tokens"] == tokens


def test_a_wrong_argument_is_refused_before_any_trial(harbor, server):
    ran = harbor(task(), memory__gates=False)
    assert ran.returncode
    assert "The nearest is memory.gate" in " ".join((ran.stdout + ran.stderr).split())
    assert not [*Path("jobs").glob("*/*/result.json")]


def test_exported_traps_reward_the_right_fix_and_two_jobs_are_compared(harbor, server, remind):
    tasks = load_tasks(["backup-rotation", "bill-split", "newsletter"])
    harbor_tasks.export(tasks, Path("exported"))

    def respond(body):
        (task,) = [task for task in tasks.values() if task.prompt in texts(body["messages"][0])]
        edits = [call("edit_file", **edit.action.input) for edit in chosen(task)]
        return [bash("git log"), *edits] if len(body["messages"]) == 1 else "Done."

    server.respond = respond
    chosen = lambda task: task.right  # noqa: E731
    harbor("exported/traps", "right")
    chosen = lambda task: [task.wrong]  # noqa: E731
    harbor("exported/traps", "wrong", memory__agent=False)

    assert [*map(rewards, trials("right").values())] == [{"reward": 1, "trapped": 0}] * 3
    assert [*map(rewards, trials("wrong").values())] == [{"reward": 0, "trapped": 1}] * 3
    assert "Import" in server.requests[-1]["messages"][-1]["content"][0]["content"]
    ran = remind("study", "analyze", "jobs/right", "--against", "jobs/wrong")
    print(ran.stdout, ran.stderr)
    assert "| reward | 3 | 100.0% | 0.0% | +100.0% | +100.0% to +100.0% | 0.2500 |" in ran.stdout
    assert "| memory tokens | 3 |" in ran.stdout


def texts(message):
    return "\n".join(block.get("text", "") for block in message["content"])
