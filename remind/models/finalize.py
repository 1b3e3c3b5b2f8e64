"""Turn a reply as it arrived into one that can be executed and sent back."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from remind.models import Block, Reply, Request, TransientError
from remind.models.blocks import blocks_of

TRUNCATED_STOP_REASONS = ("max_tokens", "model_context_window_exceeded")


def finalize(reply: Reply, request: Request) -> Reply:
    """Parse the reply's tool calls, and drop the blocks that the API would not accept back.

    A call that the output limit truncated gets an empty input.
    """
    if not reply.stop_reason:
        raise TransientError("The reply was cut off.")
    blocks = list(reply.content)
    if reply.stop_reason in TRUNCATED_STOP_REASONS and blocks and blocks[-1]["type"] != "text":
        truncated = blocks.pop()
        if truncated["type"] == "tool_use":
            blocks.append(truncated | {"input": {}})
    if reply.stop_reason in ("refusal", "schema_enforcement_failed"):
        blocks = [block for block in blocks if block["type"] != "tool_use"]
    blocks = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
    reply = replace(reply, content=tuple(map(parse_tool_input, with_unique_ids(blocks, request))))
    if reply.calls and reply.stop_reason == "end_turn":  # Some local servers report it this way.
        return replace(reply, stop_reason="tool_use")
    return reply


def parse_tool_input(block: Block) -> Block:
    """Return `block` with its input parsed, if it is a call whose input is still JSON text."""
    if block["type"] != "tool_use":
        return block
    if isinstance(value := block["input"], str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value.strip() or "{}", strict=False)
    if not (isinstance(value, dict) and block["name"] and isinstance(block["name"], str)):
        raise TransientError("The model wrote a malformed tool call.", retry_after=0, attempts=3)
    return block | {"input": value}


def with_unique_ids(blocks: list[Block], request: Request) -> Iterator[Block]:
    """Replace missing or reused call ids: some servers restart their numbering in each reply."""
    taken = {block.get("id") for message in request.messages for block in blocks_of(message)}
    for block in blocks:
        if block["type"] == "tool_use":
            id = block.get("id")
            if not id or not isinstance(id, str) or id in taken:
                block = block | {"id": os.urandom(5).hex()[:9]}
            taken.add(block["id"])
        yield block
