"""The sidecar protocol: each line of input is a JSON request, and gets one line of JSON back."""

import json
from collections.abc import Iterator
from types import NoneType
from typing import Any, BinaryIO

from remind.core.actions import Action, Outcome
from remind.core.errors import UsageError
from remind.core.text import one_line
from remind.memory.host_session import HostSession

LINE_LIMIT = 32_000_000  # Bytes.
TYPE_NAMES = {str: "a string", int: "a whole number", dict: "an object", NoneType: "null"}

Json = dict[str, Any]


def serve(memory: HostSession, requests: BinaryIO, replies: BinaryIO) -> None:
    """Reply to each line until the input ends. An invalid line gets an error and has no effect."""
    for line in _lines(requests):
        try:
            reply = _handle(memory, _parse(line))
        except UsageError as error:
            reply = {"error": str(error)}
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()


def _handle(memory: HostSession, request: Json) -> Json:
    """Return the reply to a request, or raise UsageError if the request is invalid."""

    def field(name: str, *types: type) -> Any:
        value = request.get(name)
        if type(value) not in types or (type(value) is int and abs(value) >= 2**63):
            raise UsageError(f'"{name}" must be {" or ".join(TYPE_NAMES[each] for each in types)}')
        return value

    match field("op", str):
        case "start":
            return {"recall": memory.begin_session(field("task", str))}
        case "user":
            return {"recall": memory.begin_later_turn(field("text", str))}
        case "propose":
            advice = memory.propose(Action.of(field("action", dict)))
            advisory = advice.advisory
            summary = {"id": advisory.id, "text": advisory.text} if advisory else None
            return {"advisory": summary, "reminder": advice.reminder}
        case "result":
            action = Action.of(field("action", dict))
            exit_code, output = field("exit_code", int, NoneType), field("output", str, NoneType)
            outcome = Outcome(output or "", exit_code, cwd=field("cwd", str, NoneType))
            return {"reminder": memory.record_step(action, outcome)}
        case "wrong":
            return {"note": memory.mark_wrong(field("text", str, NoneType) or "")}
        case "finish":
            return {"reminder": memory.finish(field("text", str, NoneType) or "")}
        case op:
            known = "start, user, propose, result, wrong or finish"
            raise UsageError(f'"op" must be {known}, not "{one_line(op, 40)}"')


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Yield each line. A line over the limit is truncated to one byte more than the limit."""
    while line := stream.readline(LINE_LIMIT + 1):
        rest = line
        while len(line) > LINE_LIMIT and rest and not rest.endswith(b"\n"):
            rest = stream.readline(1_000_000)
        yield line


def _parse(line: bytes) -> Json:
    if len(line) > LINE_LIMIT:
        raise UsageError(f"the line is longer than the limit of {LINE_LIMIT:,} bytes")
    try:
        request = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"not valid JSON: {one_line(str(error), 200)}") from None
    if not isinstance(request, dict):
        raise UsageError("a request must be a JSON object")
    return request
