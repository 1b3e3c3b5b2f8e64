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
from remind.hosts.common.host import Host, JsonObject
from remind.hosts.common.results import text_of
from remind.hosts.common.tool_calls import to_actions

STANDARD_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
HOOK_TIMEOUT = 30  # Seconds, after which the host agent continues without a reply.
TRANSCRIPT_TAIL = 4_000_000  # Bytes at the end of a transcript that are searched for a recent call.


class ClaudeStyleHost(Host):
    """A host agent with Claude Code's settings layout, payloads and replies."""

    events: tuple[str, ...] = STANDARD_EVENTS

    @abstractmethod
    def call_outcome(self, payload: JsonObject) -> Outcome:
        """Return the outcome of the finished call that `payload` reports."""

    def can_ask_user(self, payload: JsonObject) -> bool:
        """Return whether the host agent would show the user a confirmation dialog."""
        return False

    def repository_root(self, cwd: Path) -> Path:
        """Return the repository that a session belongs to while it works in `cwd`."""
        return find_root(cwd)

    def install(self, file: Path, command: list[str]) -> bool:
        from remind.hosts.common import json_settings

        return json_settings.install(file, GroupedLayout(), self.events, command)

    def uninstall(self, file: Path) -> bool:
        from remind.hosts.common import json_settings

        return json_settings.uninstall(file, GroupedLayout())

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


class GroupedLayout:
    """The settings layout in which an event has groups of hooks: `[{"hooks": [HOOK, …]}, …]`."""

    def new_entry(self, command: str) -> JsonObject:
        return {"hooks": [{"type": "command", "command": command, "timeout": HOOK_TIMEOUT}]}

    def commands(self, entry: JsonObject) -> list[str]:
        hooks = entry.get("hooks", [])
        if not (isinstance(hooks, list) and all(isinstance(hook, dict) for hook in hooks)):
            raise ValueError("`hooks` in a group should be a list of objects")
        return [str(hook.get("command")) for hook in hooks]

    def without(self, entry: JsonObject, commands: list[str]) -> JsonObject | None:
        others = [hook for hook in entry["hooks"] if hook.get("command") not in commands]
        return {**entry, "hooks": others} if others else None


def real_cwd(payload: JsonObject) -> str:
    """Return the agent's current directory, with symlinks resolved."""
    return os.path.realpath(text_of(payload.get("cwd")))


def call_actions(call: JsonObject, payload: JsonObject) -> list[Action]:
    """Return the actions of a tool call, which is `payload` itself or one of a batch in it.

    Paths are made relative where possible, because the host's paths may lead through a symlink.
    """
    prefix = os.path.join(text_of(payload.get("cwd")) or real_cwd(payload), "")
    actions = to_actions(text_of(call.get("tool_name")), call.get("tool_input"))
    return [
        Action(action.tool, action.input | {"path": action.path.removeprefix(prefix)})
        if action.path
        else action
        for action in actions
    ]


def recent_records(payload: JsonObject, call_id: str) -> Iterator[Any]:
    """Yield the records near the end of the session's transcript that mention a tool call."""
    if not call_id:
        return
    for line in tail(text_of(payload.get("transcript_path")), TRANSCRIPT_TAIL).split("\n"):
        if f'"{call_id}"' in line:
            with suppress(ValueError):
                yield json.loads(line)
