"""The real Copilot CLI, OpenCode and pi, with a scripted model. See isolation.py."""

import json
import re
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from remind import Memory
from remind.cli import main
from remind.core.paths import state_dir
from remind.memory import activity
from remind.memory.database import FILE_NAME, Database
from remind.memory.host_session import HostSession
from remind.testing import Turn, call

pytestmark = [pytest.mark.peers, pytest.mark.timeout(600)]

HOSTS = ["copilot", "opencode", "pi"]
READ = {
    "copilot": lambda path: call("view", path=path),
    "opencode": lambda path: call("read", filePath=path),
    "pi": lambda path: call("read", path=path),
}
EDIT = {
    "copilot": lambda path, old, new: call("edit", path=path, old_str=old, new_str=new),
    "opencode": lambda path, old, new: call("edit", filePath=path, oldString=old, newString=new),
    "pi": lambda path, old, new: call("edit", path=path, edits=[{"oldText": old, "newText": new}]),
}


def recorded(repo, kind):
    with closing(Database(state_dir(repo) / FILE_NAME)) as db:
        return [(e.text, e.exit_code) for e in activity.feed(db, 0) if e.kind == kind]


@pytest.mark.parametrize(
    ("name", "installations"),
    [
        ("copilot", ["copilot", "copilot --user", "claude-code"]),
        ("copilot", ["claude-code"]),
        ("opencode", ["opencode", "opencode --user"]),
        ("pi", ["pi", "pi --user"]),
    ],
    ids=["copilot", "copilot-with-claude-hooks", "opencode", "pi"],
)
def test_a_session_gets_all_of_memory_once(work, runs, repo, name, installations):
    for words in installations:
        main(["install", *words.split()])
    (file := repo / "api.py").write_text("limit = 1\n")
    with HostSession(repo) as memory:
        memory.remember("Releases need a changelog.")
        memory.notes.add("Sockets idle out.", rests_on=["api.py"])
        memory.notes.add("Tag the release.", on_finish=True)
    main(["notes", "add", "Regenerate instead.", "--on-path", "api.py"])
    absent, good = (EDIT[name](str(file), old, "limit = 2") for old in ("absent", "limit = 1"))

    requests = work(name, *["./ship.sh"] * 2, READ[name](str(file)), *[absent] * 2, *[good] * 2)

    assert requests[0].count("Releases need a changelog.") == 1
    assert "Error: not today" in requests[2] and runs() == 1
    assert requests[3].count("Sockets idle out.") == requests[2].count("Sockets idle out.") + 1
    assert requests[4].count("Regenerate instead.") > requests[3].count("Regenerate instead.")
    assert file.read_text() == "limit = 2\n"
    steps = [("$ ./ship.sh", 3), ("read api.py", 0), ("edit api.py", 1), ("edit api.py", 0)]
    assert recorded(repo, "action") == steps
    assert [text.strip('"') for text, _ in recorded(repo, "user") if text] == ["Ship it."]
    if name != "opencode":  # `opencode run` exits as soon as the turn ends.
        assert len(requests) == 9
        assert "Tag the release." in json.dumps(json.loads(requests[8])["messages"][-1])


def test_a_rule_continues_the_turn_in_an_opencode_that_keeps_running(work, peer, server, repo):
    main(["install", "opencode"])
    with HostSession(repo) as memory:
        memory.notes.add("Tag the release.", on_finish=True)
    continued = threading.Event()
    server.respond = lambda body: continued.set() or "Tagged."
    opencode = peer("opencode")
    opencode.configure(repo)
    command, pipe = [opencode.program, "serve"], subprocess.PIPE
    with subprocess.Popen(command, cwd=repo, env=opencode.environment, stdout=pipe) as process:
        try:
            url = next(found for line in process.stdout if (found := re.search(rb"http:\S+", line)))
            work("opencode", "touch new.py", Turn("Done."), more=["--attach", url[0].decode()])
            assert continued.wait(120)
        finally:
            process.kill()
    assert "Tag the release." in json.dumps(server.requests[2]["messages"][-1])
    assert len(recorded(repo, "user")) == 1


@pytest.mark.parametrize(
    ("name", "host"), [("copilot", "copilot"), ("copilot", "claude-code"), ("opencode", "opencode")]
)
def test_a_subagent_gets_advisories_and_its_task_is_not_the_users(work, runs, repo, name, host):
    main(["install", host])
    kind = {
        "copilot": {"name": "helper", "agent_type": "general-purpose", "mode": "sync"},
        "opencode": {"subagent_type": "general"},
    }
    task = call("task", description="Try it", prompt="Try again.", **kind[name])
    requests = work(name, "./ship.sh", task, "./ship.sh")
    assert "Try again." in requests[2] and "Error: not today" in requests[3] and runs() == 1
    assert len(recorded(repo, "user")) == 1


def test_a_lesson_from_each_host_speaks_in_the_next(work, repo):
    with Memory(repo) as memory:
        memory.result({"tool": "bash", "command": "nosuch0"}, 127, "nosuch0: command not found")
    for n, name in enumerate([*HOSTS, "claude"]):
        main(["install", name.replace("claude", "claude-code")])
        requests = work(name, f"nosuch{n} -v; touch ran", f"nosuch{n + 1} -q")
        assert f"nosuch{n} is still not on PATH" in requests[1] and not (repo / "ran").exists()


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.parametrize(
    "script",
    [None, "echo nonsense; exit 2", "grep -q touch && [ ! -e ran ] && exec sleep 60; exit 0"],
    ids=["gone", "broken", "slow"],
)
def test_a_faulty_hook_program_blocks_no_command(work, home, repo, monkeypatch, name, script):
    (program := home / "remind-hook").write_text(f"#!/bin/sh\n{script}")
    program.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(home / "python"))
        main(["install", name])
        main(["install", "claude-code"])
    if not script:
        program.unlink()
    work(name, "touch ran")
    assert (repo / "ran").exists()
