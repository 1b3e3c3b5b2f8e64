"""The parts of a request that can be left out, so that a server accepts the rest.

A part is a text, an image, a tool call's input, a tool's result or an MCP tool's definition. Its
key is stored in the session log.
"""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from remind.core.text import one_line
from remind.models import Block, Message, Request, ToolSchema
from remind.models.blocks import without_thinking

PartKind = Literal["text", "image", "call", "result", "tool"]

PLACEHOLDER = "<remind-notice>\nLeft out: the model's server did not accept {}.\n</remind-notice>"
TEXT_PLACEHOLDER = PLACEHOLDER.format("this text")
IMAGE_PLACEHOLDER = PLACEHOLDER.format("this image")
RESULT_PLACEHOLDER = PLACEHOLDER.format("this output. The call did run. Do not repeat it as it was")
MCP_PREFIX = "mcp__"


@dataclass(frozen=True)
class Part:
    kind: PartKind
    key: str
    description: str  # For the user.


def part_key(kind: PartKind, identity: str) -> str:
    """Return the key for a text, an image's data, a call's id or a tool's name."""
    return f"{kind}:{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:16]}"


def tool_part(tool: ToolSchema) -> Part:
    return Part("tool", part_key("tool", tool["name"]), f"the tool {tool['name']}")


def parts_of(request: Request) -> list[Part]:
    """Return the parts that are still in the request, oldest first."""
    tools = [tool_part(tool) for tool in request.tools if tool["name"].startswith(MCP_PREFIX)]
    blocks = [block for message in request.messages for block in message["content"]]
    return list(dict.fromkeys([*tools, *parts_in(blocks)]))


def parts_in(blocks: Sequence[Block]) -> Iterator[Part]:
    for block in blocks:
        match block:
            case {"type": "text", "text": text} if text not in (
                TEXT_PLACEHOLDER,
                IMAGE_PLACEHOLDER,
            ):
                yield Part("text", part_key("text", text), f"the text “{one_line(text, 60)}”")
            case {"type": "image", "source": {"data": data}}:
                yield Part("image", part_key("image", data), "an image")
            case {"type": "tool_use", "id": id, "name": name, "input": input} if input:
                yield Part("call", part_key("call", id), f"the input of a call to {name}")
            case {"type": "tool_result", "tool_use_id": id, "content": content}:
                inner = [{"type": "text", "text": content}] if isinstance(content, str) else content
                if (text := inner[0]["text"]) != RESULT_PLACEHOLDER:
                    yield Part(
                        "result", part_key("result", id), f"the output “{one_line(text, 60)}”"
                    )
                yield from parts_in(inner[1:])


def omit_from_request(request: Request, keys: Collection[str]) -> Request:
    """Return the request without those parts, and without the thinking that depends on them."""
    messages = [without_thinking(omit_from_message(each, keys)) for each in request.messages]
    return replace(request, messages=messages, tools=omit_from_tools(request.tools, keys))


def omit_from_tools(tools: Sequence[ToolSchema], keys: Collection[str]) -> tuple[ToolSchema, ...]:
    return tuple(tool for tool in tools if tool_part(tool).key not in keys)


def omit_from_message(message: Message, keys: Collection[str]) -> Message:
    return {**message, "content": omit_from_blocks(message["content"], keys)}


def omit_from_blocks(blocks: Sequence[Block], keys: Collection[str]) -> list[Block]:
    """Replace the parts with placeholders. Every call keeps its result."""
    return [_omit_from_block(block, keys) for block in blocks]


def _omit_from_block(block: Block, keys: Collection[str]) -> Block:
    match block:
        case {"type": "text", "text": text} if part_key("text", text) in keys:
            return block | {"text": TEXT_PLACEHOLDER}
        case {"type": "image", "source": {"data": data}} if part_key("image", data) in keys:
            return {"type": "text", "text": IMAGE_PLACEHOLDER}
        case {"type": "tool_use", "id": id} if part_key("call", id) in keys:
            return block | {"input": {}}
        case {"type": "tool_result", "tool_use_id": id, "content": [text, *images]}:
            if part_key("result", id) in keys:
                text = text | {"text": RESULT_PLACEHOLDER}
            return block | {"content": [text, *omit_from_blocks(images, keys)]}
        case {"type": "tool_result", "tool_use_id": id} if part_key("result", id) in keys:
            return block | {"content": RESULT_PLACEHOLDER}
    return block
