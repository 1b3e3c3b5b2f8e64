"""The real acpx drives `remind acp`. See isolation.py for how to run this."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from remind.testing import bash

pytestmark = pytest.mark.peers


def test_acpx_approves_everything_and_the_advisory_still_holds(peer, server, repo):
    acpx = peer("acpx")
    failing = bash("echo run >> ../runs; no-such-linter .")
    agent = shlex.join([str(Path(sys.executable).with_name("remind")), "acp", "--no-sandbox"])
    server.script(failing, failing, bash("touch finished"), "The linter is missing.")
    done = acpx.run([str(acpx.program), "--agent", agent, "--approve-all", "exec", "Lint"], repo)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "The linter is missing." in done.stdout
    assert "still not on PATH" in json.dumps(server.requests[2]["messages"][-1])
    assert (repo.parent / "runs").read_text() == "run\n"
    assert (repo / "finished").exists()
