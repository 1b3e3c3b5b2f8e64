"""Find the parts of a request that a server rejects, from its error or with test requests."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from remind.agent.omission import MCP_PREFIX, Part, omit_from_request, parts_of, tool_part
from remind.models import Reply, Request, RequestRejected, Usage
from remind.models.errors import NO_IMAGE_SUPPORT

TEST_MAX_TOKENS = 16  # The lowest limit that every API accepts.
MAX_TESTS = 60
GREETING = {"role": "user", "content": [{"type": "text", "text": "Hello."}]}
TOOL_INDEX = re.compile(r"(?:function_declarations|tools)(?:\.|\[)(\d+)")
TOOL_LIMIT = re.compile(r"'tools'.*maximum length (\d+)")


def parts_named_in(error: str, request: Request) -> list[Part]:
    """Return the parts that an error message identifies, if it does."""
    tools = request.tools
    optional = [tool for tool in tools if tool["name"].startswith(MCP_PREFIX)]
    if limit := TOOL_LIMIT.search(error):
        return [tool_part(tool) for tool in optional[::-1][: max(len(tools) - int(limit[1]), 0)]]
    # Google nests the list of functions in `tools[0]`, so the last index counts.
    indexed = [tools[int(n)] for n in TOOL_INDEX.findall(error)[-1:] if int(n) < len(tools)]
    words = re.findall(r"[\w-]+", error)
    if named := [tool for tool in optional if tool in indexed or tool["name"] in words]:
        return [tool_part(tool) for tool in named]
    images = [part for part in parts_of(request) if part.kind == "image"]
    if NO_IMAGE_SUPPORT.search(error) or (len(images) == 1 and "image" in error.lower()):
        return images
    return []


class RejectionSearch:
    """Sends test requests that keep only some parts, and halves those that are rejected.

    A test that is rejected costs nothing, and the accepted ones have no part in common. A search
    therefore costs about as much as one uncached request, plus a small fixed amount for each test.
    """

    def __init__(self, request: Request, send: Callable[[Request], Reply]) -> None:
        self.parts = parts_of(request)
        self.usage = Usage()
        self._request, self._send = request, send
        self._tests = 0

    def rejects(self, kept: Sequence[Part]) -> bool:
        """Return whether the server rejects or refuses the request with only these parts."""
        omitted = {part.key for part in self.parts} - {part.key for part in kept}
        return self._is_rejected(omit_from_request(self._request, omitted))

    def rejects_any_history(self) -> bool:
        """Return whether the cause is outside the messages, for example in a setting."""
        return self._is_rejected(replace(self._request, messages=[GREETING]))

    def find(self, suspects: Sequence[Part]) -> list[Part]:
        """Return what to leave out of `suspects`, which are known to be rejected together."""
        if len(suspects) <= 1:
            return list(suspects)
        if self._tests >= MAX_TESTS:
            return []
        halves = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        if rejected := [half for half in halves if self.rejects(half)]:
            return [part for half in rejected for part in self.find(half)]
        # Each half is accepted alone. The usual cause is a limit on the number of images.
        images = [part for part in suspects if part.kind == "image"]
        return images[: (len(images) + 1) // 2]

    def _is_rejected(self, request: Request) -> bool:
        self._tests += 1
        try:
            reply = self._send(replace(request, max_tokens=TEST_MAX_TOKENS, cache_messages=False))
        except RequestRejected:
            return True
        self.usage += reply.usage
        return reply.stop_reason == "refusal"
