"""Anthropic's Messages API, which Ollama, llama.cpp, vLLM and LM Studio also serve."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from remind.models import Block, OnDelta, Reply, Request, Usage
from remind.models.catalog import ModelSpec, Price
from remind.models.providers import Provider
from remind.models.remote import Body, RemoteModel

# From Anthropic's documentation of December 2026.
MODELS = {
    "claude-fable-5-2": ModelSpec(
        context_tokens=1_000_000,
        output_tokens=128_000,
        price=Price(input_per_mtok=8, output_per_mtok=40, cache_read_per_mtok=0.20),
        adaptive=True,
    ),
    "claude-opus-5-6": ModelSpec(
        context_tokens=1_000_000,
        output_tokens=128_000,
        price=Price(input_per_mtok=4, output_per_mtok=20, cache_read_per_mtok=0.20),
        adaptive=True,
    ),
    "claude-opus-5-5": ModelSpec(
        context_tokens=1_000_000,
        output_tokens=128_000,
        price=Price(input_per_mtok=4, output_per_mtok=20, cache_read_per_mtok=0.20),
        adaptive=True,
    ),
    "claude-sonnet-5-6": ModelSpec(
        context_tokens=1_000_000,
        output_tokens=128_000,
        price=Price(input_per_mtok=2, output_per_mtok=10, cache_read_per_mtok=0.10),
        adaptive=True,
    ),
    "claude-sonnet-5-5": ModelSpec(
        context_tokens=1_000_000,
        output_tokens=128_000,
        price=Price(input_per_mtok=2, output_per_mtok=10, cache_read_per_mtok=0.10),
        adaptive=True,
    ),
    "claude-haiku-5-5": ModelSpec(
        context_tokens=1_000_000,
        output_tokens=128_000,
        price=Price(
            input_per_mtok=0.1,
            output_per_mtok=0.5,
            cache_read_per_mtok=0.01,
            long_prompt_tokens=100_000,
            long_prompt_multiplier=5,
        ),
        adaptive=True,
    ),
    "claude-haiku-4-5": ModelSpec(
        context_tokens=200_000,
        output_tokens=64_000,
        price=Price(input_per_mtok=1, output_per_mtok=5, cache_read_per_mtok=0.10),
    ),
}
OTHER_CLAUDE_MODEL = ModelSpec(context_tokens=200_000, output_tokens=64_000)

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
    droppable_fields_by_error_word = {
        "cache_control": "cache_control",
        "thinking": "thinking",
        "output_config": "output_config",
        "effort": "output_config",
    }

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
        body["messages"] = request.messages
        if request.cache_messages:
            # The server applies this marker to the last block, so no message has to be modified.
            body["cache_control"] = CACHE_MARKER
        if self.spec.adaptive:
            body["thinking"] = {"type": "adaptive", "display": "summarized"}
        # Only listed models have a price. An unlisted model may support effort, so it is sent,
        # and dropped if the server rejects it.
        is_unlisted = self.spec.price is None
        if request.effort and (self.spec.adaptive or is_unlisted):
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
            stop.get("stop_reason") or "",
            Usage(*(counts.get(name) or 0 for name in USAGE_FIELDS)),
            self.name,
            ": ".join(details[part] for part in ("category", "explanation") if details.get(part)),
        )


def match_model(name: str) -> ModelSpec | None:
    """Recognise a Claude model, ignoring a gateway's prefix and a snapshot's date."""
    if found := re.search(r"(claude-.+?)(?:[-@]\d{8})?$", name):
        return MODELS.get(found[1].replace(".", "-"), OTHER_CLAUDE_MODEL)
    return None


PROVIDER = Provider(
    name="anthropic",
    api_name="Anthropic Messages",
    model_class=AnthropicModel,
    sdk_module="anthropic",
    key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    base_url_variable="ANTHROPIC_BASE_URL",
    variable_prefixes=("ANTHROPIC_",),
    default_url="https://api.anthropic.com",
    local_url="http://localhost:11434",
    normalize_url=lambda url: re.sub(r"/v1(/messages)?$", "", url),
    models=MODELS,
    match_model=match_model,
    memory_model="claude-haiku-5-5",
)
