import fcntl
import json
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from remind.core.paths import state_dir
from remind.hooks import client
from remind.hooks.handlers import handle
from remind.hosts import all_hosts
from remind.memory import activity
from remind.memory.database import FILE_NAME, Database
from remind.memory.host_session import HostSession

PROGRAM = Path(sys.executable).with_name("remind-hook")


class FakeHost:
    """Sends events as a host does. With `spawn`, each goes to a new `remind-hook` process."""

    def __init__(self, name, root, session="one"):
        self.name, self.root, self.cwd, self.session = name, root, root, session
        self.spawn = False

    def in_session(self, session):
        return FakeHost(self.name, self.root, session)

    def event(self, name, **fields):
        return {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": name, **fields}

    def send(self, name, **fields):
        event = self.event(name, **fields)
        if not self.spawn:
            host = all_hosts()[self.name]
            hook_input = host.parse(event)
            reply = hook_input and handle(host, hook_input)
            return reply and host.format_reply(event, reply)
        done = self.run(json.dumps(event).encode())
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "null")

    def run(self, stdin):
        return subprocess.run([PROGRAM, self.name], input=stdin, capture_output=True)

    def context(self, name, **fields):
        reply = self.send(name, **fields)
        return reply["hookSpecificOutput"]["additionalContext"] if reply else ""

    def propose(self, input, tool="Bash", **fields):
        """Return `decision: reason`, or None if the hook does not reply."""
        if not (reply := self.send("PreToolUse", **call(input, tool), **fields)):
            return None
        output = reply["hookSpecificOutput"]
        assert output["hookEventName"] == "PreToolUse"
        return f"{output['permissionDecision']}: {output['permissionDecisionReason']}"

    def ran(self, input, response="", tool="Bash", **fields):
        if self.name == "claude-code" and isinstance(response, str):
            response = {"stdout": response, "stderr": "", "interrupted": False}
        return self.context("PostToolUse", **call(input, tool), tool_response=response, **fields)

    def failed(self, input, error, tool="Bash", **fields):
        return self.context("PostToolUseFailure", **call(input, tool), error=error, **fields)

    def fail_to_find(self, program):
        self.failed(f"{program} -q", f"Exit code 127\nbash: line 1: {program}: command not found")

    @property
    def errors(self):
        log = state_dir(self.root) / "hook-faults.log"
        return log.read_text() if log.exists() else ""


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def call(input, tool):
    return {
        "tool_name": tool,
        "tool_input": {"command": input} if isinstance(input, str) else input,
    }


@pytest.fixture(autouse=True)
def server_lock(home):
    """No hook can start a hook server until this file is closed."""
    folder = Path(client.server_folder())
    folder.mkdir(parents=True)
    with open(folder / client.SERVER_FILE, "ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock
    (folder / client.SOCKET_FILE).unlink(missing_ok=True)  # Ends the server.


@pytest.fixture
def claude(repo):
    return FakeHost("claude-code", repo)


@pytest.fixture
def codex(repo):
    return FakeHost("codex", repo)


@pytest.fixture
def memory(repo):
    """Another session on the store that the hooks use."""
    with HostSession(repo) as memory:
        yield memory


@pytest.fixture
def db(repo):
    with closing(Database(state_dir(repo) / FILE_NAME)) as db:
        yield db


@pytest.fixture
def feed(db):
    """Returns everything that the store's activity log holds so far."""
    return lambda: activity.feed(db, 0)


@pytest.fixture
def configure(home):
    def configure(text):
        (home / "remind").mkdir(exist_ok=True)
        (home / "remind/config.toml").write_text(text)

    return configure
