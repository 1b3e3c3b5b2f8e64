"""A session that is killed in the middle of a sub-agent resumes, and its changes can be undone."""

import os
import signal

from remind.testing import bash, call
from tests.resilience.process_helpers import fork


def test_a_kill_during_a_subagents_command_loses_nothing(drive, repo, server):
    first = drive()
    first.turn("Hello.")
    first.session.close()
    os.mkfifo(began := repo.parent / "began")
    command = f"touch half.txt; echo > {began}; sleep 5"
    write = call("write_file", path="new.txt", content="new\n")
    server.script(call("subagent", prompt="Write two files"), write, bash(command))

    process = fork(lambda: drive(resume=first.session.id).session.turn("Delegate it."))
    began.read_text()
    process.kill()
    process.join()
    assert process.exitcode == -signal.SIGKILL

    agent = drive(resume=first.session.id)
    agent.turn("Done.")
    assert f"- write new.txt (exit 0)\n- $ {command} (may have run in part)" in agent.results()[0]
    agent.undo()
    assert not any((repo / name).exists() for name in ("new.txt", "half.txt"))
