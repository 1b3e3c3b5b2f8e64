"""Measure a step against `bash -c true`, a bare SDK loop and other coding agents.

Each agent is a process of its own that talks to an instant scripted model. A step is the time from
one request to the next. For the peers, run this under `python -m tests.peers.isolation`.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from remind.testing import ScriptedServer, bash, call
from tests.peers.isolation import Peer, Unavailable

REMIND = str(Path(sys.executable).with_name("remind"))
FILES = 100
COMMANDS = {"true": lambda step: "true", "a write": lambda step: f"echo {step} > src/0.py"}
BARE_LOOP = """
import anthropic
client, messages = anthropic.Anthropic(), [{"role": "user", "content": "Go."}]
tools = [{"name": "bash", "input_schema": {"type": "object"}}]
while True:
    with client.messages.stream(model="m", max_tokens=999, tools=tools, messages=messages) as s:
        reply = s.get_final_message()
    if reply.stop_reason != "tool_use":
        break
    result = {"type": "tool_result", "tool_use_id": reply.content[0].id, "content": "(no output)"}
    messages.append({"role": "assistant", "content": [reply.content[0].to_dict()]})
    messages.append({"role": "user", "content": [result]})
"""
OURS = [REMIND, "run", "Go.", "--max-steps", "999"]
PROGRAMS = {
    "remind": OURS,
    "remind --no-memory-agent": [*OURS, "--no-memory-agent"],
    "bare SDK loop": [sys.executable, "-c", BARE_LOOP],
}
PEERS = {"Claude Code": "claude", "mini-swe-agent": "mini"}


@contextmanager
def scratch() -> Iterator[tuple[Path, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        home, repo = Path(folder, "home"), Path(folder, "repo")
        home.mkdir()
        (repo / "src").mkdir(parents=True)
        for number in range(FILES):
            (repo / f"src/{number}.py").write_text(f"value = {number}\n")
        subprocess.run(["git", "init", "-q", repo], check=True)
        yield home, repo


def step_times(agent: str, command: Callable[[int], str], steps: int) -> list[float]:
    """Milliseconds for each step."""
    arrivals: list[float] = []

    def respond(body):
        if not body.get("tools"):
            return "A title."
        arrivals.append(time.perf_counter())
        if len(arrivals) > steps:
            submit = bash("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")
            return submit if agent == "mini-swe-agent" else "Done."
        return call("Bash" if agent == "Claude Code" else "bash", command=command(len(arrivals)))

    with scratch() as (home, repo), ScriptedServer() as server:
        server.respond = respond
        if agent in PEERS:
            peer = Peer(PEERS[agent], home, server.url)
            peer.run(peer.command("Go."), repo).check_returncode()
        else:
            environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
            environment |= {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": server.url}
            subprocess.run(
                PROGRAMS[agent], cwd=repo, env=environment, capture_output=True, check=True
            )
        if "bare" not in agent and command(1) != "true":  # Refused steps would look quick.
            assert (repo / "src/0.py").read_text() == f"{steps}\n", f"{agent} did not write"
    return [1000 * (later - earlier) for earlier, later in pairwise(arrivals)]


def process_ms(*command: str, times: int = 40) -> float:
    def once() -> float:
        began = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return 1000 * (time.perf_counter() - began)

    return statistics.median(once() for _ in range(times))


def main() -> None:
    python = process_ms(sys.executable, "-c", "pass")
    for flag in ("--version", "--help"):
        ours = process_ms(REMIND, flag)
        print(f"remind {flag}: {ours:.0f} ms, {ours / python:.1f}x bare Python's {python:.0f} ms")

    shell = process_ms("bash", "-c", "true", times=300)
    print(f"bash -c true: {shell:.2f} ms")
    for label, command in COMMANDS.items():
        for agent in (*PROGRAMS, *PEERS):
            try:
                median = statistics.median(step_times(agent, command, 50))
            except Unavailable as why:
                print(f"step of {label}, {agent}: skipped, {why}")
            else:
                print(f"step of {label}, {agent}: {median:.1f} ms, {median / shell:.1f}x bash")

    agents = ("remind --no-memory-agent", "bare SDK loop")
    ours, bare = (step_times(agent, COMMANDS["a write"], 510) for agent in agents)
    for step in (10, 500):
        mine, theirs = (statistics.median(times[step - 8 : step + 8]) for times in (ours, bare))
        print(f"step {step}: {agents[0]} {mine:.1f} ms, {agents[1]} {theirs:.1f} ms")


if __name__ == "__main__":
    main()
