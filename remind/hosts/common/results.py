"""Translate other agents' tool results to outcomes. Most state the exit status only in text."""

import json
import re
from typing import Any

from remind.core.actions import Outcome
from remind.core.text import clip

OUTPUT_LIMIT = 16_000  # Characters. Memory never reads more of an output than this.
TIMEOUT_EXIT_CODE = 124
# The headers that Claude Code, Codex and mini-swe-agent put before a command's output.
EXIT_STATUS_HEADER = (
    r"(?:Error: )?Exit code:? (-?\d{1,9})\b\n?(?:Wall time.*\n(?:Total .*\n)?Output:\n?)?"
    r"|(?:Chunk ID.*\n)?Wall time.*\nProcess exited with code (-?\d{1,9})\n(?:.*\n)??Output:\n?"
    r"|\s*<returncode>(-?\d{1,9})</returncode>\s*(?:<output>\n?)?"
)
STILL_RUNNING = r"(?:Chunk ID.*\n)?Wall time.*\nProcess running|Command running in background"
TIMED_OUT = r"(?m)^Command (?:timed out after|did not complete within)"


def text_of(content: Any) -> str:
    """Return the text of a string or of content blocks. Any other value is returned as JSON."""
    match content:
        case None:
            return ""
        case str(text) | {"text": str(text)} | {"file": {"content": str(text)}}:
            return text
        case {"type": "image"}:
            return "[image]"
        case [*parts]:
            return "\n".join(map(text_of, parts))
    return json.dumps(content, ensure_ascii=False)


def exited(output: str, code: Any) -> Outcome:
    """Return the outcome of a completed call. An invalid `code` means that it is unknown."""
    is_valid = type(code) is int and abs(code) < 2**32
    return Outcome(clip(output, OUTPUT_LIMIT), code if is_valid else None)


def timed_out(output: str) -> Outcome:
    """Return the outcome of a call that reached its time limit."""
    return Outcome(clip(output, OUTPUT_LIMIT), TIMEOUT_EXIT_CODE, "timeout")


def refused(reason: str) -> Outcome:
    """Return the outcome of a call that the host agent did not run."""
    return Outcome(clip(reason, OUTPUT_LIMIT), ending="refused")


def outcome_from_text(text: str) -> Outcome:
    """Parse the result that a model was sent. The exit status is unknown unless it is stated."""
    if header := re.match(EXIT_STATUS_HEADER, text):
        output = text[header.end() :].rstrip().removesuffix("</output>")
        code = int(header[header.lastindex or 0])
        return timed_out(output) if code and re.search(TIMED_OUT, output) else exited(output, code)
    if re.match(STILL_RUNNING, text):
        return Outcome(ending="background")
    fields: Any = json_or_none(text) if text.startswith("{") else None
    match fields:
        case {"returncode": -1, "exception_info": str(reason)}:
            return timed_out(reason) if "timed out" in reason else Outcome(ending="skipped")
        case {"returncode": code} | {"metadata": {"exit_code": code}}:
            return exited(text_of(fields.get("output") or fields.get("output_tail")), code)
    return exited(text, code=None)


def json_or_none(text: str) -> Any:
    """Parse JSON, or return None if `text` is not valid JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
