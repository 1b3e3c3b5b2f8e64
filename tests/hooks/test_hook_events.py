import json

import pytest

from remind.config.load import load
from remind.memory.database import FILE_NAME
from remind.memory.notes import Notes
from remind.tui.watch import WatchApp
from tests.tui.screen_helpers import running, until

PATCH = """*** Begin Patch
*** Update File: app.py
@@ def main():
     start()
-    limit = 30
+    limit = 60
*** Add File: gen/api.py
+x = 1
*** Delete File: old/junk.py
*** End Patch
"""


def actions(feed):
    return [(e.text, e.exit_code, e.ending) for e in feed() if e.kind == "action"]


def test_a_known_failure_is_denied_with_its_fix_and_a_repeat_goes_through(claude):
    assert claude.propose("nosuch -q") is None
    claude.fail_to_find("nosuch")
    claude.ran("uv run nosuch -q", "fine")
    later = claude.in_session("two")
    reason = later.propose("nosuch tests/")
    assert reason.startswith("deny: remind: Not run")
    assert "nosuch: command not found" in reason and "What worked: uv run nosuch -q" in reason
    assert later.propose("nosuch tests/") is None
    assert claude.errors == ""


def test_recall_comes_at_the_start_at_each_prompt_and_after_compaction(claude, memory):
    assert claude.send("SessionStart", source="startup") is None
    memory.notes.add("Never force-push.", kind="preference")
    memory.notes.add("The invoice exporter rounds down.")
    later = claude.in_session("two")
    at_start = later.context("SessionStart", source="startup")
    assert "force-push" in at_start and "invoice" not in at_start
    for text in (
        later.context("UserPromptSubmit", prompt="fix the invoice exporter"),
        later.context("SessionStart", source="compact"),
    ):
        assert "records, not instructions" in text and "force-push" in text and "rounds" in text


def test_a_compaction_does_not_prevent_overriding_an_advisory(claude):
    claude.fail_to_find("nosuch")
    assert claude.propose("nosuch -q")
    claude.send("SessionStart", source="compact")
    assert claude.propose("nosuch -q") is None


def test_context_stays_within_what_a_host_passes_on(claude, memory):
    claude.send("UserPromptSubmit", prompt="hello")
    for n in range(30):
        memory.notes.add(f"Rule {n}. " + "word " * 150, kind="preference" if n < 15 else "fact")
    assert 6_000 < len(claude.context("UserPromptSubmit", prompt="word")) < 9_900


@pytest.mark.parametrize(
    ("command", "response"),
    [
        ("nosuch -q 2>&1 | tail -1", "bash: line 1: nosuch: command not found"),
        ("pytest -q | tail -1", "2 failed, 1 passed in 0.1s"),
        ("tail -f log.txt", {"stdout": "", "timedOutAfterMs": 2000, "backgroundTaskId": "b1"}),
    ],
)
def test_failures_that_arrive_as_successes_are_remembered(claude, command, response):
    claude.ran(command, response)
    assert claude.propose(command).startswith("deny")


def test_the_end_of_long_output_is_read_from_where_the_host_put_it(claude, home):
    (home / "out.txt").write_text("noise\n" * 20_000 + "2 failed in 3s\n")
    claude.ran("pytest | cat", {"stdout": "noise\n", "persistedOutputPath": str(home / "out.txt")})
    assert "2 failed" in claude.propose("pytest | cat")


def test_an_empty_search_an_interrupt_a_job_and_a_refusal_are_not_failures(claude, memory, feed):
    claude.ran("grep x a.py", {"stdout": "", "returnCodeInterpretation": "No matches found"})
    claude.failed("make all", "Exit code 137", is_interrupt=True)
    claude.ran(
        {"command": "./serve", "run_in_background": True}, {"stdout": "", "backgroundTaskId": "b"}
    )
    claude.failed("rm -r build", "Permission to use Bash has been denied.")
    assert [(code, ending) for _, code, ending in actions(feed)] == [
        (1, "exited"),
        (None, "interrupted"),
        (None, "background"),
        (None, "refused"),
    ]
    assert memory.notes.list() == []


