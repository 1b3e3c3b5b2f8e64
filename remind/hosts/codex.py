"""Codex as a host agent: its hooks and its transcripts, which it calls rollouts.

A recent rollout has an item for each completed command and patch, including those that the model
ran from a script. An older rollout has only the model's tool calls and their results.
"""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from remind.core.actions import Outcome
from remind.hosts.common.claude_style import ClaudeStyleHost, recent_records
from remind.hosts.common.host import JsonObject
from remind.hosts.common.results import exited, json_or_none, outcome_from_text, text_of
from remind.hosts.common.tool_calls import to_actions

if TYPE_CHECKING:
    from remind.hosts.common.transcript import Transcript, TranscriptFile

IGNORED_RECORD_TYPES = r"event_msg|response_item|compacted|world_state|token_usage_record"

# The tool and the input of each call that has no result yet, by the call's id.
OpenCalls = dict[str, tuple[str, Any]]


class Codex(ClaudeStyleHost):
    name = "codex"
    title = "Codex"
    program = "codex"
    next_steps = (
        "Codex silently skips hooks until you trust them. Start `codex` here, trust the folder,\n"
        "and then trust the hooks."
    )

    def hooks_file(self, root: Path | None) -> Path:
        if root:
            return root / ".codex/hooks.json"
        return _user_folder() / "hooks.json"

    def call_outcome(self, payload: JsonObject) -> Outcome:
        output = text_of(payload.get("tool_response"))
        if payload.get("tool_name") != "Bash":
            return outcome_from_text(output)
        # The payload has no exit status, but Codex has just written it to the rollout.
        call_id = text_of(payload.get("tool_use_id"))
        for record in recent_records(payload, call_id):
            match record:
                case {"payload": {"item": {"id": id, "exit_code": code}}} if id == call_id:
                    return exited(output, code)
        return exited(output, code=None)

    def find_transcripts(self, root: Path) -> list[Path]:
        from remind.hosts.common.transcript import started_in

        plain = set(_user_folder().glob("sessions/**/rollout-*.jsonl"))
        compressed = _user_folder().glob("sessions/**/rollout-*.jsonl.zst")
        # Both forms of a rollout exist while Codex converts it.
        candidates = plain.union(path for path in compressed if path.with_suffix("") not in plain)
        return sorted(path for path in candidates if started_in(root, path))

    def read_memories(self, root: Path) -> list[str]:
        from remind.hosts.common.memory_files import codex_memories

        return [*codex_memories(_user_folder() / "memories/MEMORY.md", root)]

    def recognises_transcript(self, file: TranscriptFile) -> bool:
        return any("payload" in record and "type" in record for record in file.first_records)

    def read_transcript(self, file: TranscriptFile, transcript: Transcript) -> None:
        calls: OpenCalls = {}
        session = _session_metadata(file)
        is_subagent = "subagent" in text_of(session.get("source"))
        for record in file.records(transcript):
            if not is_subagent and (text := _user_message(record)):
                transcript.set_time(record.get("timestamp"))
                transcript.add_message(self.name, session.get("id"), text)
            match record:
                case {"type": "event_msg", "payload": {"type": "item_completed", "item": {**item}}}:
                    transcript.set_time(record.get("timestamp"))
                    calls.pop(text_of(item.get("id")), None)
                    _read_item(item, transcript)
                case {"type": "response_item", "payload": {"call_id": str(call_id)} as payload}:
                    transcript.set_time(record.get("timestamp"))
                    _read_call(call_id, payload, calls, transcript)
                case {"type": "event_msg", "payload": {"type": "user_message"}}:
                    transcript.new_turn = True
                case {"type": "session_meta" | "turn_context", "payload": {"cwd": str(cwd)}}:
                    transcript.cwd = cwd
                case {"type": str(kind)} if re.fullmatch(IGNORED_RECORD_TYPES, kind):
                    pass
                case _:
                    transcript.unknown_records += 1


HOST = Codex()


def _user_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def _session_metadata(file: TranscriptFile) -> JsonObject:
    for record in file.first_records:
        match record:
            case {"type": "session_meta", "payload": dict(metadata)}:
                return metadata
    return {}


def _user_message(record: Any) -> str:
    """Return what the user typed. The model's input is not used, because Codex adds to it."""
    match record:
        case {"type": "event_msg", "payload": {"type": "user_message", "message": str(text)}}:
            return text
        case {"payload": {"type": "item_completed", "item": {"type": "UserMessage"} as item}}:
            return text_of(item.get("content"))
    return ""


def _read_item(item: dict[Any, Any], transcript: Transcript) -> None:
    """Read a completed item of a recent rollout."""
    call_id = text_of(item.get("id"))
    match item:
        case {"type": "UserMessage"}:
            transcript.new_turn = True
        case {"type": "CommandExecution", "status": "completed" | "failed"}:
            actions = to_actions("shell", {"command": item.get("command")})
            outcome = exited(text_of(item.get("aggregated_output")), item.get("exit_code"))
            cwd = unquote(text_of(item.get("cwd")).removeprefix("file://"))
            transcript.add(call_id, actions, outcome, cwd)
        case {"type": "FileChange", "status": "completed", "changes": {**changes}}:
            patch = "".join(_as_patch(str(path), change) for path, change in changes.items())
            transcript.add(call_id, to_actions("apply_patch", patch), exited(output="", code=0))


def _read_call(call_id: str, payload: Any, calls: OpenCalls, transcript: Transcript) -> None:
    """Read a tool call or its result. A result without an exit status is ignored."""
    match payload:
        case {"name": str(tool), "arguments": str(arguments)}:
            calls[call_id] = tool, json_or_none(arguments)
        case {"name": str(tool), "input": input}:
            calls[call_id] = tool, input
        case {"output": output} if call_id in calls:
            tool, input = calls.pop(call_id)
            outcome = outcome_from_text(text_of(output))
            folder = text_of(input.get("workdir")) if isinstance(input, dict) else ""
            if outcome.exit_code is not None:
                cwd = os.path.join(transcript.cwd, folder) if folder else ""
                transcript.add(call_id, to_actions(tool, input), outcome, cwd)


def _as_patch(path: str, change: Any) -> str:
    """Return one file's change in the input format of `apply_patch`."""
    match change:
        case {"type": "update", "unified_diff": str(diff)}:
            return f"*** Update File: {path}\n{diff.rstrip()}\n"
        case {"type": "add", "content": str(content)}:
            added = "".join(f"+{line}\n" for line in content.splitlines())
            return f"*** Add File: {path}\n{added}"
    return f"*** Delete File: {path}\n"
