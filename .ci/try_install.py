"""Run a task with an installed `remind`, in a repository with packages named like ours."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from remind.testing import ScriptedServer, bash, call

with tempfile.TemporaryDirectory() as scratch, ScriptedServer() as server:
    repo = Path(scratch, "repo")
    for package in ("agent", "memory", "sandbox", "tui"):
        (repo / package).mkdir(parents=True)
        (repo / package / "__init__.py").write_text("raise SystemExit('the wrong package')\n")
    subprocess.run(["git", "init", "-q", repo], check=True)
    server.script(bash("absent-tool"), bash("absent-tool -v"), bash("echo hi > made"), "Made it.")
    server.script_reviews(call("update_notes", add=[{"kind": "fact", "text": "No absent-tool"}]))
    ran = subprocess.run(
        [sys.argv[1], "run", "Make a file.", "--base-url", server.url, "--approve", "all"],
        cwd=repo,
        env={"PATH": os.environ["PATH"], "HOME": scratch, "ANTHROPIC_API_KEY": "dummy"},
        capture_output=True,
        text=True,
    )
    print(ran.stderr + ran.stdout, end="")
    assert (ran.returncode, ran.stdout) == (0, "Made it.\n")
    assert "advisory" in ran.stderr and "degraded" not in ran.stderr
    assert (repo / "made").read_text() == "hi\n" and server.review_requests
print("The installed program works.")
