"""Read mini-swe-agent's trajectories.

Version 2 lists the actions of each reply. In version 1, a reply has its command in a code block.
"""

import re
from typing import Any

from remind.core.actions import Outcome
from remind.hosts.common.results import exited, outcome_from_text, text_of, timed_out
from remind.hosts.common.tool_calls import to_actions
from remind.hosts.common.transcript import Transcript

COMMAND_BLOCK = r"(?s)```(?:bash|mswea_bash_command)[ \t]*\n(.*?)\n```"


def read(messages: list[Any], transcript: Transcript) -> None:
    """Add the commands in a trajectory's `messages` to `transcript`."""
    open_calls: list[Any] = []
    for message in messages:
        match message:
            case {"extra": {"actions": [*actions]}}:
                open_calls = actions
            case {"role": "assistant"}:
                commands = re.findall(COMMAND_BLOCK, text_of(message.get("content")))
                open_calls = [{"command": commands[0]}] if len(commands) == 1 else []
            case {"role": "user" | "tool"} | {"type": "function_call_output"} if open_calls:
                outcome = _outcome(message, transcript)
                transcript.add(
                    call_id="", actions=to_actions("bash", open_calls.pop(0)), outcome=outcome
                )
            case {"role": str(role)}:
                transcript.new_turn |= role == "user"
            case _:
                transcript.unknown_records += 1


def _outcome(message: Any, transcript: Transcript) -> Outcome:
    extra = message.get("extra") if isinstance(message.get("extra"), dict) else {}
    transcript.set_time(extra.get("timestamp") or message.get("timestamp"))
    text = text_of(message.get("content") or message.get("output"))
    output = text_of(extra.get("raw_output"))
    if extra.get("exception_type") == "TimeoutExpired" or "</command> timed out" in text[:5000]:
        return timed_out(output)
    outcome = (
        exited(output, extra["returncode"]) if "returncode" in extra else outcome_from_text(text)
    )
    # A message without an exit status is a format error or the user's refusal, so nothing ran.
    return Outcome(ending="skipped") if outcome.exit_code in (None, -1) else outcome
