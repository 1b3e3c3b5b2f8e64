"""pi as a host agent, through an extension."""

import os
import re
from pathlib import Path

from remind.core.actions import Action, Outcome
from remind.hosts.common.host import JsonObject
from remind.hosts.common.plugin_host import PluginHost
from remind.hosts.common.results import TIMED_OUT, exited, text_of, timed_out
from remind.hosts.common.tool_calls import renamed, to_actions

EXTENSION = """
export default function (pi) {
  const report = (event, ctx, fields) =>
    send({ event, session: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, ...fields });
  const message = (content) => ({ customType: "remind", content, display: true });
  let recalled = "";
  let lastAnswer = "";

  // Unlike later events, `input` has what the user typed, before templates are expanded.
  pi.on("input", async ({ text, source, streamingBehavior }, ctx) => {
    if (source === "extension") return;
    const notes = await report("prompt", ctx, { text });
    if (!streamingBehavior) recalled = notes;
    else if (notes) pi.sendMessage(message(notes), { deliverAs: streamingBehavior });
  });
  pi.on("before_agent_start", () => {
    const notes = recalled;
    recalled = "";
    if (notes) return { message: message(notes) };
  });
  pi.on("session_compact", async (_, ctx) => {
    await report("compacted", ctx);
  });
  pi.on("tool_call", async ({ toolName: tool, input }, ctx) => {
    const reason = await report("call", ctx, { tool, input });
    if (reason) return { block: true, reason };
  });
  pi.on("tool_result", async (event, ctx) => {
    const { toolName: tool, input, content, isError: failed, structuredContent } = event;
    const result = { output: textOf(content), failed, exit_code: structuredContent?.exit_code };
    const text = await report("result", ctx, { tool, input, ...result });
    if (text) return { content: [...content, { type: "text", text }], structuredContent };
  });
  pi.on("message_end", ({ message: { role, content } }) => {
    if (role === "assistant") lastAnswer = textOf(content);
  });
  pi.on("agent_before_settle", async ({ entries, outcome }, ctx) => {
    const text = outcome === "completed" && (await report("finish", ctx, { text: lastAnswer }));
    if (!text) return;
    return { entries: [...entries, { type: "custom_message", ...message(text) }], continue: true };
  });
}
"""
EXIT_STATUS_FOOTER = r"\s*Command exited with code (\d{1,9})\s*\Z"
ABORTED = r"(?m)^(?:Command|Operation) aborted\s*\Z"


class Pi(PluginHost):
    name = "pi"
    title = "pi"
    program = "pi"
    plugin = EXTENSION
    next_steps = "Restart pi, and trust the folder if it asks."

    def user_folder(self) -> Path:
        return Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser()

    def hooks_file(self, root: Path | None) -> Path:
        return (root / ".pi" if root else self.user_folder()) / "extensions/remind.js"

    def call_actions(self, tool: str, input: JsonObject) -> list[Action]:
        file = renamed(input, path="file_path")
        match tool, input:
            case (("read" | "write"), _):
                return to_actions(tool.title(), file)
            case "edit", {"edits": [*edits]}:
                edits = [renamed(e, oldText="old_string", newText="new_string") for e in edits]
                return to_actions("MultiEdit", file | {"edits": edits})
        return to_actions(tool, input)

    def call_outcome(self, payload: JsonObject) -> Outcome:
        output, code = text_of(payload.get("output")), payload.get("exit_code")
        if not payload.get("failed"):
            return exited(output, code or 0)
        if footer := re.search(EXIT_STATUS_FOOTER, output):
            return exited(output[: footer.start()], int(footer[1]))
        if re.search(ABORTED, output):
            return Outcome(ending="interrupted")
        return timed_out(output) if re.search(TIMED_OUT, output) else exited(output, code or 1)


HOST = Pi()
