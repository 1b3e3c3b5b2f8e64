"""A host agent that has no hook commands, but loads a JavaScript plug-in which can run one.

The plug-in only forwards events, so that an installed file keeps working after an upgrade. Each
payload has `event`, `session`, `cwd` and, in a subagent, `subagent`. The reply is `{"text": …}`.

    event       further fields                        the plug-in uses the text as
    prompt      text                                  context for the model
    compacted
    call        tool, input                           the reason not to run the call
    result      tool, input, and the host's own       an addition to the result
    finish      text                                  a message that continues the turn

A result with `immutable` has already gone to the model, so nothing can be added to it.
"""

import json
import os
import re
from abc import abstractmethod
from pathlib import Path

from remind.core.actions import Action, Outcome
from remind.core.errors import UsageError
from remind.core.files import read_text, write_atomically
from remind.core.paths import find_root
from remind.hosts.common import hook_files
from remind.hosts.common.events import (
    CallFinished,
    CallProposed,
    ContextCompacted,
    FinishProposed,
    HookEvent,
    HookInput,
    HookReply,
    PromptSubmitted,
)
from remind.hosts.common.host import Host, JsonObject
from remind.hosts.common.results import text_of
from remind.hosts.common.tool_calls import with_relative_paths

HEADER = "// Written by `remind install`, which replaces any changes."
SEND_FUNCTION = """
import { spawn } from "node:child_process";

let lastReply = Promise.resolve();

// Send events one at a time, in order. Resolves to the reply's text, or to "" after any error.
function send(payload) {
  return (lastReply = lastReply.then(() => runHook(payload)).catch(() => ""));
}

async function runHook(payload) {
  const hook = spawn(COMMAND[0], COMMAND.slice(1), { stdio: ["pipe", "pipe", "ignore"] });
  const seconds = payload.event === "finish" ? FINISH_TIMEOUT : HOOK_TIMEOUT;
  let output = "";
  let timer;
  await new Promise((resolve) => {
    timer = setTimeout(resolve, seconds * 1000);
    hook.on("error", resolve).on("close", resolve);
    hook.stdout.setEncoding("utf8").on("data", (chunk) => (output += chunk));
    hook.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
  clearTimeout(timer);
  hook.kill("SIGKILL");
  hook.stdout.destroy();
  return String(JSON.parse(output).text ?? "");
}

function textOf(parts) {
  return parts.filter((part) => part.type === "text").map((part) => part.text).join("\\n");
}
"""


class PluginHost(Host):
    plugin: str  # The host agent's own part of the plug-in, which may call `send` and `textOf`.

    @abstractmethod
    def call_actions(self, tool: str, input: JsonObject) -> list[Action]:
        """Translate a tool call."""

    @abstractmethod
    def call_outcome(self, payload: JsonObject) -> Outcome:
        """Return the outcome of the finished call that `payload` reports."""

    def install(self, file: Path, command: list[str]) -> bool:
        constants = {
            "COMMAND": command,
            "HOOK_TIMEOUT": hook_files.HOOK_TIMEOUT,
            "FINISH_TIMEOUT": hook_files.FINISH_TIMEOUT,
        }
        lines = [f"const {name} = {json.dumps(value)};" for name, value in constants.items()]
        source = "\n".join([HEADER, *lines, SEND_FUNCTION + self.plugin])
        if file.exists() and not _is_installed(file):
            raise UsageError(f"{file} was not written by remind, so it was not changed.")
        if file.exists() and read_text(file) == source:
            return False
        write_atomically(file, source.encode())
        return True

    def uninstall(self, file: Path) -> bool:
        if is_installed := _is_installed(file):
            hook_files.delete(file)
        return is_installed

    def installed_programs(self, file: Path) -> set[str]:
        source = read_text(file) if _is_installed(file) else ""
        return set(map(json.loads, re.findall(r'const COMMAND = \[("(?:[^"\\]|\\.)*")', source)))

    def parse(self, payload: JsonObject) -> HookInput | None:
        if not all(isinstance(payload.get(key), str) for key in ("event", "session", "cwd")):
            raise UsageError("The hook's input should have an event, a session and a cwd.")
        if (event := self._parse_event(payload)) is None:
            return None
        cwd = os.path.realpath(payload["cwd"])
        return HookInput(event, payload["session"], find_root(Path(cwd)), cwd)

    def format_reply(self, payload: JsonObject, reply: HookReply) -> JsonObject:
        return {"text": reply[0]}  # Every kind of reply starts with its text.

    def _parse_event(self, payload: JsonObject) -> HookEvent | None:
        from_subagent = bool(payload.get("subagent"))
        match payload["event"]:
            case "call" if actions := self._actions(payload):
                return CallProposed(actions, from_subagent=from_subagent)
            case "result" if actions := self._actions(payload):
                accepts_context = not (from_subagent or payload.get("immutable"))
                return CallFinished(actions, self.call_outcome(payload), accepts_context)
            case "prompt" if not from_subagent:
                return PromptSubmitted(text_of(payload.get("text")))
            case "compacted" if not from_subagent:
                return ContextCompacted()
            case "finish" if not from_subagent:
                return FinishProposed(text_of(payload.get("text")))
        return None

    def _actions(self, payload: JsonObject) -> list[Action]:
        actions = self.call_actions(text_of(payload.get("tool")), payload.get("input") or {})
        return with_relative_paths(actions, payload["cwd"])


def _is_installed(file: Path) -> bool:
    return file.is_file() and read_text(file).startswith(HEADER)
