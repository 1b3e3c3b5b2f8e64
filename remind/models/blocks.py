"""Helpers for converting content blocks to and from the wire formats.

A server may attach fields to a reply that mean nothing to remind, but that the server expects back.
They are kept in a block's `opaque` entry, under the name of the API that they belong to, so that no
other API receives them.
"""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from remind.models import Block, Message

OPAQUE = "opaque"
# Chat Completions servers use different field names for reasoning, and expect it back under the
# same name. That API has no signatures, so a thinking block's `signature` stores the field name.
REASONING_FIELDS = ("reasoning_content", "reasoning")


def with_opaque(block: Block, api: str, fields: dict[str, Any]) -> Block:
    return {**block, OPAQUE: {api: fields}} if fields else block


def opaque_fields(block: Block, api: str) -> dict[str, Any]:
    return dict(block.get(OPAQUE, {}).get(api, {}))


def without_opaque(block: Block) -> Block:
    return {key: value for key, value in block.items() if key != OPAQUE}


def without_thinking(message: Message) -> Message:
    """Return the message without its thinking blocks, or the opaque fields that refer to them."""
    kept = [
        without_opaque(block) for block in blocks_of(message) if "thinking" not in block["type"]
    ]
    return {**message, "content": kept}


def blocks_of(message: Message) -> Sequence[Block]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(blocks: Iterable[Block]) -> str:
    return "\n\n".join(block["text"] for block in blocks if block["type"] == "text")


def data_url(image: Block) -> str:
    return "data:{media_type};base64,{data}".format_map(image["source"])


def portable_id(call_id: str) -> str:
    """Return a stable replacement for a call id, in a form that every API accepts."""
    return hashlib.sha256(call_id.encode(errors="replace")).hexdigest()[:9]


def token_count(counts: Any, name: str) -> int:
    """Return one of a server's token counts, or 0 if it is missing or is not a number."""
    try:
        return max(int(float(counts[name])), 0)
    except (LookupError, TypeError, ValueError, OverflowError):
        return 0
