import json

import pytest

from remind.core.paths import state_dir
from remind.testing import bash, call
from tests.peers.isolation import Peer, Unavailable
from tests.peers.responses import ResponsesServer


@pytest.fixture
def server():
    with ResponsesServer() as server:
        yield server
    assert server.rejections == []


@pytest.fixture
def peer(home, server):
    def peer(name):
        try:
            return Peer(name, home, server.url)
        except Unavailable as why:
            pytest.skip(str(why))

    yield peer
    for socket in home.glob("remind/hook-servers/*/socket"):
        socket.unlink()  # Ends the hook server.


def in_codex(tool, input):
    """Codex's model calls its tools from a line of JavaScript."""
    code = f"text(await tools.{tool}({json.dumps(input)}))"
    return {"type": "tool_use", "name": "exec", "input": code}


SHELL = {
    "claude": lambda command: call("Bash", command=command),
    "codex": lambda command: in_codex("exec_command", {"cmd": command}),
    "copilot": lambda command: call("bash", command=command, description="Run it"),
    "opencode": lambda command: call("bash", command=command, description="Run it"),
    "pi": bash,
    "mini": bash,
}


@pytest.fixture
def work(peer, server, repo, home):
    """Run a session of an agent through a script, and return the requests that it sent."""
    flags = {"codex": ["--dangerously-bypass-hook-trust"], "mini": ["-o", f"{home}/run.json"]}

    def work(name, *script, more=()):
        agent, sent = peer(name), len(server.requests)
        agent.configure(repo)
        server.script(*(SHELL[name](s) if isinstance(s, str) else s for s in script))
        done = agent.run(agent.command("Ship it.", *flags.get(name, []), *more), repo)
        assert done.returncode == 0, done.stdout + done.stderr
        return [json.dumps(body) for body in server.requests[sent:]]

    yield work
    assert not (state_dir(repo) / "hook-faults.log").exists()


@pytest.fixture
def runs(repo, home):
    """`./ship.sh` fails without a recognisable error. Returns how often it has run."""
    (repo / "ship.sh").write_text(f"#!/bin/sh\necho run >> {home}/runs\necho not today\nexit 3\n")
    (repo / "ship.sh").chmod(0o755)
    return lambda: len((home / "runs").read_text().split())
