"""The real programs, with a scripted model. See isolation.py for how to run these."""

import json
import site
import sys
from pathlib import Path

import pytest

from remind.cli import main
from remind.testing import bash, call
from tests.peers.conftest import in_codex

pytestmark = [pytest.mark.peers, pytest.mark.timeout(600)]

SUBMIT = bash("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")
EXAMPLE = Path(__file__).parents[2] / "examples/mini_with_memory.py"


@pytest.mark.parametrize(("name", "host"), [("claude", "claude-code"), ("codex", "codex")])
def test_a_repeat_is_answered_with_the_advisory_and_does_not_run(work, runs, home, name, host):
    main(["install", host])
    main(["notes", "add", "Releases need a changelog.", "--kind", "preference"])
    requests = work(name, "nosuch -q", "./ship.sh", "./ship.sh")
    assert "Releases need a changelog." in requests[0]
    assert "failed before" not in requests[2] and "Error: not today" in requests[3]
    assert runs() == 1

    # Nobody can be asked in this mode, so the advisory must still be given, and must not block.
    (home / "remind/config.toml").write_text("hooks.confirm = true")
    repeated = f"nosuch -v; touch {home}/ran"
    requests = work(name, repeated)
    assert "nosuch is still not on PATH" in requests[1] and not (home / "ran").exists()
    work(name, repeated, repeated)
    assert (home / "ran").exists()


@pytest.mark.parametrize(("name", "host"), [("claude", "claude-code"), ("codex", "codex")])
def test_a_rule_holds_an_edit_once_with_hooks_for_all_repositories(work, repo, name, host):
    main(["install", host, "--user"])
    main(["notes", "add", "Regenerate instead.", "--on-path", "gen/*"])
    patch = "*** Begin Patch\n*** Add File: gen/api.py\n+x = 1\n*** End Patch\n"
    write = call("Write", file_path=str(repo / "gen/api.py"), content="x = 1\n")
    edit = write if name == "claude" else in_codex("apply_patch", patch)
    assert "Regenerate instead." in work(name, edit)[1] and not (repo / "gen").exists()
    work(name, edit, edit)
    assert (repo / "gen/api.py").read_text() == "x = 1\n"


def test_codex_without_a_rollout_loses_only_the_failures_that_output_does_not_name(work, runs):
    main(["install", "codex"])
    requests = work("codex", *["nosuch -q", "./ship.sh"] * 2, more=["--ephemeral"])
    assert "nosuch is still not on PATH" in requests[3] and runs() == 2


def test_claude_code_gets_the_notes_again_after_compacting(work, peer, server, repo):
    work("claude", "true")
    main(["install", "claude-code"])
    main(["notes", "add", "Releases need a changelog.", "--kind", "preference"])
    claude = peer("claude")
    for task in ("/compact", "Go on."):
        assert claude.run(claude.command(task, "--continue"), repo).returncode == 0
    assert json.dumps(server.requests[-1]).count("Releases need a changelog.") >= 2


@pytest.mark.parametrize("name", ["claude", "codex", "mini"])
def test_its_history_is_replayed_and_learnt_from(work, repo, home, capsys, name):
    script = ["nosuch -q", "sh setup.sh", "echo true > setup.sh", "sh setup.sh", "nosuch -v"]
    work(name, *script, *([SUBMIT] if name == "mini" else []))
    found = {"codex": home.glob(".codex/sessions/**/*.jsonl"), "mini": [home / "run.json"]}
    files = [*map(str, found.get(name, []))]

    assert main(["replay", *files]) == 0
    report = capsys.readouterr().out
    assert "Read 5 actions in 1 transcript.\n" in report and "right 1 (100%)" in report
    assert main(["learn", "--yes", *files]) == 0
    lessons = [line for line in capsys.readouterr().out.splitlines() if " failure " in line]
    assert len(lessons) == 1 and "nosuch" in lessons[0]


@pytest.mark.parametrize("flags", [[], ["--sidecar"]])
def test_the_example_gives_mini_swe_agent_a_memory(peer, server, repo, runs, flags):
    mini = peer("mini")
    mini.environment["PATH"] += f":{Path(sys.executable).parent}"
    main(["notes", "add", "Releases need a changelog.", "--kind", "preference"])
    server.script(bash("./ship.sh"), bash("./ship.sh"), SUBMIT)
    # As if remind were installed beside it.
    launch = (
        f"import runpy, site; site.addsitedir({site.getsitepackages()[0]!r});"
        f"runpy.run_path({str(EXAMPLE)!r}, run_name='__main__')"
    )
    python = str(mini.program.with_name("python"))
    done = mini.run([python, "-c", launch, "openai/scripted", "Ship it.", *flags], repo)
    assert done.stdout.endswith("Submitted\n"), done.stderr
    first, _, last = map(json.dumps, server.requests)
    assert "Releases need a changelog." in first and "Error: not today" in last
    assert runs() == 1
