"""The Chat Completions API, for OpenAI and the many servers that are compatible with it."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal
from urllib.parse import urlsplit

from remind.models import Block, Message, OnDelta, Reply, Request, Usage
from remind.models.providers import Provider
from remind.models.remote import Body, RemoteModel

STOP_REASONS = {"length": "max_tokens", "content_filter": "refusal"}
# Servers use different field names for reasoning, and expect it back under the same name. This API
# has no signatures, so a thinking block's `signature` stores the field name.
REASONING_FIELDS = ("reasoning_content", "reasoning")
STREAMED_FIELDS: dict[str, Literal["text", "thinking"]] = {
    **dict.fromkeys(REASONING_FIELDS, "thinking"),
    "content": "text",
    "refusal": "text",
}


class OpenAIModel(RemoteModel):
    droppable_fields_by_error_word = {
        "stream_options": "stream_options",
        "reasoning_effort": "reasoning_effort",
        "thinking": "reasoning_effort",
        "max_tokens": "max_tokens",
    }

    def create_client(self, sdk: Any, **options: Any) -> Any:
        return sdk.OpenAI(**options)

    def build_body(self, request: Request) -> Body:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body: Body = {
            "model": self.name,
            "messages": system + [new for old in request.messages for new in translate(old)],
            "max_completion_tokens" if self.endpoint.official else "max_tokens": request.max_tokens,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if request.tools:
            body["tools"] = [function(tool) for tool in request.tools]
        if request.effort:
            body["reasoning_effort"] = request.effort
        return body

    def send(self, client: Any, body: Body) -> Any:
        return client.chat.completions.with_streaming_response.create(
            model=self.name, messages=[], stream=True, extra_body=body
        )

    def read_stream(self, events: Iterator[Body], request: Request, on_delta: OnDelta) -> Reply:
        pieces: dict[str, list[str]] = defaultdict(list)
        fragments: list[Body] = []
        stop_reason = ""
        counts: Body = {}
        for event in events:
            counts = event.get("usage") or counts
            for choice in event.get("choices") or ():
                delta = choice.get("delta") or {}
                if delta.get("reasoning_content"):  # Some servers send it under both names.
                    delta.pop("reasoning", None)
                for field, kind in STREAMED_FIELDS.items():
                    if (piece := delta.get(field)) and isinstance(piece, str):
                        pieces[field].append(piece)
                        on_delta(kind, piece)
                fragments += delta.get("tool_calls") or ()
                if reason := choice.get("finish_reason"):
                    stop_reason = STOP_REASONS.get(reason, "end_turn")
        texts = {field: "".join(parts) for field, parts in pieces.items()}
        content = (
            *(
                {"type": "thinking", "thinking": texts[field], "signature": field}
                for field in REASONING_FIELDS
                if field in texts
            ),
            *([{"type": "text", "text": texts["content"]}] if "content" in texts else []),
            *with_unique_ids(join_calls(fragments), request),
        )
        refusal = texts.get("refusal", "")
        stop_reason = "refusal" if refusal and stop_reason else stop_reason
        return Reply(content, stop_reason, read_usage(counts), self.name, refusal)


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
            calls.append({"id": block["id"], "type": "function", "function": call})
        elif block.get("signature") in REASONING_FIELDS:
            message[block["signature"]] = block["thinking"]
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


def text_of(blocks: list[Block]) -> str:
    return "\n\n".join([block["text"] for block in blocks if block["type"] == "text"])


def content_part(block: Block) -> Body:
    if block["type"] == "text":
        return {"type": "text", "text": block["text"]}
    url = "data:{media_type};base64,{data}".format_map(block["source"])
    return {"type": "image_url", "image_url": {"url": url}}


def join_calls(fragments: list[Body]) -> list[Block]:
    """Assemble streamed fragments into tool calls.

    A fragment extends the latest call with the same index, unless it has a name and a new id.
    """
    calls: list[Block] = []
    latest: dict[object, Block] = {}
    for fragment in fragments:
        part, id = fragment.get("function") or {}, fragment.get("id") or ""
        call = latest.get(fragment.get("index"))
        if call is None or (part.get("name") and id and id != call["id"]):
            call = {"type": "tool_use", "id": id, "name": "", "input": ""}
            latest[fragment.get("index")] = call
            calls.append(call)
        arguments = "" if part.get("arguments") is None else part["arguments"]
        call["name"] = call["name"] or part.get("name") or ""
        call["input"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
    return calls


def with_unique_ids(calls: list[Block], request: Request) -> Iterator[Block]:
    """Replace missing or reused call ids: some servers restart their numbering in each reply."""
    taken = {
        block.get("id")
        for message in request.messages
        if message["role"] == "assistant" and not isinstance(message["content"], str)
        for block in message["content"]
    }
    for call in calls:
        if not call["id"] or call["id"] in taken:
            call["id"] = os.urandom(5).hex()[:9]
        taken.add(call["id"])
        yield call


def read_usage(counts: Body) -> Usage:
    cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    prompt = counts.get("prompt_tokens") or 0
    return Usage(max(prompt - cached, 0), counts.get("completion_tokens") or 0, cached)


def normalize_url(url: str) -> str:
    """Add `/v1` to a bare host, and remove the method's path from a full URL."""
    return url.removesuffix("/chat/completions") if urlsplit(url).path else f"{url}/v1"


PROVIDER = Provider(
    name="openai",
    api_name="OpenAI chat",
    model_class=OpenAIModel,
    sdk_module="openai",
    key_variables=("OPENAI_API_KEY",),
    base_url_variable="OPENAI_BASE_URL",
    variable_prefixes=("OPENAI_",),
    default_url="https://api.openai.com/v1",
    local_url="http://localhost:11434/v1",
    normalize_url=normalize_url,
)
