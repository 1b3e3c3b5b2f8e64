"""The hook protocol that Claude Code defined and other host agents, such as Codex, adopted."""

import json
import os
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, assert_never

from remind.core.actions import Action, Outcome
from remind.core.errors import UsageError
from remind.core.files import tail
from remind.core.paths import find_root
from remind.hosts.common.events import (
    AddContext,
    AskUser,
    CallFinished,
    CallProposed,
    ContinueTurn,
    Deny,
    FinishProposed,
    HookEvent,
    HookInput,
    HookReply,
    PromptSubmitted,
    SessionOpened,
)
from remind.hosts.common.host import JsonObject
from remind.hosts.common.layouts import GroupedLayout
from remind.hosts.common.results import text_of
from remind.hosts.common.settings_host import SettingsHost
from remind.hosts.common.tool_calls import to_actions, with_relative_paths

STANDARD_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
TRANSCRIPT_TAIL = 4_000_000  # Bytes at the end of a transcript that are searched for a recent call.


class ClaudeStyleHost(SettingsHost):
    """A host agent with Claude Code's settings layout, payloads and replies."""

    layout = GroupedLayout()
    events: tuple[str, ...] = STANDARD_EVENTS
    finish_event = "Stop"

    @abstractmethod
    def call_outcome(self, payload: JsonObject) -> Outcome:
        """Return the outcome of the finished call that `payload` reports."""

    def can_ask_user(self, payload: JsonObject) -> bool:
        """Return whether the host agent would show the user a confirmation dialog."""
        return False

    def repository_root(self, cwd: Path) -> Path:
        """Return the repository that a session belongs to while it works in `cwd`."""
        return find_root(cwd)

    def parse(self, payload: JsonObject) -> HookInput | None:
        if not all(isinstance(payload.get(key), str) for key in ("hook_event_name", "session_id")):
            raise UsageError("The hook's input should have a hook_event_name and a session_id.")
        event = self.parse_event(payload)
        if event is None:
            return None
        cwd = real_cwd(payload)
        return HookInput(event, payload["session_id"], self.repository_root(Path(cwd)), cwd)

    def parse_event(self, payload: JsonObject) -> HookEvent | None:
        """Translate the standard events. Override this to add a host agent's own."""
        from_subagent = bool(payload.get("agent_id"))
        match payload["hook_event_name"]:
            case "SessionStart":
                return SessionOpened(after_compaction=payload.get("source") == "compact")
            case "UserPromptSubmit":
                return PromptSubmitted(text_of(payload.get("prompt")))
            case "PreToolUse" if actions := call_actions(payload, payload):
                return CallProposed(actions, self.can_ask_user(payload), from_subagent)
            case "PostToolUse" | "PostToolUseFailure" if actions := call_actions(payload, payload):
                outcome = self.call_outcome(payload)
                return CallFinished(actions, outcome, accepts_context=not from_subagent)
            case "Stop":
                message = text_of(payload.get("last_assistant_message"))
                return FinishProposed(message, bool(payload.get("stop_hook_active")))
        return None

    def format_reply(self, payload: JsonObject, reply: HookReply) -> JsonObject:
        def output(**fields: str) -> JsonObject:
            return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], **fields}}

        match reply:
            case AddContext(text, user_notice):
                notice = {"systemMessage": user_notice} if user_notice else {}
                return output(additionalContext=text) | notice
            case Deny(reason):
                return output(permissionDecision="deny", permissionDecisionReason=reason)
            case AskUser(question):
                return output(permissionDecision="ask", permissionDecisionReason=question)
            case ContinueTurn(reason):
                return {"decision": "block", "reason": reason}
            case _:
                assert_never(reply)


def real_cwd(payload: JsonObject) -> str:
    """Return the agent's current directory, with symlinks resolved."""
    return os.path.realpath(text_of(payload.get("cwd")))


def call_actions(call: JsonObject, payload: JsonObject) -> list[Action]:
    """Return the actions of a tool call, which is `payload` itself or one of a batch in it."""
    actions = to_actions(text_of(call.get("tool_name")), call.get("tool_input"))
    return with_relative_paths(actions, text_of(payload.get("cwd")) or real_cwd(payload))


def recent_records(payload: JsonObject, call_id: str) -> Iterator[Any]:
    """Yield the records near the end of the session's transcript that mention a tool call."""
    if not call_id:
        return
    for line in tail(text_of(payload.get("transcript_path")), TRANSCRIPT_TAIL).split("\n"):
        if f'"{call_id}"' in line:
            with suppress(ValueError):
                yield json.loads(line)
