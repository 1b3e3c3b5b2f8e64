"""The model check of `remind doctor`: a tool call and its result, as in a real session."""

from dataclasses import replace
from threading import Event

from remind.agent.toolbox import built_in_tools
from remind.core.text import one_line
from remind.models import Message, Model, ModelError, Request

TASK = "This is a test of the connection. Call read_file on greeting.txt, then say what it holds."
FILE_CONTENT = "1\tHello."
MAX_TOKENS = 4_000  # Thinking counts too.


def try_tool_call(model: Model, effort: str, stop: Event) -> None:
    """Have the model call a tool and read a made-up result. Nothing runs. Raises a `ModelError`."""
    tools = [tool.schema() for tool in built_in_tools()]
    task = {"role": "user", "content": TASK}
    request = Request("You are a coding agent.", [task], tools, MAX_TOKENS, effort)
    reply = model.reply(request, stop=stop)
    if not reply.calls:
        said = one_line(reply.text or reply.detail, 100) or reply.stop_reason
        raise ModelError(
            f"{model.name} responds, but did not call a tool when asked to ({said}). "
            "Choose a model that can, or turn on the server's support for tool calls."
        )
    results = [
        {"type": "tool_result", "tool_use_id": call["id"], "content": FILE_CONTENT}
        for call in reply.calls
    ]
    messages: list[Message] = [
        task,
        {"role": "assistant", "content": list(reply.content)},
        {"role": "user", "content": results},
    ]
    try:
        model.reply(replace(request, messages=messages), stop=stop)
    except ModelError as error:
        raise ModelError(f"{model.name} calls a tool, but the next step fails: {error}") from error
