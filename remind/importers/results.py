"""Other agents' tool results as outcomes. Few of them have a field for the exit status."""

import json
import re
from typing import Any

from remind.core.actions import Outcome
from remind.core.text import clip

OUTPUT_KEPT = 16_000  # Characters; more than anything in memory reads.
# How Claude Code, Codex and mini-swe-agent head a command's output.
STATUS = (
    r"(?:Error: )?Exit code:? (-?\d{1,9})\b\n?(?:Wall time.*\n(?:Total .*\n)?Output:\n?)?"
    r"|(?:Chunk ID.*\n)?Wall time.*\nProcess exited with code (-?\d{1,9})\n(?:.*\n)??Output:\n?"
    r"|\s*<returncode>(-?\d{1,9})</returncode>\s*(?:<output>\n?)?"
)
STILL_RUNNING = r"(?:Chunk ID.*\n)?Wall time.*\nProcess running|Command running in background"
TIMED_OUT = r"(?m)^Command (?:timed out after|did not complete within)"
# How Claude Code says that a call did not run.
NOT_RUN = (
    r"PreToolUse:|The user doesn't want|Permission (?:to|for) |Claude requested permission"
    r"|.*(?:requires? approval|was blocked|Cancelled: parallel|Sibling tool call errored)"
)


def text_of(content: Any) -> str:
    """The text in a string, in content blocks or in any other JSON."""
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
    """A `code` that is no exit status leaves the status unknown."""
    known = type(code) is int and abs(code) < 2**32
    return Outcome(clip(output, OUTPUT_KEPT), code if known else None)


def timed_out(output: str) -> Outcome:
    return Outcome(clip(output, OUTPUT_KEPT), 124, "timeout")


def from_text(text: str) -> Outcome:
    """What a model was told of a command, with the status if the text states it."""
    if head := re.match(STATUS, text):
        output = text[head.end() :].rstrip().removesuffix("</output>")
        code = int(head[head.lastindex or 0])
        return timed_out(output) if code and re.search(TIMED_OUT, output) else exited(output, code)
    if re.match(STILL_RUNNING, text):
        return Outcome(ending="background")
    fields: Any = json_in(text) if text.startswith("{") else None
    match fields:
        case {"returncode": -1, "exception_info": str(why)}:
            return timed_out(why) if "timed out" in why else Outcome(ending="skipped")
        case {"returncode": code} | {"metadata": {"exit_code": code}}:
            return exited(text_of(fields.get("output") or fields.get("output_tail")), code)
    return exited(text, None)


def claude_success(response: Any) -> Outcome:
    """Claude Code calls it a success when a command timed out, or `grep` or `diff` said no."""
    if not (isinstance(response, dict) and "stdout" in response):
        return exited(text_of(response), 0)
    output = "\n".join(filter(None, (text_of(response.get(key)) for key in ("stdout", "stderr"))))
    if response.get("timedOutAfterMs"):
        return timed_out(output)
    if response.get("interrupted"):
        return Outcome(ending="interrupted")
    if response.get("backgroundTaskId"):
        return Outcome(ending="background")
    return exited(output, 1 if response.get("returnCodeInterpretation") else 0)


def claude_failure(tool: str, error: str) -> Outcome:
    if "[Request interrupted by user" in error:
        return Outcome(ending="interrupted")
    if re.match(STATUS, error):
        return from_text(error)
    if re.match(TIMED_OUT, error):
        return timed_out(error)
    if re.match(NOT_RUN, error) or tool == "Bash" and error.startswith("<tool_use_error>"):
        return Outcome(ending="refused")
    return exited(re.sub(r"</?tool_use_error>", "", error), 1)


def json_in(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
