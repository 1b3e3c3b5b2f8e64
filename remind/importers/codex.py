"""Codex's rollouts: JSON lines.

Recent ones have an item for each command and patch that was completed, also where the model called
it from a script. Older ones have only the model's calls and what it was told.
"""

import os
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from remind.importers.results import exited, from_text, json_in, text_of
from remind.importers.transcript import Transcript

BOOKKEEPING = r"event_msg|response_item|compacted|world_state|token_usage_record"


def recognises(record: dict[str, Any]) -> bool:
    return "payload" in record and "type" in record


def read(records: Iterable[Any], transcript: Transcript) -> None:
    calls: dict[str, tuple[str, Any]] = {}
    for record in records:
        match record:
            case {"type": "event_msg", "payload": {"type": "item_completed", "item": {**item}}}:
                transcript.note_time(record.get("timestamp"))
                calls.pop(text_of(item.get("id")), None)
                _read_item(item, transcript)
            case {"type": "response_item", "payload": {"call_id": str(id)} as payload}:
                transcript.note_time(record.get("timestamp"))
                _read_call(id, payload, calls, transcript)
            case {"type": "event_msg", "payload": {"type": "user_message"}}:
                transcript.user_spoke = True
            case {"type": "session_meta" | "turn_context", "payload": {"cwd": str(cwd)}}:
                transcript.cwd = cwd
            case {"type": str(kind)} if re.fullmatch(BOOKKEEPING, kind):
                pass
            case _:
                transcript.unknown += 1


def _read_item(item: dict[Any, Any], transcript: Transcript) -> None:
    match item:
        case {"type": "UserMessage"}:
            transcript.user_spoke = True
        case {"type": "CommandExecution", "status": "completed" | "failed"}:
            outcome = exited(text_of(item.get("aggregated_output")), item.get("exit_code"))
            cwd = unquote(text_of(item.get("cwd")).removeprefix("file://"))
            transcript.add(item.get("id"), "shell", {"command": item.get("command")}, outcome, cwd)
        case {"type": "FileChange", "status": "completed", "changes": {**changes}}:
            patch = "".join(_as_patch(str(path), change) for path, change in changes.items())
            transcript.add(item.get("id"), "apply_patch", patch, exited("", 0))


def _read_call(
    id: str, payload: Any, calls: dict[str, tuple[str, Any]], transcript: Transcript
) -> None:
    match payload:
        case {"name": str(tool), "arguments": str(arguments)}:
            calls[id] = tool, json_in(arguments)
        case {"name": str(tool), "input": input}:
            calls[id] = tool, input
        case {"output": output} if id in calls:
            (tool, input), outcome = calls.pop(id), from_text(text_of(output))
            folder = text_of(input.get("workdir")) if isinstance(input, dict) else ""
            if outcome.exit_code is not None:
                cwd = os.path.join(transcript.cwd, folder) if folder else ""
                transcript.add(id, tool, input, outcome, cwd)


def _as_patch(path: str, change: Any) -> str:
    match change:
        case {"type": "update", "unified_diff": str(diff)}:
            return f"*** Update File: {path}\n{diff.rstrip()}\n"
        case {"type": "add", "content": str(content)}:
            return f"*** Add File: {path}\n" + "".join(f"+{s}\n" for s in content.splitlines())
    return f"*** Delete File: {path}\n"