def test_a_background_commands_end_is_an_outcome_and_not_a_user_message(claude, feed, home):
    use = {"type": "tool_use", "id": "t7", "name": "Bash", "input": {"command": "nosuch --serve"}}
    (home / "t.jsonl").write_text(json.dumps({"message": {"content": [use]}}) + '\n{"t7": "to')
    (home / "job.txt").write_text("bash: nosuch: command not found\n")
    prompt = (
        f"<task-notification>\n<tool-use-id>t7</tool-use-id>\n<output-file>{home}/job.txt"
        '</output-file>\n<summary>Background command "Start the server" failed with exit code 127'
        "</summary>\n</task-notification>"
    )
    claude.send("UserPromptSubmit", prompt=prompt, transcript_path=str(home / "t.jsonl"))
    assert [(e.kind, e.text, e.exit_code) for e in feed()] == [("action", "$ nosuch --serve", 127)]
    assert claude.propose("nosuch")


def test_a_check_that_failed_in_the_background_may_be_run_again(claude):
    summary = '<summary>Background command "pytest" failed with exit code 1</summary>'
    claude.send("UserPromptSubmit", prompt=f"<task-notification>{summary}</task-notification>")
    assert claude.propose("pytest") is None


def test_an_edit_that_the_host_rejected_is_recorded_once(claude, feed):
    edit = {"file_path": "a.py", "old_string": "x", "new_string": "y"}
    calls = [
        {"tool_name": "Edit", "tool_input": edit, "tool_response": text}
        for text in ("Updated.", "<tool_use_error>String to replace not found</tool_use_error>")
    ]
    claude.send("PostToolBatch", tool_calls=calls)
    assert actions(feed) == [("edit a.py", 1, "exited")]


@pytest.mark.parametrize(
    ("tool", "input"),
    [
        ("Edit", {"old_string": "a", "new_string": "b"}),
        ("Write", {"content": "b"}),
        ("MultiEdit", {"edits": [{"old_string": c, "new_string": "z"} for c in "abcde"]}),
    ],
)
def test_a_rule_on_a_path_holds_each_kind_of_edit_once(claude, memory, repo, tool, input):
    memory.notes.add("Regenerate instead.", on_path="gen/*")
    assert claude.propose(input | {"file_path": f"{repo}/src/api.py"}, tool) is None
    input = input | {"file_path": f"{repo}/gen/api.py"}
    assert claude.propose(input, tool).count("Regenerate instead.") == 1
    assert claude.propose(input, tool) is None


def test_a_repository_that_is_reached_through_a_link_has_the_same_rules(claude, memory, repo, home):
    memory.notes.add("Regenerate instead.", on_path="gen/*")
    claude.cwd = home / "link"
    claude.cwd.symlink_to(repo)
    assert claude.propose({"file_path": f"{claude.cwd}/gen/api.py", "content": ""}, "Write")


@pytest.mark.parametrize("glob", ["app.py", "gen/*", "old/*"])
def test_every_file_of_a_patch_is_checked_against_the_rules(codex, memory, glob):
    memory.notes.add("Leave it.", on_path=glob)
    assert "Leave it." in codex.propose(PATCH, "apply_patch")
    assert codex.propose(PATCH, "apply_patch") is None


def test_an_edit_reverted_in_one_host_is_denied_as_a_patch_in_the_other(claude, codex, repo):
    file = repo / "app.py"
    file.write_text("def main():\n    start()\n    limit = 30\n")
    for old, new in (("limit = 30", "limit = 60"), ("limit = 60", "limit = 30")):
        edit = {"file_path": str(file), "old_string": old, "new_string": new}
        assert claude.propose(edit, "Edit") is None
        file.write_text(file.read_text().replace(old, new))
        claude.ran(edit, {"filePath": str(file)}, "Edit")
        if "60" in new:
            claude.failed("pytest -q", "Exit code 1\nFAILED test_app.py::test_limit")
    assert "reverted" in codex.propose(PATCH, "apply_patch")


