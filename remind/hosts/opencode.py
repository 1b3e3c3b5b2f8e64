"""OpenCode as a host agent, through a plug-in."""

import os
import re
from pathlib import Path

from remind.core.actions import Action, Outcome
from remind.hosts.common.events import HookInput
from remind.hosts.common.host import JsonObject
from remind.hosts.common.plugin_host import PluginHost
from remind.hosts.common.results import exited, refused, text_of, timed_out
from remind.hosts.common.tool_calls import renamed, to_actions

PLUGIN = """
export const Remind = async ({ client, directory: cwd }) => {
  const parents = new Map(); // The session that started each subagent.
  const turns = new Map(); // The settings and the last answer of each session's running turn.
  const report = (event, id, fields) =>
    send({ event, session: parents.get(id) ?? id, subagent: parents.has(id), cwd, ...fields });

  async function partUpdated({ type, sessionID, tool, state, text }) {
    if (type === "text" && turns.has(sessionID)) turns.get(sessionID).answer = text;
    // A tool that throws gets no `tool.execute.after`.
    if (type !== "tool" || state.status !== "error") return;
    const { input, error } = state;
    await report("result", sessionID, { tool, input, error, immutable: true });
  }

  async function turnEnded(id) {
    const turn = turns.get(id);
    turns.delete(id);
    const text = turn && (await report("finish", id, { text: turn.answer }));
    if (!text) return;
    const body = { agent: turn.agent, model: turn.model, parts: [{ type: "text", text }] };
    await client.session.promptAsync({ path: { id }, body });
  }

  const listeners = {
    "session.created": ({ info }) => info.parentID && parents.set(info.id, info.parentID),
    "session.compacted": ({ sessionID }) => report("compacted", sessionID),
    "session.error": ({ sessionID }) => turns.delete(sessionID), // Also after an interrupt.
    "session.idle": ({ sessionID }) => turnEnded(sessionID),
    "message.part.updated": ({ part }) => partUpdated(part),
  };

  return {
    event: async ({ event }) => listeners[event.type]?.(event.properties),
    "chat.message": async ({ sessionID }, { message, parts }) => {
      turns.set(sessionID, { agent: message.agent, model: message.model });
      const typed = textOf(parts.filter((part) => !part.synthetic));
      const text = typed && (await report("prompt", sessionID, { text: typed }));
      if (!text) return;
      const id = `prt_${crypto.randomUUID()}`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.before": async ({ tool, sessionID }, { args: input }) => {
      const reason = await report("call", sessionID, { tool, input });
      if (reason) throw new Error(reason);
    },
    "tool.execute.after": async ({ tool, sessionID, args: input }, result) => {
      const { output, metadata } = result ?? {};
      const immutable = typeof output !== "string"; // The results of MCP tools have another form.
      const fields = { tool, input, output, exit_code: metadata?.exit, immutable };
      const text = await report("result", sessionID, fields);
      if (text) result.output += `\\n\\n${text}`;
    },
  };
};
"""
IGNORED_TOOLS = frozenset({"invalid", "question", "skill", "todoread", "todowrite"})
FIELD_NAMES = {
    "filePath": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "replaceAll": "replace_all",
    "patchText": "input",
}
NOT_RUN = r"The user (?:rejected|has specified a rule|dismissed)|Tool execution aborted"
# OpenCode appends these to a command's output.
TIMED_OUT = r"_metadata>\n.*terminated command after exceeding timeout"
ABORTED = r"_metadata>\nUser aborted the command"


class OpenCode(PluginHost):
    name = "opencode"
    title = "OpenCode"
    program = "opencode"
    plugin = PLUGIN
    next_steps = "Restart OpenCode."

    def user_folder(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")

    def hooks_file(self, root: Path | None) -> Path:
        return (root / ".opencode" if root else self.user_folder()) / "plugins/remind.js"

    def parse(self, payload: JsonObject) -> HookInput | None:
        hook_input = super().parse(payload)
        match payload:
            case {"tool": "bash", "input": {"workdir": str(folder)}} if hook_input:
                return hook_input._replace(cwd=os.path.realpath(Path(hook_input.cwd, folder)))
        return hook_input

    def call_actions(self, tool: str, input: JsonObject) -> list[Action]:
        if tool in IGNORED_TOOLS:
            return []
        is_standard = tool in ("bash", "edit", "read", "write")
        return to_actions(tool.title() if is_standard else tool, renamed(input, **FIELD_NAMES))

    def call_outcome(self, payload: JsonObject) -> Outcome:
        is_command, output = payload.get("tool") == "bash", text_of(payload.get("output"))
        if error := text_of(payload.get("error")):
            # A command that ran has an exit status instead of an error.
            did_not_run = is_command or re.match(NOT_RUN, error)
            return refused(error) if did_not_run else exited(error, 1)
        code = payload.get("exit_code") if is_command else 0
        if code is None and re.search(ABORTED, output):
            return Outcome(ending="interrupted")
        if code is None and re.search(TIMED_OUT, output):
            return timed_out(output)
        return exited(output, code)


HOST = OpenCode()
