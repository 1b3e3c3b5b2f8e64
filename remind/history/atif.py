"""Read the Agent Trajectory Interchange Format (ATIF).

ATIF is the JSON transcript format of Harbor, a framework that runs agents on benchmark tasks.
Any agent can be exported to ATIF, and its tool calls and results keep that agent's own form.
"""

import re
from dataclasses import replace
from typing import Any, get_args

from remind.core.actions import Ending, Outcome
from remind.core.errors import UsageError
from remind.core.text import one_line
from remind.hosts import all_hosts
from remind.hosts.common.results import exited, outcome_from_text, text_of
from remind.hosts.common.tool_calls import to_actions
from remind.hosts.common.transcript import Transcript


def read(version: str, steps: list[Any], transcript: Transcript) -> None:
    """Add the `steps` of a trajectory with this schema version to `transcript`."""
    if not re.fullmatch(r"ATIF-v1(\.\d+)*", version):
        raise UsageError(f"{one_line(version, 40)} needs a newer remind; upgrade remind to read it")
    for step in steps:
        match step:
            case {
                "source": "agent",
                "tool_calls": [*calls],
                "observation": {"results": [*results]},
            }:
                transcript.set_time(step.get("timestamp"))
                _read_calls(calls, [r for r in results if isinstance(r, dict)], transcript)
            case {"source": "user" | "agent" | "system" as source}:
                transcript.new_turn |= source == "user"
            case _:
                transcript.unknown_records += 1


def read_messages(trajectory: dict[str, Any], transcript: Transcript) -> None:
    """Add the user's messages to `transcript`, unless they are remind's own, and thus stored."""
    agent = trajectory.get("agent")
    name = text_of(agent.get("name")) if isinstance(agent, dict) else "atif"
    for step in trajectory["steps"] if name != "remind" else ():
        match step:
            case {"source": "user", "message": message}:
                transcript.set_time(step.get("timestamp"))
                transcript.add_message(name, trajectory.get("session_id"), text_of(message))


def _read_calls(calls: list[Any], results: list[dict[str, Any]], transcript: Transcript) -> None:
    """Match results to calls by id, or by position if there is exactly one result per call."""
    by_id = {text_of(result.get("source_call_id")): result for result in results}
    ordered = results if len(results) == len(calls) else [{}] * len(calls)
    for call, next_result in zip(calls, ordered, strict=True):
        match call:
            case {"tool_call_id": str(id), "function_name": str(tool)}:
                outcome = _outcome(tool, by_id.get(id, next_result))
                # The id is omitted: it only serves to find the calls that a forked session copied.
                transcript.add(
                    call_id="", actions=to_actions(tool, call.get("arguments")), outcome=outcome
                )
            case _:
                transcript.unknown_records += 1


def _outcome(tool: str, result: dict[str, Any]) -> Outcome:
    text = text_of(result.get("content"))
    match result.get("extra"):
        case {"ending": ending} if ending != "exited" and ending in get_args(Ending):
            return replace(exited(text, result["extra"].get("exit_code")), ending=ending)
        case {"exit_code": code} | {"returncode": code}:
            return exited(text, code)
    hosts = all_hosts().values()
    outcomes = (host.exported_outcome(tool, text, result.get("extra")) for host in hosts)
    return next(filter(None, outcomes), None) or outcome_from_text(text)
