"""GitHub Copilot CLI as a host agent.

It also runs the hooks that were installed for Claude Code. Those get Claude Code's names for
events, tools and top-level fields, but Copilot's own tool inputs and results.
"""

import os
import re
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
)
from remind.hosts.common.host import JsonObject
from remind.hosts.common.layouts import FlatLayout
from remind.hosts.common.results import exited, json_or_none, refused, text_of
from remind.hosts.common.settings_host import SettingsHost
from remind.hosts.common.tool_calls import renamed, to_actions, with_relative_paths

# Copilot's own names for the fields that it sends to Claude Code's hooks.
PAYLOAD_NAMES = {
    "parent_agent_id": "parentAgentId",
    "session_id": "sessionId",
    "stop_reason": "stopReason",
    "tool_name": "toolName",
    "tool_input": "toolArgs",
    "tool_result": "toolResult",
}
TOOL_NAMES = {"view": "Read", "create": "Write", "edit": "Edit"}
INPUT_NAMES = {
    "path": "file_path",
    "file_text": "content",
    "old_str": "old_string",
    "new_str": "new_string",
}
IGNORED_TOOLS = frozenset({"ask_user", "report_intent", "skill", "task_complete", "update_todo"})
# A command's result is a success whatever its exit status, which only the last line gives.
EXIT_STATUS_FOOTER = r"\n?<[^<>\n]*with exit code (-?\d{1,9})>\s*\Z"
STILL_RUNNING = r"<[^<>]*(?:started in background|still running)[^<>]*>\s*\Z"


class Copilot(SettingsHost):
    name = "copilot"
    title = "Copilot CLI"
    program = "copilot"
    layout = FlatLayout(command_key="bash", timeout_key="timeoutSec")
    events = (
        *("userPromptSubmitted", "preToolUse", "postToolUse", "postToolUseFailure"),
        *("preCompact", "agentStop"),
    )
    finish_event = "agentStop"
    next_steps = "Restart Copilot CLI, and trust the folder if it asks."

    def user_folder(self) -> Path:
        return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")

    def hooks_file(self, root: Path | None) -> Path:
        return (root / ".github" if root else self.user_folder()) / "hooks/remind.json"

    def recognises_payload(self, payload: JsonObject) -> bool:
        # Claude Code and Codex send no time.
        return "sessionId" in payload or {"session_id", "timestamp"} <= payload.keys()

    def parse(self, payload: JsonObject) -> HookInput | None:
        payload = renamed(payload, **PAYLOAD_NAMES)
        if not all(isinstance(payload.get(key), str) for key in ("sessionId", "cwd")):
            raise UsageError("The hook's input should have a sessionId and a cwd.")
        if (event := _parse_event(payload)) is None:
            return None
        cwd = os.path.realpath(payload["cwd"])
        session_id = text_of(payload.get("parentAgentId")) or payload["sessionId"]
        return HookInput(event, session_id, find_root(Path(cwd)), cwd)

    def format_reply(self, payload: JsonObject, reply: HookReply) -> JsonObject:
        match reply:
            case AddContext(text):
                return {"additionalContext": text}
            case ContinueTurn(reason):
                return {"decision": "block", "reason": reason}
        return {"permissionDecision": "deny", "permissionDecisionReason": reply[0]}


HOST = Copilot()


def _parse_event(payload: JsonObject) -> HookEvent | None:
    """Tell events apart by their fields, because Copilot's own payloads do not name them."""
    from_subagent = bool(payload.get("parentAgentId"))
    match payload:
        case {"toolName": str(tool)}:
            if not (actions := _actions(tool, payload)):
                return None
            if "toolResult" in payload or "error" in payload:
                return CallFinished(actions, _outcome(actions[0], payload), not from_subagent)
            return CallProposed(actions, from_subagent=from_subagent)
        case _ if from_subagent:
            return None
        case {"prompt": str(text)}:
            return PromptSubmitted(text)
        case {"stopReason": _} | {"stop_hook_active": _}:
            return FinishProposed("", bool(payload.get("stop_hook_active")))
        case {"trigger": _}:
            return ContextCompacted()
    return None


def _actions(tool: str, payload: JsonObject) -> list[Action]:
    if tool in IGNORED_TOOLS:
        return []
    input = payload.get("toolArgs")
    if isinstance(input, str):  # Either JSON text, or the input of `apply_patch`.
        input = json_or_none(input) or input
    if isinstance(input, str) and input.startswith("*** Begin Patch"):
        tool = "apply_patch"
    elif isinstance(input, dict):
        input = renamed(input, **INPUT_NAMES)
        if "command" in input:
            input["run_in_background"] = input.get("mode") == "async"
    return with_relative_paths(to_actions(TOOL_NAMES.get(tool, tool), input), payload["cwd"])


def _outcome(action: Action, payload: JsonObject) -> Outcome:
    result = renamed(payload.get("toolResult") or {}, text_result_for_llm="textResultForLlm")
    output = text_of(result.get("textResultForLlm"))
    if "error" in payload:
        error = text_of(payload["error"])
        # A command that ran has an exit status instead of an error.
        return refused(error) if action.command else exited(error, 1)
    if not action.command:
        return exited(output, 0)
    if footer := re.search(EXIT_STATUS_FOOTER, output):
        return exited(output[: footer.start()], int(footer[1]))
    return (
        Outcome(ending="background") if re.search(STILL_RUNNING, output) else exited(output, None)
    )
