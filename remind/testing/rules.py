"""The requests that the real APIs reject with status 400. Each check yields error messages."""

import base64
import hashlib
import json
import re
import struct
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from remind.models import Block, Message
from remind.testing.script import Body

THINKING_TYPES = ("thinking", "redacted_thinking")
SAMPLING_REMOVED_VERSION = "2026-10-21"  # The first API version without sampling options.
IDENTIFIER = re.compile(r"[a-zA-Z0-9_-]+")
PROPERTY_NAME = "^[a-zA-Z0-9_.-]{1,64}$"
BLOCK_FIELDS = {
    *("type", "cache_control", "text", "citations", "source", "thinking", "signature", "data"),
    *("id", "name", "input", "caller", "tool_use_id", "content", "is_error"),
}


def blocks_of(content: str | list[Block]) -> list[Block]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def check_messages(body: Body, version: str, paused: list[Block] | None) -> Iterator[str]:
    """Check a Messages API request.

    `paused` is the content of a reply that ended with `pause_turn`. It is the only assistant
    message that may come last.
    """
    yield from check_options(body, version)
    tools, messages = body.get("tools", []), body["messages"]
    yield from check_tool_names([tool["name"] for tool in tools])
    yield from check_property_names(tools)
    yield from check_roles(messages, paused)
    blocks = [*blocks_of(body.get("system") or [])]
    blocks += [block for message in messages for block in blocks_of(message["content"])]
    yield from check_blocks(blocks)
    for block in blocks:
        yield from (f"{key}: Extra inputs are not permitted" for key in block.keys() - BLOCK_FIELDS)
    yield from check_images(blocks)
    if sum("cache_control" in part for part in (body, *tools, *blocks)) > 4:
        yield "A maximum of 4 blocks with cache_control may be provided."
    yield from check_pairing(messages)
    if any(block["type"] == "thinking" for block in blocks):
        yield from check_thinking(body)


def check_options(body: Body, version: str) -> Iterator[str]:
    for key in ("model", "max_tokens", "messages"):
        if not body.get(key):
            yield f"{key}: Field required"
    for key in ("temperature", "top_p", "top_k"):
        if key in body and version >= SAMPLING_REMOVED_VERSION:
            yield f"{key}: Extra inputs are not permitted"
    if body.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "tool_choice: this model supports only auto and none"


def check_roles(messages: list[Message], paused: list[Block] | None) -> Iterator[str]:
    if messages[0]["role"] == "system":
        yield "messages.0: a system message cannot come first"
    if messages[-1]["role"] == "assistant" and messages[-1]["content"] != paused:
        yield "This model does not support assistant message prefill."
    for index, message in enumerate(messages):
        if message["role"] not in ("user", "assistant", "system"):
            yield f"messages.{index}.role: unknown role"
        if not message["content"] and message["role"] != "system":
            yield f"messages.{index}: all messages must have non-empty content"


def check_tool_names(names: list[str]) -> Iterator[str]:
    if len(set(names)) < len(names):
        yield "tools: Tool names must be unique."
    for name in names:
        if len(name) > 64 or not IDENTIFIER.fullmatch(name):
            yield f"tools: {name!r} should match pattern '^[a-zA-Z0-9_-]{{1,64}}$'"


def check_property_names(tools: list[Body]) -> Iterator[str]:
    for index, tool in enumerate(tools):
        names = tool.get("input_schema", {}).get("properties", {})
        if not all(re.fullmatch(PROPERTY_NAME, name) for name in names):
            yield (
                f"tools.{index}.custom.input_schema.properties: "
                f"Property keys should match pattern '{PROPERTY_NAME}'"
            )


def check_images(blocks: list[Block]) -> Iterator[str]:
    """Check results that hold an image, and the size of PNG images."""
    parts = list(blocks)
    for block in blocks:
        if block["type"] == "tool_result" and isinstance(block.get("content"), list):
            parts += block["content"]
            if block.get("is_error") and any(part["type"] != "text" for part in block["content"]):
                yield "tool_result: all content must be type `text` if `is_error` is true"
    sources = [part["source"] for part in parts if part["type"] == "image"]
    limit = 2000 if len(sources) > 20 else 8000
    for source in sources:
        header = base64.b64decode(source["data"][:32])
        if header[1:4] == b"PNG" and max(struct.unpack_from(">II", header, 16)) > limit:
            yield f"At least one of the image dimensions exceed max allowed size: {limit} pixels"


def check_blocks(blocks: list[Block]) -> Iterator[str]:
    ids = set()
    for block in blocks:
        match block["type"]:
            case "text" if not block["text"].strip():
                yield "text content blocks must contain non-whitespace text"
            case "tool_use":
                if block["id"] in ids or not IDENTIFIER.fullmatch(block["id"]):
                    yield f"tool_use ids must be unique and well formed: {block['id']!r}"
                if not isinstance(block["input"], dict):
                    yield "tool_use.input: Input should be a valid dictionary"
                ids.add(block["id"])
            case "tool_result":
                if block.get("is_error") and not block.get("content"):
                    yield "tool_result: content cannot be empty if `is_error` is true"
                if isinstance(block.get("content"), list):
                    yield from check_blocks(block["content"])
            case kind if kind in THINKING_TYPES and "cache_control" in block:
                yield "cache_control cannot be set on a thinking block"


