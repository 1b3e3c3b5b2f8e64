"""The Chat Completions API, which many hosted and local servers offer."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from remind.models import Block, Message, OnDelta, Reply, Request, TransientError, Usage
from remind.models.blocks import (
    REASONING_FIELDS,
    data_url,
    opaque_fields,
    text_of,
    token_count,
    with_opaque,
)
from remind.models.chat_workarounds import WORKAROUNDS
from remind.models.known_models import base_name
from remind.models.remote import Body, RemoteModel

API = "chat"
STOP_REASONS = {
    "length": "max_tokens",
    "content_filter": "refusal",
    "sensitive": "refusal",
    "model_length": "model_context_window_exceeded",
    "model_context_window_exceeded": "model_context_window_exceeded",
}
FAILED_FINISH_REASONS = (
    "error",
    "network_error",
    "insufficient_system_resource",
    "abort",
    "function_call_filter",
)
STREAMED_FIELDS: dict[str, Literal["text", "thinking"]] = {
    **dict.fromkeys(REASONING_FIELDS, "thinking"),
    "content": "text",
    "refusal": "text",
}
# Any other field of a message or a call is opaque.
MESSAGE_FIELDS = (*STREAMED_FIELDS, "role", "index", "tool_calls", "function_call", "annotations")
CALL_FIELDS = ("index", "id", "type", "function")


class ChatModel(RemoteModel):
    workarounds = WORKAROUNDS

    def create_client(self, sdk: Any, **options: Any) -> Any:
        return sdk.OpenAI(**options)

    def build_body(self, request: Request) -> Body:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body: Body = {
            "model": self.name,
            "messages": system + [new for old in request.messages for new in translate(old)],
            "max_tokens": request.max_tokens,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if request.tools:
            body["tools"] = [function(tool) for tool in request.tools]
        if request.effort:
            body["reasoning_effort"] = request.effort
        if request.cache_messages and base_name(self.name).startswith("claude-"):
            body["cache_control"] = {"type": "ephemeral"}  # Other models cache by themselves.
        return body

    def send(self, client: Any, body: Body) -> Any:
        return client.chat.completions.with_streaming_response.create(
            model=self.name, messages=[], stream=True, extra_body=body
        )

    def as_events(self, reply: Body) -> list[Body]:
        choice = reply["choices"][0]
        calls = enumerate(choice["message"].get("tool_calls") or ())
        delta = choice["message"] | {"tool_calls": [call | {"index": n} for n, call in calls]}
        whole = {"delta": delta, "finish_reason": choice.get("finish_reason") or "stop"}
        return [{"choices": [whole], "usage": reply.get("usage")}]

    def read_stream(self, events: Iterator[Body], request: Request, on_delta: OnDelta) -> Reply:
        message = StreamedMessage(on_delta)
        finish_reason = ""
        counts: Body = {}
        event: Body = {}
        for event in events:
            counts = event.get("usage") or counts
            for choice in filter(None, event.get("choices") or ()):
                message.add(choice.get("delta") or {})
                finish_reason = choice.get("finish_reason") or finish_reason
        if event.get("usage") and not event.get("choices"):  # It is only sent after a whole reply.
            finish_reason = finish_reason or "stop"
        # Gemini adds a detail, as in "content_filter: RECITATION".
        reason, _, detail = str(finish_reason).partition(": ")
        if reason in FAILED_FINISH_REASONS:
            raise TransientError(f"{self.endpoint.host} abandoned the reply ({finish_reason}).")
        refusal = message.text("refusal")
        stop_reason = "refusal" if refusal else STOP_REASONS.get(reason, "end_turn")
        usage = read_usage(counts)
        return Reply(message.blocks(), reason and stop_reason, usage, self.name, refusal or detail)


class StreamedMessage:
    """Assembles an assistant message from its deltas."""

    def __init__(self, on_delta: OnDelta) -> None:
        self._on_delta = on_delta
        self._pieces: dict[str, list[str]] = defaultdict(list)
        self._call_fragments: list[Body] = []
        self._opaque: Body = {}

    def add(self, delta: Body) -> None:
        if delta.get("reasoning_content"):  # Some servers send it under both names.
            delta.pop("reasoning", None)
        if isinstance(delta.get("content"), list):
            delta["content"] = text_of(delta["content"])
        for field, kind in STREAMED_FIELDS.items():
            if isinstance(piece := delta.get(field), str):
                self._pieces[field].append(piece)  # Even empty reasoning has to be sent back.
                if piece:
                    self._on_delta(kind, piece)
        self._call_fragments += filter(None, delta.get("tool_calls") or ())
        merge_opaque(self._opaque, delta, known=MESSAGE_FIELDS)

    def text(self, field: str) -> str:
        return "".join(self._pieces.get(field, ()))

    def blocks(self) -> tuple[Block, ...]:
        blocks = [
            {"type": "thinking", "thinking": self.text(field), "signature": field}
            for field in REASONING_FIELDS
            if field in self._pieces
        ]
        if self._opaque:
            empty = {"type": "thinking", "thinking": "", "signature": ""}
            blocks.append(with_opaque(empty, API, self._opaque))
        blocks.append({"type": "text", "text": self.text("content")})
        return (*blocks, *join_calls(self._call_fragments))


def merge_opaque(fields: Body, fragment: Body, known: Sequence[str] = ()) -> None:
    """Add a streamed fragment's unknown fields to those that arrived earlier."""
    for name, value in fragment.items():
        if name in known or value is None:
            continue
        match fields.get(name), value:
            case dict(earlier), dict():
                merge_opaque(earlier, value)
            case _, list():
                extend_details(fields.setdefault(name, []), value)
            case str(earlier), str() if earlier != value:
                fields[name] = earlier + value
            case _:
                fields[name] = value


