"""Cursor as a host agent. This follows Cursor's documentation, and has not been run with Cursor.

Cursor also runs the hooks that were installed for Claude Code, and sends them its own payloads.
"""

import os
from pathlib import Path

from remind.core.actions import Action, Outcome
from remind.core.errors import UsageError
from remind.core.paths import find_root
from remind.hosts.common.events import (
    AddContext,
    CallFinished,
    CallProposed,
    ContextCompacted,
    ContinueTurn,
    FinishProposed,
    HookEvent,
    HookInput,
    HookReply,
    PromptSubmitted,
    SessionOpened,
)
from remind.hosts.common.host import JsonObject
from remind.hosts.common.layouts import FlatLayout
from remind.hosts.common.results import exited, json_or_none, refused, text_of, timed_out
from remind.hosts.common.settings_host import SettingsHost
from remind.hosts.common.tool_calls import renamed, to_actions, with_relative_paths


class Cursor(SettingsHost):
    name = "cursor"
    title = "Cursor"
    program = "cursor"
    layout = FlatLayout(command_key="command", timeout_key="timeout")
    events = (
        *("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse"),
        *("postToolUseFailure", "preCompact", "stop"),
    )
    finish_event = "stop"
    next_steps = "Restart Cursor. These hooks follow its documentation, and are untested."

    def hooks_file(self, root: Path | None) -> Path:
        return (root or Path.home()) / ".cursor/hooks.json"

    def recognises_payload(self, payload: JsonObject) -> bool:
        return "cursor_version" in payload

    def parse(self, payload: JsonObject) -> HookInput | None:
        if not all(isinstance(payload.get(k), str) for k in ("hook_event_name", "conversation_id")):
            raise UsageError("The hook's input needs a hook_event_name and a conversation_id.")
        # The user's hooks run in Cursor's own folder, so the current directory says nothing.
        workspace = next(iter(payload.get("workspace_roots") or ()), "")
        cwd = os.path.join(workspace, text_of(payload.get("cwd")))
        if not cwd or (event := _parse_event(payload, cwd)) is None:
            return None
        root = find_root(Path(cwd))
        if workspace and not (root / ".git").exists():
            root = find_root(Path(workspace))
        return HookInput(event, payload["conversation_id"], root, os.path.realpath(cwd))

    def format_reply(self, payload: JsonObject, reply: HookReply) -> JsonObject:
        match reply:
            case AddContext(text):
                return {"additional_context": text}
            case ContinueTurn(reason):
                return {"followup_message": reason}
        return {"permission": "deny", "agent_message": reply[0], "user_message": reply[0]}


HOST = Cursor()


def _parse_event(payload: JsonObject, cwd: str) -> HookEvent | None:
    match payload["hook_event_name"].lower():  # Claude Code's names differ mostly in case.
        case "sessionstart":
            return SessionOpened()
        case "beforesubmitprompt" | "userpromptsubmit":
            return PromptSubmitted(text_of(payload.get("prompt")), accepts_context=False)
        case "pretooluse" if actions := _actions(payload, cwd):
            return CallProposed(actions)
        case "posttooluse" if actions := _actions(payload, cwd):
            return CallFinished(actions, _result_outcome(actions[0], payload))
        case "posttoolusefailure" if actions := _actions(payload, cwd):
            return CallFinished(actions, _failure_outcome(payload), accepts_context=False)
        case "precompact":
            return ContextCompacted()
        case "stop" if payload.get("status", "completed") == "completed":
            return FinishProposed("")
    return None


def _actions(payload: JsonObject, cwd: str) -> list[Action]:
    tool, input = text_of(payload.get("tool_name")), payload.get("tool_input") or {}
    file = renamed(input, path="file_path", contents="content")
    match tool, file:
        case "Shell", _:
            actions = to_actions("Bash", input)
        case "Write", {"old_string": _}:  # Every edit has this tool name.
            actions = to_actions("Edit", file)
        case "Write", {"file_path": str(path)} if "content" not in file:
            actions = [Action("edit_file", {"path": path})]
        case _:
            actions = to_actions(tool, file)
    return with_relative_paths(actions, cwd)


def _result_outcome(action: Action, payload: JsonObject) -> Outcome:
    text = text_of(payload.get("tool_output"))
    match json_or_none(text):
        case {"exitCode": code, **streams}:
            parts = (text_of(streams.get(name)) for name in ("stdout", "stderr", "output"))
            return exited("\n".join(filter(None, parts)), code)
    return exited(text, None if action.command else 0)


def _failure_outcome(payload: JsonObject) -> Outcome:
    error, kind = text_of(payload.get("error_message")), payload.get("failure_type")
    if payload.get("is_interrupt"):
        return Outcome(ending="interrupted")
    if kind == "permission_denied":
        return refused(error)
    return timed_out(error) if kind == "timeout" else exited(error, 1)