def check_pairing(messages: list[Message]) -> Iterator[str]:
    """Check that each tool call has a result. Consecutive messages of one role count as one."""
    unanswered: list[str] = []
    previous_role = ""
    for role, run in groupby(messages, lambda message: message["role"]):
        blocks = [block for message in run for block in blocks_of(message["content"])]
        if (role, previous_role) in (("system", "assistant"), ("user", "system")):
            yield "a system message must follow a user turn, and be last or precede the assistant"
        leading = [block.get("tool_use_id") for block in blocks[: len(unanswered)]]
        if missing := [id for id in unanswered if id not in leading]:
            yield (
                "`tool_use` ids were found without `tool_result` blocks immediately after: "
                + ", ".join(missing)
            )
        for block in blocks[len(unanswered) :]:
            if block["type"] == "tool_result":
                yield f"unexpected `tool_use_id` in `tool_result` blocks: {block['tool_use_id']}"
        unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
        previous_role = role


class ConversationHash:
    """A running hash of a conversation, to which thinking signatures are bound."""

    def __init__(self, body: Body) -> None:
        self.hash = hashlib.sha256()
        self.add("system", blocks_of(body.get("system") or []))
        self.add("tools", body.get("tools", []))

    def add(self, role: str, blocks: list[Block]) -> None:
        for block in blocks:
            if block.get("type") not in THINKING_TYPES:
                bound = {key: value for key, value in block.items() if key != "cache_control"}
                self.hash.update(json.dumps([role, bound], sort_keys=True).encode())

    def sign(self, text: str) -> str:
        return f"{self.hash.hexdigest()[:16]}.{hashlib.sha256(text.encode()).hexdigest()[:16]}"

    @classmethod
    def after(cls, body: Body) -> "ConversationHash":
        conversation = cls(body)
        for message in body["messages"]:
            conversation.add(message["role"], blocks_of(message["content"]))
        return conversation


def check_thinking(body: Body) -> Iterator[str]:
    conversation = ConversationHash(body)
    for index, message in enumerate(body["messages"]):
        blocks = blocks_of(message["content"])
        for block in blocks:
            if block["type"] == "thinking":
                history, _, text = conversation.sign(block["thinking"]).partition(".")
                if not block["signature"].endswith(text):
                    yield f"messages.{index}: Invalid `signature` in `thinking` block"
                if not block["signature"].startswith(history):
                    yield f"messages.{index}: `thinking` block is bound to a different conversation"
        conversation.add(message["role"], blocks)


def check_chat(body: Body) -> Iterator[str]:
    """Check a Chat Completions request."""
    for key in ("model", "messages"):
        if not body.get(key):
            yield f"Missing required parameter: '{key}'."
    if body.get("tools") == []:
        yield "Invalid 'tools': empty array."
    yield from check_tool_names([tool["function"]["name"] for tool in body.get("tools", [])])
    yield from check_chat_messages(body["messages"])


def check_chat_messages(messages: list[Message]) -> Iterator[str]:
    unanswered: list[Any] = []
    for message in messages:
        content, calls = message.get("content"), message.get("tool_calls", [])
        if content is None and not calls:
            yield "Invalid value for 'content': expected a string, got null."
        if message["role"] != "tool":
            if unanswered:
                break
            unanswered = [call["id"] for call in calls]
        elif message["tool_call_id"] not in unanswered:
            yield "A message with role 'tool' must answer a preceding message's 'tool_calls'."
        elif any(part["type"] != "text" for part in blocks_of(message["content"])):
            yield "Images are only allowed in messages with role 'user'."
        else:
            unanswered.remove(message["tool_call_id"])
    if unanswered:
        yield f"These tool_call_ids did not have response messages: {', '.join(unanswered)}"


def check_responses(body: Body) -> Iterator[str]:
    """Check a Responses API request."""
    for key in ("model", "input"):
        if not body.get(key):
            yield f"Missing required parameter: '{key}'."
    if body.get("max_output_tokens", 16) < 16:
        yield "Invalid 'max_output_tokens': integer below minimum value."
    tools = [tool for tool in body.get("tools", []) if tool["type"] == "function"]
    yield from check_tool_names([tool["name"] for tool in tools])
    items: list[Body] = body["input"]
    calls, outputs = (
        {item["call_id"] for item in items if item.get("type") == kind}
        for kind in ("function_call", "function_call_output")
    )
    yield from (f"No tool output found for function call {id}." for id in calls - outputs)
    yield from (f"No tool call found for function call output {id}." for id in outputs - calls)
    for item, following in zip(items, [*items[1:], {}], strict=True):
        if item.get("type") == "reasoning":
            yield from check_reasoning_item(item, following)


def check_reasoning_item(item: Body, following: Body) -> Iterator[str]:
    if not item.get("encrypted_content"):
        yield f"Item {item['id']!r} not found. Items are not persisted when `store` is false."
    elif item["encrypted_content"] != encrypt(item["id"]):
        yield f"The encrypted content for item {item['id']} could not be verified."
    if "id" not in following:
        yield f"Item {item['id']!r} was provided without its required following item."


def encrypt(text: str) -> str:
    """Return a value that stands for a server's opaque state, and that can be checked later."""
    return hashlib.sha256(text.encode()).hexdigest()[:24]
