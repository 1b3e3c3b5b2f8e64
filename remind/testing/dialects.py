"""What particular services add to an API: fields in their replies, and rules for requests.

Each rule and its error text come from the service's documentation or from public bug reports.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import uuid4

from remind.models import Message
from remind.testing.script import Body, ErrorReply

THOUGHT_SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
UNCHECKED_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}
DETAIL = {"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1"}


@dataclass(frozen=True)
class Dialect:
    check: Callable[[Body], Iterator[str]] = lambda body: iter(())
    """Yields the message of each status 400 that a request deserves."""
    check_headers: Callable[[Mapping[str, str]], ErrorReply | None] = lambda headers: None
    errors_in_list: bool = False
    # The rest apply to Chat Completions replies.
    call_id: Callable[[], str] = lambda: f"call_{uuid4().hex[:24]}"
    reasoning_field: str = "reasoning_content"
    opening_deltas: Sequence[Body] = ()
    first_call_fields: Body = field(default_factory=dict)


def replies_with_calls(body: Body) -> list[Message]:
    return [message for message in body["messages"] if message.get("tool_calls")]


def check_workspace(headers: Mapping[str, str]) -> ErrorReply | None:
    """https://github.com/cloudflare/cloudflare-os/issues/402"""
    if "anthropic-workspace-id" in headers:
        return None
    return ErrorReply(
        400,
        "anthropic-workspace-id is required when authenticating with an identity-linked API key",
    )


def check_bedrock(body: Body) -> Iterator[str]:
    if "anthropic." not in body["model"]:
        yield "The provided model identifier is invalid."


def check_vertex(body: Body) -> Iterator[str]:
    if "anthropic_version" not in body:
        yield "anthropic_version: Field required"


def check_openai(body: Body) -> Iterator[str]:
    """https://github.com/BerriAI/litellm/pull/34569"""
    if "messages" in body and body.get("tools"):
        yield (
            f"Function tools with reasoning_effort are not supported for {body['model']} in "
            "/v1/chat/completions. To use function tools, use /v1/responses or set "
            "reasoning_effort to 'none'."
        )
    if len(body.get("tools", ())) > 128:
        yield "Invalid 'tools': array too long. Expected an array with maximum length 128."


def check_gemini(body: Body) -> Iterator[str]:
    """https://ai.google.dev/gemini-api/docs/thought-signatures"""
    for message in replies_with_calls(body):
        signature = message["tool_calls"][0].get("extra_content")
        if signature is None:
            yield "Function call is missing a thought_signature in functionCall parts."
        elif signature not in (THOUGHT_SIGNATURE, UNCHECKED_SIGNATURE):
            yield "Corrupted thought signature."


def check_deepseek(body: Body) -> Iterator[str]:
    """https://api-docs.deepseek.com/guides/thinking_mode"""
    if any("reasoning_content" not in message for message in replies_with_calls(body)):
        yield "The `reasoning_content` in the thinking mode must be passed back to the API."
    if '"type": "image_url"' in json.dumps(body["messages"]):
        yield "Failed to deserialize the JSON body: unknown variant `image_url`, expected `text`"


def check_mistral(body: Body) -> Iterator[str]:
    """The checks of Mistral's API and of its chat template."""
    messages = body["messages"]
    for previous, message in zip(messages, messages[1:], strict=False):
        if unknown := message.keys() - {"role", "content", "tool_calls", "tool_call_id"}:
            yield f"{min(unknown)}: Extra inputs are not permitted"
        if (previous["role"], message["role"]) == ("tool", "user"):
            yield "Unexpected role 'user' after role 'tool'"
        for call in message.get("tool_calls", ()):
            if not re.fullmatch("[a-zA-Z0-9]{9}", id := call["id"]):
                yield f"Tool call id was {id} but must be a-z, A-Z, 0-9, with a length of 9."


def check_openrouter(body: Body) -> Iterator[str]:
    """Claude accepts its thinking back only whole, with the signature."""
    whole = [DETAIL | {"text": "Let me see.", "signature": "c2lnbmVk"}]
    if any(message.get("reasoning_details", whole) != whole for message in body["messages"]):
        yield "Invalid `signature` in `thinking` block"


DIALECTS = {
    "anthropic": Dialect(check_headers=check_workspace),
    "bedrock": Dialect(check_bedrock),
    "vertex": Dialect(check_vertex, errors_in_list=True),
    "openai": Dialect(check_openai),
    "gemini": Dialect(
        check_gemini,
        errors_in_list=True,
        reasoning_field="",
        first_call_fields={"extra_content": THOUGHT_SIGNATURE},
    ),
    "deepseek": Dialect(check_deepseek, opening_deltas=[{"reasoning_content": ""}]),
    "mistral": Dialect(check_mistral, call_id=lambda: uuid4().hex[:9], reasoning_field=""),
    "openrouter": Dialect(
        check_openrouter,
        reasoning_field="reasoning",
        opening_deltas=[
            {"reasoning_details": [DETAIL | part]}
            for part in ({"text": "Let me "}, {"text": "see."}, {"signature": "c2lnbmVk"})
        ],
    ),
}
