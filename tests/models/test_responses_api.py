import pytest

from remind.config.load import load
from remind.models import Request, StaleThinking
from remind.models.connect import acting_model
from remind.models.responses import ResponsesModel
from remind.testing import ErrorReply, bash, thinking

HELLO = {"role": "user", "content": "Hello"}


def after(reply):
    results = [{"type": "tool_result", "tool_use_id": c["id"], "content": "x"} for c in reply.calls]
    replied = {"role": "assistant", "content": list(reply.content)}
    return Request("", [HELLO, replied, {"role": "user", "content": results}])


def test_nothing_is_stored_and_the_reasoning_and_phase_go_back(connect, server):
    server.script([thinking("Hm."), "Looking.", bash("ls")])
    model = connect(provider="responses")
    model.reply(after(model.reply(Request("", [HELLO]))))
    _, reasoning, message, call, output = server.requests[1]["input"]
    assert reasoning["encrypted_content"] and reasoning["summary"][0]["text"] == "Hm."
    assert message["phase"] == "commentary" and call["call_id"] == output["call_id"]
    assert [body["store"] for body in server.requests] == [False, False]


def test_reasoning_that_the_server_cannot_verify_is_stale(connect, server):
    server.script([thinking("Hm."), bash("ls")])
    model = connect(provider="responses")
    reply = model.reply(Request("", [HELLO]))
    reply.content[0]["opaque"]["responses"]["encrypted_content"] = "another account's"
    with pytest.raises(StaleThinking):
        model.reply(after(reply))


def test_an_organisation_without_summaries_keeps_its_effort(connect, server):
    server.script(ErrorReply(400, "You must be verified to generate reasoning summaries."))
    connect(provider="responses").reply(Request("", [HELLO], effort="high"))
    assert server.requests[1]["reasoning"] == {"effort": "high"}


@pytest.mark.parametrize(
    ("url", "uses_responses"),
    [
        ("", True),
        ("https://mine.openai.azure.com/openai/v1/", True),
        ("https://gateway.example/v1/responses", True),
        ("https://api.openai.com.example/v1", False),
        ("http://localhost:11434", False),
    ],
)
def test_the_address_decides_the_api(tmp_path, url, uses_responses):
    model = acting_model(load(tmp_path, {"agent.provider": "openai", "agent.base_url": url}))
    assert isinstance(model, ResponsesModel) == uses_responses
    assert model.name.startswith("gpt") == (not url)
