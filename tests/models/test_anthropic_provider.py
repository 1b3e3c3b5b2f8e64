import pytest

from remind.models import Request, StaleThinking, Usage
from remind.testing import ErrorReply, Turn, thinking

HELLO = [{"role": "user", "content": "Hello"}]
MARK = {"type": "ephemeral"}


def going_on(reply):
    return [{"role": "assistant", "content": list(reply.content)}, {"role": "user", "content": "?"}]


def test_caching_marks_the_system_prompt_and_the_end_and_no_message(connect, server):
    model = connect()
    model.reply(Request("Be brief.", HELLO))
    model.reply(Request("Be brief.", HELLO, cache_messages=False))
    growing, one_off = server.requests
    assert growing["system"][0]["cache_control"] == growing["cache_control"] == MARK
    assert growing["messages"] == HELLO
    assert one_off["system"] == growing["system"] and "cache_control" not in one_off


def test_thinking_is_replayed_whole_even_when_empty_or_redacted(connect, server):
    redacted = {"type": "redacted_thinking", "data": "opaque"}
    server.script([thinking(), redacted, "Hi."])
    model = connect()
    reply = model.reply(Request("", HELLO))
    assert [block["type"] for block in reply.content] == ["thinking", "redacted_thinking", "text"]
    assert model.reply(Request("", HELLO + going_on(reply))).text == "Done."
    assert server.requests[1]["messages"][1]["content"][1] == redacted


def test_thinking_bound_to_another_history_is_stale(connect, server):
    server.script([thinking("Hm."), "Hi."])
    model = connect()
    reply = model.reply(Request("Monday", HELLO))
    with pytest.raises(StaleThinking):
        model.reply(Request("Tuesday", HELLO + going_on(reply)))
    assert len(server.requests) == 2


def test_stale_thinking_is_reported_however_it_is_worded(connect, server):
    server.script(ErrorReply(400, "This thinking block is bound to a different conversation"))
    with pytest.raises(StaleThinking):
        connect().reply(Request("", HELLO))


def test_thinking_that_is_cut_short_is_dropped(connect, server):
    server.script(Turn(thinking("And so"), stop_reason="max_tokens"))
    assert connect().reply(Request("", HELLO)).content == ()


def test_a_refusal_says_why(connect, server):
    server.script(Turn(stop_reason="refusal", detail="It looks harmful."))
    assert connect().reply(Request("", HELLO)).detail == "It looks harmful."


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("claude-opus-5-6", {"thinking", "output_config"}),
        ("claude-haiku-4-5-20251001", set()),
        ("qwen3", {"output_config"}),
    ],
)
def test_a_model_is_sent_only_the_options_that_it_supports(connect, server, name, fields):
    connect(model=name).reply(Request("", HELLO, effort="low"))
    assert server.requests[0].keys() & {"thinking", "output_config"} == fields


@pytest.mark.parametrize(
    ("name", "usage", "cost"),
    [
        ("claude-sonnet-5-6", Usage(output=1, cache_write=1_000_000), 2.50001),
        ("anthropic/claude-sonnet-5.6", Usage(output=1_000_000), 10),
        ("claude-haiku-5-5", Usage(100_000, 10_000), 0.015),
        ("claude-haiku-5-5", Usage(100_000, 10_000, cache_read=100_000), 0.08),
    ],
)
def test_prices(connect, server, name, usage, cost):
    server.script(Turn("Hi", usage=usage))
    assert connect(model=name).reply(Request("", HELLO)).usage.cost == pytest.approx(cost)
