"""Anthropic's Messages API, which Ollama, llama.cpp, vLLM and LM Studio also serve."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from remind.models import Block, Message, OnDelta, Reply, Request, Usage
from remind.models.blocks import OPAQUE, REASONING_FIELDS, portable_id, token_count, without_opaque
from remind.models.known_models import CLAUDE_MODELS
from remind.models.providers import Provider
from remind.models.remote import Body, RemoteModel
from remind.models.workarounds import omit

CALL_ID = re.compile(r"[a-zA-Z0-9_-]+")
CACHE_MARKER = {"type": "ephemeral"}
# For each delta type: the field that holds its text, and the block field that the text extends.
DELTA_FIELDS = {
    "text_delta": ("text", "text"),
    "thinking_delta": ("thinking", "thinking"),
    "signature_delta": ("signature", "signature"),
    "input_json_delta": ("partial_json", "input"),
}
# Fields that a local server may leave out.
BLOCK_DEFAULTS: dict[str, Block] = {
    "text": {"text": ""},
    "thinking": {"thinking": "", "signature": ""},
    "tool_use": {"input": {}},
}
USAGE_FIELDS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)


class AnthropicModel(RemoteModel):
    workarounds = (
        omit("cache_control"),
        omit("output_config", "output_config|effort"),
        omit("thinking"),
    )
    list_query = {"limit": 1000}

    def create_client(self, sdk: Any, **options: Any) -> Any:
        return sdk.Anthropic(**options, open_telemetry=False)

    def build_body(self, request: Request) -> Body:
        body: Body = {"model": self.name, "max_tokens": request.max_tokens, "stream": True}
        if request.tools:
            body["tools"] = request.tools
        if request.system.strip():
            body["system"] = [
                {"type": "text", "text": request.system, "cache_control": CACHE_MARKER}
            ]
        body["messages"] = [for_this_api(message) for message in request.messages]
        if request.cache_messages:
            # The server applies this marker to the last block, so no message has to be modified.
            body["cache_control"] = CACHE_MARKER
        if self.spec.adaptive_thinking:
            body["thinking"] = {"type": "adaptive", "display": "summarized"}
        if request.effort and self.spec.supports_effort:
            body["output_config"] = {"effort": request.effort}
        return body

    def send(self, client: Any, body: Body) -> Any:
        return client.messages.with_streaming_response.create(
            model=self.name,
            max_tokens=body["max_tokens"],
            messages=[],
            stream=True,
            extra_body=body,
        )

    def as_events(self, reply: Body) -> list[Body]:
        blocks = [
            {"type": "content_block_start", "index": index, "content_block": block}
            for index, block in enumerate(reply["content"])
        ]
        stop = reply | {"stop_reason": reply.get("stop_reason") or "end_turn"}
        return [*blocks, {"type": "message_delta", "delta": stop, "usage": reply.get("usage")}]

    def read_stream(self, events: Iterator[Body], request: Request, on_delta: OnDelta) -> Reply:
        blocks: dict[int, Block] = {}
        pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
        stop: Body = {}
        counts: Body = {}
        for event in events:
            match event:
                case {"type": "message_start", "message": dict(message)}:
                    counts |= message.get("usage") or {}
                case {"type": "content_block_start", "index": int(index), "content_block": block}:
                    blocks[index] = {k: v for k, v in block.items() if v is not None}
                case {"type": "content_block_delta", "index": int(index), "delta": delta}:
                    source, field = DELTA_FIELDS.get(delta.get("type"), ("", ""))
                    if index in blocks and (piece := delta.get(source)):
                        pieces[index, field].append(piece)
                        if field in ("text", "thinking"):
                            on_delta("text" if field == "text" else "thinking", piece)
                case {"type": "message_delta", "delta": dict(delta)}:
                    stop |= delta
                    counts |= {k: v for k, v in (event.get("usage") or {}).items() if v}
        for (index, field), parts in pieces.items():
            start = "" if field == "input" else blocks[index].get(field, "")
            blocks[index][field] = start + "".join(parts)
        details = stop.get("stop_details") or {}
        return Reply(
            tuple(BLOCK_DEFAULTS.get(block["type"], {}) | block for block in blocks.values()),
            str(stop.get("stop_reason") or ""),
            Usage(*(token_count(counts, name) for name in USAGE_FIELDS)),
            self.name,
            ": ".join(details[part] for part in ("category", "explanation") if details.get(part)),
        )


def for_this_api(message: Message) -> Message:
    """Remove what another API left in a message, since a session can change its provider."""
    if isinstance(message["content"], str):
        return message
    kept = [block for block in message["content"] if not is_foreign_thinking(block)]
    return {**message, "content": [with_valid_id(without_opaque(block)) for block in kept]}


def is_foreign_thinking(block: Block) -> bool:
    return block["type"] == "thinking" and (
        OPAQUE in block or block.get("signature") in REASONING_FIELDS
    )


def with_valid_id(block: Block) -> Block:
    field = {"tool_use": "id", "tool_result": "tool_use_id"}.get(block["type"])
    if field and not CALL_ID.fullmatch(block[field]):
        return block | {field: portable_id(block[field])}
    return block


PROVIDER = Provider(
    name="anthropic",
    api_name="Anthropic",
    create_model=AnthropicModel,
    sdk_module="anthropic",
    key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    base_url_variable="ANTHROPIC_BASE_URL",
    variable_prefixes=("ANTHROPIC_",),
    default_url="https://api.anthropic.com",
    local_url="http://localhost:11434",
    normalize_url=lambda url: re.sub(r"/v1(/messages)?$", "", url),
    models=CLAUDE_MODELS,
    memory_model="claude-haiku-5-5",
)
