"""mini-swe-agent's trajectories. Version 2 lists each reply's actions; version 1 has only text."""

import re
from typing import Any

from remind.core.actions import Outcome
from remind.importers.results import exited, from_text, text_of, timed_out
from remind.importers.transcript import Transcript

COMMAND = r"(?s)```(?:bash|mswea_bash_command)[ \t]*\n(.*?)\n```"


def read(messages: list[Any], transcript: Transcript) -> None:
    waiting: list[Any] = []
    for message in messages:
        match message:
            case {"extra": {"actions": [*actions]}}:
                waiting = actions
            case {"role": "assistant"}:
                commands = re.findall(COMMAND, text_of(message.get("content")))
                waiting = [{"command": commands[0]}] if len(commands) == 1 else []
            case {"role": "user" | "tool"} | {"type": "function_call_output"} if waiting:
                transcript.add("", "bash", waiting.pop(0), _outcome(message, transcript))
            case {"role": str(role)}:
                transcript.user_spoke |= role == "user"
            case _:
                transcript.unknown += 1


def _outcome(message: Any, transcript: Transcript) -> Outcome:
    extra = message.get("extra") if isinstance(message.get("extra"), dict) else {}
    transcript.note_time(extra.get("timestamp") or message.get("timestamp"))
    told = text_of(message.get("content") or message.get("output"))
    output = text_of(extra.get("raw_output"))
    if extra.get("exception_type") == "TimeoutExpired" or "</command> timed out" in told[:5000]:
        return timed_out(output)
    outcome = exited(output, extra["returncode"]) if "returncode" in extra else from_text(told)
    # With no status, this is a complaint about the reply, or the user's refusal.
    return Outcome(ending="skipped") if outcome.exit_code in (None, -1) else outcome
