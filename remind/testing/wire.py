"""Serialise a scripted turn for each API, as one JSON body or as server-sent events."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from remind.models import Block, Usage
from remind.testing.dialects import Dialect
from remind.testing.rules import ConversationHash, encrypt
from remind.testing.script import Body, Turn

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
FINISH_REASONS = {"tool_use": "tool_calls", "max_tokens": "length", "refusal": "content_filter"}
INCOMPLETE_REASONS = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}
RESPONSES_DELTAS = {
    "text": "response.output_text.delta",
    "thinking": "response.reasoning_summary_text.delta",
}


def error(status: int, message: str) -> Body:
    kind = ERROR_TYPES.get(status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


def event(type: str, **fields: Any) -> str:
    return f"event: {type}\ndata: {json.dumps({'type': type, **fields})}\n\n"


class Response(ABC):
    """The response to one request, with its ids, signatures and usage filled in."""

    def __init__(self, turn: Turn, request: Body, size: int, dialect: Dialect) -> None:
        self.dialect = dialect
        self.turn = turn
        self.request = request
        self.metadata = {"id": f"msg_{uuid4().hex}", "model": request["model"]}
        self.blocks = [self.complete(block) for block in turn.blocks]
        self.usage = turn.usage or Usage(size // 4, len(json.dumps(turn.blocks)) // 4 + 1)

    @abstractmethod
    def as_json(self) -> Body: ...

    @abstractmethod
    def events(self) -> Iterator[str]: ...

    def complete(self, block: Block) -> Block:
        if block["type"] == "tool_use":
            return {"id": f"toolu_{uuid4().hex[:24]}", **block}
        if block["type"] == "thinking":
            return {"signature": self.sign(block["thinking"]), **block}
        return block

    def sign(self, reasoning: str) -> str:
        return ""

    def words(self, text: str) -> list[str]:
        if self.turn.pace:
            return re.findall(r"\S+\s*|\s+", text)
        return [piece for piece in (text[: len(text) // 2], text[len(text) // 2 :]) if piece]

    def arguments(self, block: Block) -> str:
        """Return a call's input as JSON. An input that is already a string is sent as it is."""
        text = block["input"] if isinstance(block["input"], str) else json.dumps(block["input"])
        cut = self.turn.stop_reason == "max_tokens" and block is self.blocks[-1]
        return text[:-3] if cut else text


class MessagesResponse(Response):
    def sign(self, reasoning: str) -> str:
        return ConversationHash.after(self.request).sign(reasoning)

    def as_json(self) -> Body:
        usage = {
            "input_tokens": self.usage.input,
            "output_tokens": self.usage.output,
            "cache_read_input_tokens": self.usage.cache_read,
            "cache_creation_input_tokens": self.usage.cache_write,
        }
        metadata = {**self.metadata, "type": "message", "role": "assistant"}
        return {**metadata, "content": self.blocks, **self.stop_fields(), "usage": usage}

    def stop_fields(self) -> Body:
        stop_fields: Body = {"stop_reason": self.turn.stop_reason, "stop_sequence": None}
        if self.turn.detail:
            stop_fields["stop_details"] = {"type": "refusal", "explanation": self.turn.detail}
        return stop_fields

    def events(self) -> Iterator[str]:
        start: Body = {**self.as_json(), "content": [], "stop_reason": None, "stop_details": None}
        start["usage"]["output_tokens"] = 1
        yield event("message_start", message=start)
        for index, block in enumerate(self.blocks):
            blank, deltas = self.split(block)
            yield event("content_block_start", index=index, content_block=block | blank)
            for delta in deltas:
                yield event("content_block_delta", index=index, delta=delta)
            yield event("content_block_stop", index=index)
        usage = {"output_tokens": self.usage.output}
        yield event("message_delta", delta=self.stop_fields(), usage=usage)
        yield event("message_stop")

    def split(self, block: Block) -> tuple[Block, list[Body]]:
        """Return the fields that start empty, and the deltas that fill them."""

        def deltas(kind: str, field: str, text: str) -> list[Body]:
            return [{"type": f"{kind}_delta", field: piece} for piece in self.words(text)]

        match block["type"]:
            case "text":
                return {"text": ""}, deltas("text", "text", block["text"])
            case "tool_use":
                return {"input": {}}, deltas("input_json", "partial_json", self.arguments(block))
            case "thinking":
                signature = {"type": "signature_delta", "signature": block["signature"]}
                reasoning = deltas("thinking", "thinking", block["thinking"])
                return {"thinking": "", "signature": ""}, [*reasoning, signature]
        return {}, []


