"""The rules that particular Chat Completions servers add to the API."""

from collections.abc import Callable

from remind.models import Message
from remind.models.blocks import portable_id
from remind.models.workarounds import Body, Workaround, omit

STANDARD_MESSAGE_FIELDS = ("role", "content", "tool_calls", "tool_call_id")
STANDARD_CALL_FIELDS = ("id", "type", "function")
UNKNOWN_MESSAGE_FIELD = (
    r"(?i)^(?=.*(messages|reasoning(?!_effort)|extra_content))"
    r".*(is unsupported|extra (inputs|fields)|unknown (name|field|parameter)|additional prop)"
)
# Google documents this value for calls that another model made.
NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def for_each_message(change: Callable[[Message], Message]) -> Callable[[Body], Body]:
    return lambda body: body | {"messages": [change(message) for message in body["messages"]]}


def with_reasoning(message: Message) -> Message:
    """DeepSeek requires reasoning in every assistant message, and V4 Pro a non-empty one."""
    if message["role"] != "assistant" or message.get("reasoning_content"):
        return message
    return message | {"reasoning_content": " "}


def with_thought_signature(message: Message) -> Message:
    """Gemini requires a signature on the first call of a reply."""
    if not (calls := message.get("tool_calls")):
        return message
    return message | {"tool_calls": [{"extra_content": NO_SIGNATURE} | calls[0], *calls[1:]]}


def with_short_ids(message: Message) -> Message:
    """Mistral requires call ids of exactly nine letters or digits."""
    if message["role"] == "tool":
        return message | {"tool_call_id": portable_id(message["tool_call_id"])}
    calls = [call | {"id": portable_id(call["id"])} for call in message.get("tool_calls", ())]
    return message | {"tool_calls": calls} if calls else message


def with_standard_fields(message: Message) -> Message:
    """Groq and Mistral reject fields that they do not know, such as another server's reasoning."""
    standard = {name: message[name] for name in STANDARD_MESSAGE_FIELDS if name in message}
    calls = [
        {name: call[name] for name in STANDARD_CALL_FIELDS}
        for call in message.get("tool_calls", ())
    ]
    return standard | {"tool_calls": calls} if calls else standard


def with_reply_after_results(body: Body) -> Body:
    """Mistral's chat template does not allow a user message directly after a tool result."""
    messages: list[Message] = []
    for message in body["messages"]:
        if message["role"] == "user" and messages and messages[-1]["role"] == "tool":
            messages.append({"role": "assistant", "content": "I have the results."})
        messages.append(message)
    return body | {"messages": messages}


WORKAROUNDS = (
    Workaround(UNKNOWN_MESSAGE_FIELD, for_each_message(with_standard_fields)),
    Workaround(r"reasoning_content.*(passed back|is missing)", for_each_message(with_reasoning)),
    Workaround(r"missing a .?thought_signature", for_each_message(with_thought_signature)),
    Workaround(r"(?i)tool call id.*length (of )?9", for_each_message(with_short_ids)),
    Workaround(r"Unexpected role 'user' after role 'tool'", with_reply_after_results),
    omit("stream_options"),
    omit("cache_control"),
    omit("reasoning_effort", "reasoning_effort|thinking"),
    omit("max_tokens"),
)