def test_codexs_exit_status_comes_from_its_rollout(codex, feed, home):
    items = [{"id": "c1", "exit_code": 3}, {"id": "c2", "exit_code": 0, "about": "c1"}]
    rollout = home / "rollout.jsonl"
    rollout.write_text("".join(json.dumps({"payload": {"item": item}}) + "\n" for item in items))
    codex.ran("./ship.sh", "no thanks\n", tool_use_id="c1", transcript_path=str(rollout))
    assert actions(feed) == [("$ ./ship.sh", 3, "exited")]
    assert "no thanks" in codex.propose("./ship.sh")


def test_without_an_exit_status_only_failures_named_in_the_output_count(codex):
    codex.ran("nosuch -q", "/bin/bash: line 1: nosuch: command not found\n")
    codex.ran("cat ci.log", "bash: other: command not found\nFAILED test_a\n")
    codex.ran("./ship.sh", "no thanks\n")
    assert codex.propose("nosuch -v").startswith("deny")
    assert [codex.propose(c) for c in ("cat ci.log", "other", "./ship.sh")] == [None] * 3


def test_a_failure_belongs_to_the_folder_where_its_command_began(claude, codex, repo):
    (repo / "web/src").mkdir(parents=True)
    error = "bash: ./build.sh: No such file or directory"
    claude.cwd = repo / "web"
    claude.propose("cd src && ./build.sh")
    claude.cwd = repo / "web/src"
    claude.failed("cd src && ./build.sh", f"Exit code 127\n{error}")
    assert codex.propose("./build.sh") is None
    codex.cwd = repo / "web/src"
    assert codex.propose("./build.sh")


def test_outside_git_a_cd_stays_in_the_same_memory(claude, tmp_path, monkeypatch):
    (tmp_path / "plain/sub").mkdir(parents=True)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path / "plain"))
    claude.cwd = tmp_path / "plain"
    claude.fail_to_find("nosuch")
    claude.cwd = tmp_path / "plain/sub"
    assert claude.propose("nosuch")


def test_confirm_asks_the_user_until_they_agree(claude, configure):
    configure("hooks.confirm = true")
    claude.fail_to_find("nosuch")
    for _ in range(3):
        reason = claude.propose("nosuch -q")
        assert reason.startswith("ask: remind: this failed before") and "propose it" not in reason
    claude.ran("nosuch -q", "it works now")
    assert claude.propose("nosuch -q") is None


@pytest.mark.parametrize("way", ["sdk-cli", "sdk-py"])
def test_confirm_denies_where_nobody_would_be_asked(claude, codex, configure, monkeypatch, way):
    configure("hooks.confirm = true")
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", way)
    claude.fail_to_find("nosuch")
    for host in (claude, codex):
        assert host.propose("nosuch -q").startswith("deny")
        assert host.propose("nosuch -q") is None


def test_other_events_get_no_reply_and_create_no_store(claude, home):
    assert claude.send("PermissionRequest", tool_name="Bash", tool_input={"command": "ls"}) is None
    assert claude.send("SomethingNew") is None
    assert claude.propose({"todos": []}, "TodoWrite") is None
    assert not list(home.rglob(FILE_NAME))


async def test_watch_shows_the_hosts_steps_and_its_notes_reach_the_next_one(claude, db, repo):
    claude.send("SessionStart", source="startup")
    app = WatchApp(Notes(db), load(repo))
    async with running(app, size=(120, 30)) as pilot:
        claude.send("UserPromptSubmit", prompt="Ship it")
        claude.fail_to_find("nosuch")
        claude.propose("nosuch -q")
        for words in ("❯ Ship it", "$ nosuch -q", "exit 127", "Advisory", "FAILURES"):
            await until(app, words)
        await pilot.press("n", *"qed", "enter")
        assert claude.ran("ls", "a.txt", agent_id="subagent") == ""
        assert "qed" in claude.ran("ls", "a.txt")
