"""Claude Code's transcripts: JSON lines, in a folder for each directory that it was started in."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from remind.importers.results import claude_failure, claude_success, text_of
from remind.importers.transcript import Transcript

BOOKKEEPING = (
    r"api-request.*|attachment|system|summary|progress|result|queue-operation|last-prompt"
    r"|call-started|tools-used|cost-state|atis-latch|file-history-.*|.*-title|permission-mode"
)


def history(root: Path) -> list[Path]:
    """The transcripts of sessions that were started in `root` or below it, subagents' too."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    name = re.sub(r"[^A-Za-z0-9]", "-", str(root))[:200]  # A longer one is cut, and gets a hash.
    found = home.glob(f"projects/{name}*/**/*.jsonl")
    return sorted(path for path in found if _began_in(root, path))


def _began_in(root: Path, transcript: Path) -> bool:
    """The folder's name cannot tell `app/web` from its neighbour `app-web`."""
    try:
        with transcript.open("rb") as file:
            cwd = re.search(rb'"cwd": ?("(?:[^"\\]|\\.)*")', file.read(5_000_000))
        return bool(cwd and Path(json.loads(cwd[1])).is_relative_to(root))
    except (OSError, ValueError):
        return False


def recognises(record: dict[str, Any]) -> bool:
    return "sessionId" in record or "leafUuid" in record or "message" in record and "type" in record


def read(records: Iterable[Any], transcript: Transcript) -> None:
    calls: dict[str, tuple[str, Any, str]] = {}
    for record in records:
        match record:
            case {"type": "user" | "assistant", "message": {"content": content}}:
                transcript.note_time(record.get("timestamp"))
                transcript.cwd = text_of(record.get("cwd")) or transcript.cwd
                for block in content if isinstance(content, list) else [content]:
                    _read_block(block, record, calls, transcript)
            case {"type": str(kind)} if re.fullmatch(BOOKKEEPING, kind):
                pass
            case _:
                transcript.unknown += 1


def _read_block(
    block: Any, record: Any, calls: dict[str, tuple[str, Any, str]], transcript: Transcript
) -> None:
    match block:
        case {"type": "tool_use", "id": str(id), "name": str(tool)}:
            calls[id] = tool, block.get("input"), transcript.cwd
        case {"type": "tool_result", "tool_use_id": str(id)} if id in calls:
            tool, input, cwd = calls.pop(id)
            told, response = text_of(block.get("content")), record.get("toolUseResult")
            if block.get("is_error"):
                outcome = claude_failure(tool, told)
            else:
                outcome = claude_success(response if tool == "Bash" and response else told)
            transcript.add(id, tool, input, outcome, cwd)
        case str() | {"type": "text"} if record["type"] == "user" and not record.get("isMeta"):
            transcript.user_spoke |= not text_of(block).startswith("<task-notification>")