def extend_details(details: list[Any], fragments: list[Any]) -> None:
    """Extend a list such as `reasoning_details`, in which one entry's text arrives in pieces."""
    for fragment in fragments:
        match details[-1:], fragment:
            case [{"type": "reasoning.text" | "reasoning.summary" as kind} as last], dict() if (
                fragment.get("type"),
                fragment.get("index"),
            ) == (kind, last.get("index")):
                field = kind.removeprefix("reasoning.")
                text = (last.get(field) or "") + (fragment.get(field) or "")
                last |= {name: value for name, value in fragment.items() if value} | {field: text}
            case _:
                details.append(fragment)


def function(tool: Body) -> Body:
    """Convert a tool schema to a Chat Completions function definition."""
    described = {"name": tool["name"], "description": tool.get("description", "")}
    return {"type": "function", "function": {**described, "parameters": tool["input_schema"]}}


def translate(message: Message) -> Iterator[Message]:
    """Convert one Messages API message to one or more Chat Completions messages."""
    content = message["content"]
    if isinstance(content, str):
        yield message
    elif message["role"] == "assistant":
        yield from_assistant(content)
    else:
        yield from from_user(content)


def from_assistant(blocks: list[Block]) -> Message:
    message: Message = {"role": "assistant", "content": text_of(blocks)}
    for block in blocks:
        if block["type"] == "tool_use":
            arguments = json.dumps(block["input"], ensure_ascii=False)
            call = {"name": block["name"], "arguments": arguments}
            calls = message.setdefault("tool_calls", [])
            standard = {"id": block["id"], "type": "function", "function": call}
            calls.append(standard | opaque_fields(block, API))
        elif block.get("signature") in REASONING_FIELDS:
            message[block["signature"]] = block["thinking"]
        else:
            message |= opaque_fields(block, API)
    return message


def from_user(blocks: list[Block]) -> Iterator[Message]:
    """Yield tool results first. They can hold only text, so images follow in a user message."""
    rest: list[Block] = []
    for block in blocks:
        if block["type"] != "tool_result":
            rest.append(block)
            continue
        result = block.get("content", "")
        if not isinstance(result, str):
            rest += [part for part in result if part["type"] == "image"]
            result = text_of(result) or "The image follows."
        yield {"role": "tool", "tool_call_id": block["tool_use_id"], "content": result}
    if any(block["type"] == "image" for block in rest):
        yield {"role": "user", "content": [content_part(block) for block in rest]}
    elif rest:
        yield {"role": "user", "content": text_of(rest)}


def content_part(block: Block) -> Body:
    if block["type"] == "text":
        return {"type": "text", "text": block["text"]}
    return {"type": "image_url", "image_url": {"url": data_url(block)}}


def join_calls(fragments: list[Body]) -> list[Block]:
    """Assemble streamed fragments into tool calls.

    A fragment extends the latest call with the same index, unless it has a name and a new id.
    """
    calls: list[tuple[Block, Body]] = []  # Each with its opaque fields.
    latest: dict[object, tuple[Block, Body]] = {}
    for fragment in fragments:
        part, id = fragment.get("function") or {}, fragment.get("id") or ""
        index = fragment.get("index")
        if index not in latest or (part.get("name") and id and id != latest[index][0]["id"]):
            latest[index] = {"type": "tool_use", "id": id, "name": "", "input": ""}, {}
            calls.append(latest[index])
        call, opaque = latest[index]
        merge_opaque(opaque, fragment, known=CALL_FIELDS)
        arguments = "" if part.get("arguments") is None else part["arguments"]
        call["name"] = call["name"] or part.get("name") or ""
        call["input"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
    return [with_opaque(call, API, opaque) for call, opaque in calls]


def read_usage(counts: Body) -> Usage:
    details = counts.get("prompt_tokens_details")
    read, written = (
        token_count(details, "cached_tokens"),
        token_count(details, "cache_write_tokens"),
    )
    prompt = token_count(counts, "prompt_tokens")
    # Gemini counts its thinking only in the total.
    output = max(
        token_count(counts, "completion_tokens"), token_count(counts, "total_tokens") - prompt
    )
    cost = counts.get("cost")  # OpenRouter reports it, in dollars.
    dollars = cost if isinstance(cost, float) and 0 < cost < math.inf else 0.0
    return Usage(max(prompt - read - written, 0), output, read, written, dollars)
