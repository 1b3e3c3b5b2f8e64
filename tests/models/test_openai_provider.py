import pytest

from remind.models import Request
from remind.models.chat_completions import join_calls
from remind.testing import bash, thinking

HELLO = {"role": "user", "content": "Hello"}


def test_history_is_translated_with_images_after_the_results(connect, server):
    image = {"type": "base64", "media_type": "image/png", "data": "AAAA"}
    assistant_blocks = [
        {"type": "thinking", "thinking": "Another provider's.", "signature": "c2ln"},
        {"type": "tool_use", "id": "a", "name": "read_file", "input": {"path": "é.png"}},
    ]
    user_blocks = [
        {
            "type": "tool_result",
            "tool_use_id": "a",
            "content": [{"type": "image", "source": image}],
        },
        {"type": "text", "text": "Hurry."},
    ]
    messages = [
        HELLO,
        {"role": "assistant", "content": assistant_blocks},
        {"role": "user", "content": user_blocks},
    ]
    connect(provider="openai").reply(Request("Be brief.", messages))
    function = {"name": "read_file", "arguments": '{"path": "é.png"}'}
    calls = [{"id": "a", "type": "function", "function": function}]
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    assert server.requests[0]["messages"] == [
        {"role": "system", "content": "Be brief."},
        HELLO,
        {"role": "assistant", "content": "", "tool_calls": calls},
        {"role": "tool", "tool_call_id": "a", "content": "The image follows."},
        {"role": "user", "content": [picture, {"type": "text", "text": "Hurry."}]},
    ]


def test_reasoning_goes_back_and_a_repeated_id_is_replaced(connect, server):
    server.respond = [thinking("Hm."), bash("ls") | {"id": "call_0"}]
    model = connect(provider="openai")
    first = model.reply(Request("", [HELLO]))
    result = {"type": "tool_result", "tool_use_id": "call_0", "content": "a.txt"}
    history = [
        {"role": "assistant", "content": first.content},
        {"role": "user", "content": [result]},
    ]
    second = model.reply(Request("", [HELLO, *history]))
    assert server.requests[1]["messages"][1]["reasoning_content"] == "Hm."
    assert first.calls[0]["id"] == "call_0" != second.calls[0]["id"]


def fragment(arguments, name=None, **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


@pytest.mark.parametrize(
    "fragments",
    [
        pytest.param(
            [
                fragment("{", "a", index=0, id="1"),
                fragment("{", "b", index=1, id="2"),
                fragment("}", index=0),
                fragment("}", index=1),
            ],
            id="interleaved",
        ),
        pytest.param(
            [fragment("{}", "a", index=0, id="1"), fragment("{}", "b", index=0, id="2")],
            id="one index for all",
        ),
        pytest.param(
            [fragment("{", "a", id="1"), fragment("}", "a", id="1"), fragment("{}", "b", id="2")],
            id="no index, name repeated",
        ),
        pytest.param(
            [fragment("{", "a", index=0, id="1"), fragment("}", "a", index=0), fragment({}, "b")],
            id="name repeated without id, arguments as an object",
        ),
    ],
)
def test_calls_are_joined_however_a_server_splits_them(fragments):
    assert [(c["name"], c["input"]) for c in join_calls(fragments)] == [("a", "{}"), ("b", "{}")]
