"""Add OpenAI's Responses API to the scripted server. It is the only API that Codex supports."""

import json

from remind.testing import ScriptedServer, wire
from remind.testing.script import resolve
from remind.testing.server import Handler


class ResponsesServer(ScriptedServer):
    """A call whose input is a string goes to a free-form tool, such as `apply_patch`."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = ResponsesHandler


class ResponsesHandler(Handler):
    def do_POST(self):
        if self.path != "/v1/responses":
            return super().do_POST()
        raw = self.rfile.read(int(self.headers["content-length"]))
        body = json.loads(raw)
        turn = resolve(self.server.next_entry(body, None), body)
        return self.send_stream(
            list(ResponsesAnswer(turn, body, len(raw), self.server.dialect).events()), 0, None
        )


class ResponsesAnswer(wire.Response):
    def as_json(self):
        usage = {"input_tokens": self.usage.input, "output_tokens": self.usage.output}
        return {**self.metadata, "usage": usage | {"total_tokens": self.usage.tokens}}

    def events(self):
        yield wire.event("response.created", response=self.metadata)
        for block in self.blocks:
            yield wire.event("response.output_item.done", item=self.item(block))
        yield wire.event("response.completed", response=self.as_json())

    def item(self, block):
        if block["type"] == "text":
            content = [{"type": "output_text", "text": block["text"]}]
            return {"type": "message", "role": "assistant", "content": content}
        call = {"call_id": block["id"], "name": block["name"]}
        if isinstance(block["input"], str):
            return {**call, "type": "custom_tool_call", "input": block["input"]}
        return {**call, "type": "function_call", "arguments": self.arguments(block)}
