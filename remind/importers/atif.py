"""Harbor's Agent Trajectory Interchange Format. Results keep the wording of the agent that ran."""

import re
from dataclasses import replace
from typing import Any, get_args

from remind.core.actions import Ending, Outcome
from remind.core.errors import UsageError
from remind.core.text import one_line
from remind.importers.results import claude_failure, claude_success, exited, from_text, text_of
from remind.importers.transcript import Transcript


def read(version: str, steps: list[Any], transcript: Transcript) -> None:
    if not re.fullmatch(r"ATIF-v1(\.\d+)*", version):
        raise UsageError(f"{one_line(version, 40)} needs a newer remind")
    for step in steps:
        match step:
            case {
                "source": "agent",
                "tool_calls": [*calls],
                "observation": {"results": [*results]},
            }:
                transcript.note_time(step.get("timestamp"))
                _read_calls(calls, [r for r in results if isinstance(r, dict)], transcript)
            case {"source": "user" | "agent" | "system" as source}:
                transcript.user_spoke |= source == "user"
            case _:
                transcript.unknown += 1


def _read_calls(calls: list[Any], results: list[dict[str, Any]], transcript: Transcript) -> None:
    """Results that name no call go by their order. One screen for many calls belongs to none."""
    named = {text_of(result.get("source_call_id")): result for result in results}
    ordered = results if len(results) == len(calls) else [{}] * len(calls)
    for call, next_result in zip(calls, ordered, strict=True):
        match call:
            case {"tool_call_id": str(id), "function_name": str(tool)}:
                outcome = _outcome(tool, named.get(id, next_result))
                transcript.add("", tool, call.get("arguments"), outcome)
            case _:
                transcript.unknown += 1


def _outcome(tool: str, result: dict[str, Any]) -> Outcome:
    told = text_of(result.get("content"))
    match result.get("extra"):
        case {"ending": ending} if ending != "exited" and ending in get_args(Ending):
            return replace(exited(told, result["extra"].get("exit_code")), ending=ending)
        case {"exit_code": code} | {"returncode": code}:
            return exited(told, code)
        case {"tool_result_is_error": True}:
            return claude_failure(tool, told.removesuffix("\n\n[error] tool reported failure"))
        case {"tool_result_metadata": {"tool_use_result": response}}:
            return claude_success(response)
        case {"tool_result_is_error": False}:
            return claude_success(told)
    return from_text(told)
