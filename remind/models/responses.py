"""OpenAI's Responses API. The server stores nothing, so each request carries the reasoning."""

import json
from collections.abc import Iterator
from typing import Any, Literal

from remind.models import Block, Message, OnDelta, Reply, Request, ToolSchema, Usage
from remind.models.blocks import (
    blocks_of,
    data_url,
    opaque_fields,
    portable_id,
    token_count,
    with_opaque,
)
from remind.models.errors import ApiError
from remind.models.remote import Body, RemoteModel
from remind.models.workarounds import omit

API = "responses"
MAX_CALL_ID_LENGTH = 64
DELTA_KINDS: dict[str, Literal["text", "thinking"]] = {
    "response.output_text.delta": "text",
    "response.refusal.delta": "text",
    "response.reasoning_summary_text.delta": "thinking",
    "response.reasoning_text.delta": "thinking",
}


class ResponsesModel(RemoteModel):
    workarounds = (
        omit("reasoning.summary", r"reasoning.summar"),
        omit("reasoning.effort", r"reasoning.effort|Supported values are: .*'high'"),
        omit("include", r"Encrypted content is not supported|'include"),
    )

    def create_client(self, sdk: Any, **options: Any) -> Any:
        return sdk.OpenAI(**options)

    def build_body(self, request: Request) -> Body:
        body: Body = {
            "model": self.name,
            "input": [item for message in request.messages for item in to_items(message)],
            "max_output_tokens": request.max_tokens,
            "reasoning": {"summary": "auto"},
            "include": ["reasoning.encrypted_content"],
            "store": False,
            "stream": True,
        }
        if request.system:
            body["instructions"] = request.system
        if request.tools:
            body["tools"] = [function(tool) for tool in request.tools]
        if request.effort:
            body["reasoning"]["effort"] = request.effort
        return body

    def send(self, client: Any, body: Body) -> Any:
        return client.responses.with_streaming_response.create(stream=True, extra_body=body)

    def as_events(self, reply: Body) -> list[Body]:
        return [{"type": "response.completed", "response": reply | {"output": reply["output"]}}]

    def read_stream(self, events: Iterator[Body], request: Request, on_delta: OnDelta) -> Reply:
        items: list[Body] = []
        response: Body = {}
        for event in events:
            match event:
                case {"type": kind, "delta": str(piece)} if kind in DELTA_KINDS:
                    on_delta(DELTA_KINDS[kind], piece)
                case {"type": "response.reasoning_summary_part.done"}:
                    on_delta("thinking", "\n\n")
                case {"type": "response.output_item.done", "item": item}:
                    items.append(item)
                case {"type": "response.completed" | "response.incomplete"}:
                    response = event["response"]
                case {"type": "response.failed" | "error"}:
                    raise ApiError.parse(200, event.get("response", event), {})
        items = items or response.get("output") or []
        refusal = "".join(part.get("refusal", "") for item in items for part in parts_of(item))
        return Reply(
            tuple(block for item in items if (block := to_block(item))),
            stop_reason(response, refused=bool(refusal)),
            read_usage(response.get("usage") or {}),
            self.name,
            refusal,
        )


def function(tool: ToolSchema) -> Body:
    return {
        "type": "function",
        "name": tool["name"],
        "description": tool.get("description", ""),
        "parameters": tool["input_schema"],
        "strict": False,  # The default would make the model fill in every optional parameter.
    }


def to_items(message: Message) -> Iterator[Body]:
    """Convert one Messages API message to input items."""
    blocks = blocks_of(message)
    if message["role"] == "assistant":
        yield from (item for block in blocks if (item := assistant_item(block)))
        return
    for block in blocks:
        if block["type"] == "tool_result":
            result = block.get("content", "")
            output = result if isinstance(result, str) else [input_part(part) for part in result]
            call = call_id(block["tool_use_id"])
            yield {"type": "function_call_output", "call_id": call, "output": output}
    if rest := [input_part(block) for block in blocks if block["type"] != "tool_result"]:
        yield {"role": "user", "content": rest}


def assistant_item(block: Block) -> Body:
    """Return the item that a block came from. Another API's thinking has none."""
    fields = opaque_fields(block, API)
    match block["type"]:
        case "tool_use":
            arguments = json.dumps(block["input"], ensure_ascii=False)
            call = {"call_id": call_id(block["id"]), "name": block["name"], "arguments": arguments}
            return {"type": "function_call", **call, **fields}
        case "text" if "id" in fields:
            part = {"type": "output_text", "text": block["text"], "annotations": []}
            message = {"type": "message", "role": "assistant", "status": "completed"}
            return {**message, "content": [part], **fields}
        case "text":
            return {"role": "assistant", "content": block["text"], **fields}
    # The server could only look up a reasoning item without content by its id.
    return fields if fields.get("encrypted_content") or fields.get("content") else {}


def input_part(block: Block) -> Body:
    if block["type"] == "image":
        return {"type": "input_image", "image_url": data_url(block), "detail": "auto"}
    return {"type": "input_text", "text": block["text"]}


def call_id(original: str) -> str:
    return original if len(original) <= MAX_CALL_ID_LENGTH else portable_id(original)


def to_block(item: Body) -> Block | None:
    """Convert an output item to a block, or return None if remind has no use for it."""

    def keeping(block: Block, *names: str) -> Block:
        return with_opaque(block, API, {n: item[n] for n in names if item.get(n) is not None})

    match item["type"]:
        case "message":
            text = "".join(part.get("text", "") for part in parts_of(item))
            return keeping({"type": "text", "text": text}, "id", "phase")
        case "function_call":
            call = {"id": item.get("call_id"), "name": item["name"], "input": item["arguments"]}
            return keeping({"type": "tool_use", **call}, "id")
        case "reasoning":
            text = "\n\n".join(part["text"] for part in item.get("summary") or parts_of(item))
            block = {"type": "thinking", "thinking": text, "signature": ""}
            return keeping(block, "type", "id", "summary", "content", "encrypted_content")
    return None


def parts_of(item: Body) -> list[Body]:
    return item.get("content") or []


def stop_reason(response: Body, *, refused: bool) -> str:
    """Return the Messages API's name for why the response ended, or "" if it did not end."""
    if not response:
        return ""
    why_incomplete = (response.get("incomplete_details") or {}).get("reason")
    if refused or why_incomplete == "content_filter":
        return "refusal"
    return "max_tokens" if why_incomplete or response.get("status") == "incomplete" else "end_turn"


def read_usage(counts: Body) -> Usage:
    details = counts.get("input_tokens_details")
    read, written = (
        token_count(details, "cached_tokens"),
        token_count(details, "cache_write_tokens"),
    )
    uncached = max(token_count(counts, "input_tokens") - read - written, 0)
    return Usage(uncached, token_count(counts, "output_tokens"), read, written)
