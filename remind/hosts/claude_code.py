"""Claude Code as a host agent: its hooks, its tool results and its transcripts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from remind.core.actions import Action, Outcome
from remind.core.files import tail
from remind.core.paths import find_root, git_dirs
from remind.hosts.common.claude_style import (
    STANDARD_EVENTS,
    ClaudeStyleHost,
    call_actions,
    real_cwd,
    recent_records,
)
from remind.hosts.common.events import HookEvent, OutcomesReported
from remind.hosts.common.host import JsonObject
from remind.hosts.common.results import (
    EXIT_STATUS_HEADER,
    OUTPUT_LIMIT,
    TIMED_OUT,
    exited,
    outcome_from_text,
    text_of,
    timed_out,
)
from remind.hosts.common.tool_calls import to_actions

if TYPE_CHECKING:
    from remind.hosts.common.transcript import Transcript, TranscriptFile

# Claude Code reports the end of a background command as a prompt that starts with this tag.
TASK_NOTIFICATION = "<task-notification>"
BACKGROUND_SUMMARY = r'(?s)Background command "(.*)" \w+ .{0,9}exit code (\d{1,3})'
TOOL_ERROR = "<tool_use_error>"
# The errors that mean that a call did not run.
NOT_RUN = (
    r"PreToolUse:|The user doesn't want|Permission (?:to|for) |Claude requested permission"
    r"|.*(?:requires? approval|was blocked|Cancelled: parallel|Sibling tool call errored)"
)
IGNORED_RECORD_TYPES = (
    r"api-request.*|attachment|system|summary|progress|result|queue-operation|last-prompt"
    r"|call-started|tools-used|cost-state|atis-latch|file-history-.*|.*-title|permission-mode"
)
PROJECT_NAME_LIMIT = 200  # Claude Code truncates a longer folder name and appends a hash.
GENERATED_RECORD_FLAGS = ("isMeta", "isSidechain", "isCompactSummary")

# The tool, the input and the directory of each call that has no result yet, by the call's id.
OpenCalls = dict[str, tuple[str, Any, str]]


class ClaudeCode(ClaudeStyleHost):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    events = (*STANDARD_EVENTS, "PostToolUseFailure", "PostToolBatch")
    next_steps = "Restart Claude Code. `remind learn` imports lessons from its earlier sessions."

    def hooks_file(self, root: Path | None) -> Path:
        # The hooks contain a path on this machine, so they stay out of the file that a team shares.
        return root / ".claude/settings.local.json" if root else _user_folder() / "settings.json"

    def can_ask_user(self, payload: JsonObject) -> bool:
        headless = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")
        return not headless and payload.get("permission_mode") != "dontAsk"

    def repository_root(self, cwd: Path) -> Path:
        # Outside git, a `cd` would otherwise look like a move to another project.
        root, project = find_root(cwd), os.environ.get("CLAUDE_PROJECT_DIR")
        return find_root(Path(project)) if project and not (root / ".git").exists() else root

    def parse_event(self, payload: JsonObject) -> HookEvent | None:
        prompt = text_of(payload.get("prompt"))
        match payload["hook_event_name"]:
            case "UserPromptSubmit" if prompt.lstrip().startswith(TASK_NOTIFICATION):
                return OutcomesReported([*_background_outcomes(prompt, payload)], late=True)
            case "PostToolBatch" if rejected := [*_rejected_edits(payload)]:
                return OutcomesReported(rejected)
        return super().parse_event(payload)

    def call_outcome(self, payload: JsonObject) -> Outcome:
        if payload.get("is_interrupt"):
            outcome = Outcome(ending="interrupted")
        elif payload["hook_event_name"] == "PostToolUseFailure":
            tool, error = text_of(payload.get("tool_name")), text_of(payload.get("error"))
            outcome = failure_outcome(tool, error)
        else:
            outcome = success_outcome(_with_end_of_output(payload.get("tool_response")))
        return replace(outcome, cwd=real_cwd(payload))

    def find_transcripts(self, root: Path) -> list[Path]:
        from remind.hosts.common.transcript import started_in

        # Each directory in which a session started has a folder, named after its path. The name
        # is ambiguous: `app/web` and `app-web` share one.
        candidates = _user_folder().glob(f"projects/{_project_folder_name(root)}*/**/*.jsonl")
        return sorted(path for path in candidates if started_in(root, path))

    def read_memories(self, root: Path) -> list[str]:
        from remind.hosts.common.memory_files import claude_code_memories

        # All worktrees share the memory of the main checkout.
        name = _project_folder_name(git_dirs(root)[1].parent if (root / ".git").is_file() else root)
        hash_suffix = "*" if len(name) == PROJECT_NAME_LIMIT else ""
        folders = _user_folder().glob(f"projects/{name}{hash_suffix}/memory")
        return [text for folder in folders for text in claude_code_memories(folder)]

    def recognises_transcript(self, file: TranscriptFile) -> bool:
        return any(
            "sessionId" in record or "leafUuid" in record or {"message", "type"} <= record.keys()
            for record in file.first_records
        )

    def exported_outcome(self, tool: str, text: str, extra: Any) -> Outcome | None:
        match extra:
            case {"tool_result_is_error": True}:
                return failure_outcome(tool, text.removesuffix("\n\n[error] tool reported failure"))
            case {"tool_result_metadata": {"tool_use_result": response}}:
                return success_outcome(response)
            case {"tool_result_is_error": False}:
                return success_outcome(text)
        return None

    def read_transcript(self, file: TranscriptFile, transcript: Transcript) -> None:
        calls: OpenCalls = {}
        for record in file.records(transcript):
            match record:
                case {"type": "user" | "assistant", "message": {"content": content}}:
                    transcript.set_time(record.get("timestamp"))
                    transcript.cwd = text_of(record.get("cwd")) or transcript.cwd
                    for block in content if isinstance(content, list) else [content]:
                        _read_block(block, record, calls, transcript)
                    if text := _typed_text(record, content):
                        session_id, record_id = record.get("sessionId"), record.get("uuid")
                        transcript.add_message(self.name, session_id, text, record_id)
                case {"type": str(kind)} if re.fullmatch(IGNORED_RECORD_TYPES, kind):
                    pass
                case _:
                    transcript.unknown_records += 1


HOST = ClaudeCode()


def success_outcome(response: Any) -> Outcome:
    """Translate a result that is not marked as an error. It may be a timeout or exit status 1."""
    if not (isinstance(response, dict) and "stdout" in response):
        return exited(text_of(response), 0)
    output = "\n".join(filter(None, (text_of(response.get(key)) for key in ("stdout", "stderr"))))
    if response.get("timedOutAfterMs"):
        return timed_out(output)
    if response.get("interrupted"):
        return Outcome(ending="interrupted")
    if response.get("backgroundTaskId"):
        return Outcome(ending="background")
    # This field is set when, for example, `grep` finds no match.
    return exited(output, 1 if response.get("returnCodeInterpretation") else 0)


def failure_outcome(tool: str, error: str) -> Outcome:
    """Translate a result that is marked as an error. The call may not have run at all."""
    if "[Request interrupted by user" in error:
        return Outcome(ending="interrupted")
    if re.match(EXIT_STATUS_HEADER, error):
        return outcome_from_text(error)
    if re.match(TIMED_OUT, error):
        return timed_out(error)
    if re.match(NOT_RUN, error) or (tool == "Bash" and error.startswith(TOOL_ERROR)):
        return Outcome(ending="refused")
    return exited(re.sub(r"</?tool_use_error>", "", error), 1)


def _user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _with_end_of_output(response: Any) -> Any:
    """Restore the end of a truncated output, which usually says whether the command failed."""
    match response:
        case {"persistedOutputPath": str(path)} if end := tail(path, OUTPUT_LIMIT):
            return {**response, "stdout": f"{text_of(response.get('stdout'))}\n{end}"}
    return response


def _rejected_edits(payload: JsonObject) -> Iterator[tuple[Action, Outcome]]:
    """Yield the edits whose old text was not found. Only the event for a batch reports them."""
    for call in payload.get("tool_calls") or ():
        result, actions = text_of(call.get("tool_response")), call_actions(call, payload)
        if actions and actions[0].is_edit and result.startswith(TOOL_ERROR):
            yield actions[0], failure_outcome(actions[0].tool, result)


def _background_outcomes(prompt: str, payload: JsonObject) -> Iterator[tuple[Action, Outcome]]:
    """Yield the background commands whose end is announced in `prompt`."""
    for notification in prompt.split(TASK_NOTIFICATION)[1:]:
        tags = dict(re.findall(r"(?s)<([a-z-]+)>(.*?)</\1>", notification))
        if not (summary := re.match(BACKGROUND_SUMMARY, tags.get("summary", ""))):
            continue
        # The summary may quote a description instead of the command, so the transcript is better.
        input = _recorded_input(payload, tags.get("tool-use-id", ""))
        outcome = exited(tail(tags.get("output-file", ""), OUTPUT_LIMIT), int(summary[2]))
        from_summary = {"command": summary[1], "run_in_background": True}
        for action in to_actions("Bash", input or from_summary):
            yield action, replace(outcome, cwd=real_cwd(payload))


def _recorded_input(payload: JsonObject, call_id: str) -> JsonObject | None:
    for record in recent_records(payload, call_id):
        match record:
            case {"message": {"content": [{"name": "Bash", "input": dict(input)}]}}:
                return input
    return None


def _project_folder_name(root: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", str(root))[:PROJECT_NAME_LIMIT]


def _typed_text(record: JsonObject, content: Any) -> str:
    """Return the text of a record if the user wrote it, not Claude Code or a parent agent."""
    if record["type"] != "user" or any(map(record.get, GENERATED_RECORD_FLAGS)):
        return ""
    blocks = content if isinstance(content, list) else [content]
    texts = (block.get("text") if isinstance(block, dict) else block for block in blocks)
    return "\n".join(text for text in texts if isinstance(text, str))


def _read_block(block: Any, record: Any, calls: OpenCalls, transcript: Transcript) -> None:
    match block:
        case {"type": "tool_use", "id": str(call_id), "name": str(tool)}:
            calls[call_id] = tool, block.get("input"), transcript.cwd
        case {"type": "tool_result", "tool_use_id": str(call_id)} if call_id in calls:
            tool, input, cwd = calls.pop(call_id)
            result, response = text_of(block.get("content")), record.get("toolUseResult")
            if block.get("is_error"):
                outcome = failure_outcome(tool, result)
            else:
                outcome = success_outcome(response if tool == "Bash" and response else result)
            transcript.add(call_id, to_actions(tool, input), outcome, cwd)
        case str() | {"type": "text"} if record["type"] == "user" and not record.get("isMeta"):
            transcript.new_turn |= not text_of(block).startswith(TASK_NOTIFICATION)
