"""Memory for any agent: one JSON object a line in, one out, in order."""

import json
from collections.abc import Iterator
from types import NoneType
from typing import Any, BinaryIO

from remind.core.actions import Action
from remind.core.errors import UsageError
from remind.core.text import one_line
from remind.memory.memory import Memory

LINE_LIMIT = 32_000_000  # Bytes.
KINDS = {str: "a string", int: "a whole number", dict: "an object", NoneType: "null"}

Json = dict[str, Any]


def serve(memory: Memory, requests: BinaryIO, replies: BinaryIO) -> None:
    """Answer every line until the input ends. A bad one gets an error, and changes nothing."""
    for line in _lines(requests):
        try:
            reply = answer(memory, _parse(line))
        except UsageError as error:
            reply = {"error": str(error)}
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()


def answer(memory: Memory, request: Json) -> Json:
    def field(name: str, *types: type) -> Any:
        value = request.get(name)
        if type(value) not in types or (type(value) is int and abs(value) >= 2**63):
            raise UsageError(f'"{name}" must be {" or ".join(KINDS[kind] for kind in types)}')
        return value

    match field("op", str):
        case "start":
            return {"recall": memory.start(field("task", str))}
        case "user":
            return {"recall": memory.user(field("text", str))}
        case "propose":
            advice = memory.propose(Action.of(field("action", dict)))
            said = advice.advisory
            advisory = said and {"id": said.id, "text": said.text}
            return {"advisory": advisory, "reminder": advice.reminder}
        case "result":
            action = Action.of(field("action", dict))
            exit_code, output = field("exit_code", int, NoneType), field("output", str, NoneType)
            return {
                "reminder": memory.result(
                    action, exit_code, output or "", field("cwd", str, NoneType)
                )
            }
        case "finish":
            return {"reminder": memory.finish(field("text", str, NoneType) or "")}
        case op:
            known = "start, user, propose, result or finish"
            raise UsageError(f'"op" must be {known}, not "{one_line(op, 40)}"')


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Of a line past the limit only the beginning is kept."""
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
