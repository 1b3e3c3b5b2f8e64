"""Copilot CLI, Cursor, OpenCode and pi, through payloads in each one's own form."""

import json
from contextlib import closing

import pytest

from remind.core.paths import state_dir
from remind.hooks.dispatch import reply_to
from remind.memory import activity
from remind.memory.database import FILE_NAME, Database
from remind.memory.host_session import HostSession

NOT_FOUND = "bash: nosuch: command not found"
FOOTER = "\n<shellId: 0 completed with exit code 127>"
INPUT = {"command": "nosuch -q"}
# For each form: the fields of every payload, and those of a prompt, a call, its failure and a stop.
FORMS = {
    "copilot": (
        {"sessionId": "s", "timestamp": 1},
        {"prompt": "Ship it."},
        {"toolName": "bash", "toolArgs": json.dumps(INPUT)},
        {"toolResult": {"resultType": "success", "textResultForLlm": NOT_FOUND + FOOTER}},
        {"stopReason": "end_turn"},
    ),
    "copilot as claude-code": (
        {"session_id": "s", "timestamp": "2026-12-01T00:00:00Z"},
        {"hook_event_name": "UserPromptSubmit", "prompt": "Ship it."},
        {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": INPUT},
        {
            "hook_event_name": "PostToolUse",
            "tool_result": {"text_result_for_llm": NOT_FOUND + FOOTER},
        },
        {"hook_event_name": "Stop", "stop_reason": "end_turn"},
    ),
    "cursor as claude-code": (
        {"conversation_id": "s", "cursor_version": "3.0"},
        {"hook_event_name": "beforeSubmitPrompt", "prompt": "Ship it."},
        {"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": INPUT},
        {
            "hook_event_name": "postToolUse",
            "tool_output": json.dumps({"exitCode": 127, "stdout": NOT_FOUND}),
        },
        {"hook_event_name": "stop", "status": "completed"},
    ),
    "opencode": (
        {"session": "s"},
        {"event": "prompt", "text": "Ship it."},
        {"event": "call", "tool": "bash", "input": INPUT},
        {"event": "result", "output": NOT_FOUND, "exit_code": 127},
        {"event": "finish"},
    ),
    "pi": (
        {"session": "s"},
        {"event": "prompt", "text": "Ship it."},
        {"event": "call", "tool": "bash", "input": INPUT},
        {
            "event": "result",
            "output": f"{NOT_FOUND}\n\nCommand exited with code 127",
            "failed": True,
        },
        {"event": "finish"},
    ),
}


@pytest.fixture
def send(repo):
    def send(form, *parts, installation=None):
        payload = {"cwd": str(repo), "workspace_roots": [str(repo)], **FORMS[form][0]}
        for part in parts:
            payload |= part
        installation = installation or form.split()[-1]
        return json.loads(reply_to(installation, json.dumps(payload).encode()) or "{}")

    yield send
    assert not (state_dir(repo) / "hook-faults.log").exists()


@pytest.fixture
def recorded(repo):
    with closing(Database(state_dir(repo) / FILE_NAME)) as db:
        yield lambda kind: [entry for entry in activity.feed(db, 0) if entry.kind == kind]


@pytest.mark.parametrize(
    ("form", "reason", "continuation"),
    [
        ("copilot", "permissionDecisionReason", "reason"),
        ("copilot as claude-code", "permissionDecisionReason", "reason"),
        ("cursor as claude-code", "agent_message", "followup_message"),
        ("opencode", "text", "text"),
        ("pi", "text", "text"),
    ],
)
def test_a_turn_gets_an_advisory_and_a_rule(send, recorded, repo, form, reason, continuation):
    _, prompt, call, failure, stop = FORMS[form]
    with HostSession(repo) as memory:
        memory.notes.add("Tag the release", on_finish=True)
    send(form, prompt)
    assert send(form, call) == send(form, call, failure) == {}
    assert "nosuch is still not on PATH" in send(form, call)[reason]
    (repo / "app.py").touch()
    message = send(form, stop)[continuation]
    assert "Tag the release" in message

    # The host agent reports that message as a prompt, which neither starts a turn nor is stored.
    assert send(form, prompt, {"prompt": message, "text": message}) == send(form, stop) == {}
    assert [entry.text for entry in recorded("user")] == ["Ship it."]
    [step] = recorded("action")
    assert (step.session, step.exit_code, step.detail) == (f"{form.split()[0]}-s", 127, NOT_FOUND)


@pytest.mark.parametrize(
    "installed",
    [
        [("copilot", "copilot"), ("copilot as claude-code", "claude-code")],
        [("pi", "pi"), ("pi", "pi --user")],
    ],
)
def test_two_installations_act_as_one_in_whichever_order_they_run(send, recorded, installed):
    def send_to_both(*indexes):
        installed.reverse()
        replies = [
            send(form, *(FORMS[form][index] for index in indexes), installation=installation)
            for form, installation in installed
        ]
        return [*filter(None, replies)]

    assert send_to_both(2) == send_to_both(2, 3) == []
    assert len(send_to_both(2)) == 1
    assert send_to_both(2) == send_to_both(2, 3) == []  # The repeat overrides the advisory.
    assert len(recorded("action")) == 2


def test_a_held_call_that_comes_back_as_an_error_is_not_a_step(send, recorded, repo):
    with HostSession(repo) as memory:
        memory.notes.add("Regenerate instead", on_path="gen/*")
    for tool, input in [
        ("write", {"filePath": f"{repo}/gen/a.py", "content": ""}),
        ("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: gen/b.py\n+x\n"}),
    ]:
        call = {"event": "call", "tool": tool, "input": input, "session": tool}
        reason = send("opencode", call)["text"]
        send("opencode", call, {"event": "result", "error": reason, "immutable": True})
    assert recorded("action") == []


@pytest.mark.parametrize(
    ("form", "result", "ending"),
    [
        ("copilot", {"error": "Permission denied by the user"}, "refused"),
        (
            "copilot",
            {"toolResult": {"textResultForLlm": "<command started in background with shellId: 2>"}},
            "background",
        ),
        (
            "cursor as claude-code",
            {"hook_event_name": "postToolUseFailure", "failure_type": "timeout"},
            "timeout",
        ),
        ("opencode", {"event": "result", "error": "The user rejected permission"}, "refused"),
        (
            "opencode",
            {"event": "result", "output": "<shell_metadata>\nUser aborted the command"},
            "interrupted",
        ),
        ("pi", {"event": "result", "failed": True, "output": "Command aborted"}, "interrupted"),
        (
            "pi",
            {"event": "result", "failed": True, "output": "Command timed out after 1 seconds"},
            "timeout",
        ),
    ],
)
def test_a_command_without_an_exit_status_is_told_apart(send, recorded, form, result, ending):
    send(form, FORMS[form][2], result)
    assert [entry.ending for entry in recorded("action")] == [ending]


def test_notes_are_sent_again_with_the_prompt_after_a_compaction(send, repo):
    with HostSession(repo) as memory:
        memory.remember("Releases need a changelog")
        memory.notes.add("Shipping takes an hour")
    prompt = {"event": "prompt", "text": "How long does shipping take?"}
    first = send("pi", prompt)
    assert "Shipping takes an hour" in first["text"] and send("pi", prompt) != first
    send("pi", {"event": "compacted"})
    assert "Shipping takes an hour" in send("pi", prompt)["text"]


def test_a_subagents_prompt_is_not_the_users(send, recorded):
    send("opencode", FORMS["opencode"][1], {"subagent": True})
    send("copilot", FORMS["copilot"][1], {"parentAgentId": "parent"})
    assert recorded("user") == []