class ChatResponse(Response):
    def complete(self, block: Block) -> Block:
        if block["type"] == "tool_use":
            return {"id": self.dialect.call_id(), **block}
        return block

    def as_json(self) -> Body:
        text = "".join(block.get("text", "") for block in self.blocks)
        message: Body = {"role": "assistant", "content": text or None}
        for block in self.blocks:
            if block["type"] == "tool_use":
                calls = message.setdefault("tool_calls", [])
                calls.append(self.call(block, self.arguments(block), len(calls)))
        choice = {"index": 0, "message": message, "finish_reason": self.finish_reason()}
        metadata = {**self.metadata, "object": "chat.completion", "created": 0}
        return {**metadata, "choices": [choice], "usage": self.tokens()}

    def events(self) -> Iterator[str]:
        yield self.delta({"role": "assistant"})
        yield from map(self.delta, self.dialect.opening_deltas)
        fields = {"text": "content", "thinking": self.dialect.reasoning_field}
        calls = 0
        for block in self.blocks:
            if block["type"] == "tool_use":
                yield self.delta({"tool_calls": [{"index": calls, **self.call(block, "", calls)}]})
                for piece in self.words(self.arguments(block)):
                    more = {"index": calls, "function": {"arguments": piece}}
                    yield self.delta({"tool_calls": [more]})
                calls += 1
            elif field := fields.get(block["type"]):
                yield from (self.delta({field: word}) for word in self.words(block[block["type"]]))
        yield self.delta({}, self.finish_reason())
        if self.request.get("stream_options", {}).get("include_usage"):
            yield self.chunk(choices=[], usage=self.tokens())
        yield "data: [DONE]\n\n"

    def call(self, block: Block, arguments: str, index: int) -> Body:
        function = {"name": block["name"], "arguments": arguments}
        extra = self.dialect.first_call_fields if index == 0 else {}
        return {"id": block["id"], "type": "function", "function": function, **extra}

    def finish_reason(self) -> str:
        return FINISH_REASONS.get(self.turn.stop_reason, "stop")

    def tokens(self) -> Body:
        return {
            "prompt_tokens": self.usage.tokens - self.usage.output,
            "completion_tokens": self.usage.output,
            "total_tokens": self.usage.tokens,
            "prompt_tokens_details": {"cached_tokens": self.usage.cache_read},
        }

    def delta(self, delta: Body, finish_reason: str | None = None) -> str:
        return self.chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    def chunk(self, **fields: Any) -> str:
        chunk = {**self.metadata, "object": "chat.completion.chunk", "created": 0, **fields}
        return f"data: {json.dumps(chunk)}\n\n"


class ResponsesResponse(Response):
    def complete(self, block: Block) -> Block:
        return super().complete(block) | {"item_id": f"item_{uuid4().hex}"}

    def as_json(self) -> Body:
        reason = INCOMPLETE_REASONS.get(self.turn.stop_reason)
        usage = {
            "input_tokens": self.usage.tokens - self.usage.output,
            "input_tokens_details": {
                "cached_tokens": self.usage.cache_read,
                "cache_write_tokens": self.usage.cache_write,
            },
            "output_tokens": self.usage.output,
            "total_tokens": self.usage.tokens,
        }
        return self.metadata | {
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "output": [self.item(block) for block in self.blocks],
            "usage": usage,
        }

    def events(self) -> Iterator[str]:
        yield event("response.created", response=self.metadata)
        for block in self.blocks:
            item = self.item(block)
            yield event("response.output_item.added", item=item)
            if kind := RESPONSES_DELTAS.get(block["type"]):
                for word in self.words(block[block["type"]]):
                    yield event(kind, item_id=item["id"], delta=word, summary_index=0)
            yield event("response.output_item.done", item=item)
        response = self.as_json()
        yield event(f"response.{response['status']}", response=response)

    def item(self, block: Block) -> Body:
        id = block["item_id"]
        if block["type"] == "text":
            content = [{"type": "output_text", "text": block["text"]}]
            phase = "commentary" if self.turn.stop_reason == "tool_use" else "final_answer"
            message = {"type": "message", "id": id, "role": "assistant"}
            return message | {"content": content, "phase": phase}
        if block["type"] == "tool_use":
            call = {"call_id": block["id"], "name": block["name"]}
            return {"type": "function_call", "id": id, **call, "arguments": self.arguments(block)}
        summary = [{"type": "summary_text", "text": block["thinking"]}] if block["thinking"] else []
        return {"type": "reasoning", "id": id, "summary": summary, "encrypted_content": encrypt(id)}
