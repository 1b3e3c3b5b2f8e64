"""Replies that break an API's format, from a server that sends fixed bytes."""

import json

import pytest

from remind.models import (
    ContextOverflow,
    ModelError,
    Request,
    RequestRejected,
    TransientError,
    Usage,
)
from remind.models.errors import ApiError, retry_after
from remind.testing import ErrorReply, bash
from remind.testing.server import Handler

HELLO = Request("", [{"role": "user", "content": "Hello"}])
FINISH = {"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]}


@pytest.fixture
def answer(server):
    """Make the server answer every request with these events, or with one JSON body."""

    def answer(*events, whole=None):
        class FixedHandler(Handler):
            def send_stream(self, *_):
                if whole is not None:
                    return self.send_json(200, whole)
                lines = [
                    f"event: {each.get('type')}\ndata: {json.dumps(each)}\n\n" for each in events
                ]
                return super().send_stream(lines, 0, None)

        server.RequestHandlerClass = FixedHandler

    return answer


def test_a_whole_json_reply_to_a_streaming_request_is_used(model, server):
    class NeverStreams(Handler):
        def validate_request(self, kind, raw):
            body, entry = super().validate_request(kind, raw)
            return body | {"stream": False}, entry

    server.RequestHandlerClass = NeverStreams
    server.script(["Looking.", bash("ls"), bash("pwd")])
    reply = model.reply(HELLO)
    assert (reply.text, reply.stop_reason) == ("Looking.", "tool_use") and reply.usage.cost
    assert [call["input"]["command"] for call in reply.calls] == ["ls", "pwd"]


@pytest.mark.parametrize("whole", [[], 1, {}, {"choices": [None], "content": 1, "output": [1]}])
def test_json_that_is_no_reply_is_one_line_and_gets_few_attempts(model, answer, whole):
    answer(whole=whole)
    with pytest.raises(TransientError, match="malformed reply") as caught:
        model.reply(HELLO)
    assert caught.value.attempts == 3


def test_an_error_with_status_200_keeps_its_cause(model, answer):
    answer(whole={"error": {"code": 402, "message": "No credit."}})
    with pytest.raises(ModelError, match=r"spending limit \(No credit\)"):
        model.reply(HELLO)


def test_null_choices_and_counts_as_text_are_tolerated(connect, answer):
    counts = {"prompt_tokens": "12", "completion_tokens": "3.0", "total_tokens": [], "cost": 0.5}
    answer({"choices": [None]}, FINISH, {"usage": counts})
    reply = connect(provider="openai").reply(HELLO)
    assert (reply.text, reply.usage) == ("Hi", Usage(12, 3, cost=0.5))


@pytest.mark.parametrize(
    "reason",
    ["error", "insufficient_system_resource", "function_call_filter: MALFORMED_FUNCTION_CALL"],
)
def test_a_reply_that_the_server_abandons_is_not_finished(connect, answer, reason):
    answer({"choices": [{"delta": {"content": "Half a"}, "finish_reason": reason}]})
    with pytest.raises(TransientError, match=reason):
        connect(provider="openai").reply(HELLO)


def test_closing_token_counts_end_a_reply_that_has_no_finish_reason(connect, answer):
    text, counts = {"choices": [{"delta": {"content": "Hi"}}]}, {"usage": {"prompt_tokens": 1}}
    answer(text, counts)
    assert connect(provider="openai").reply(HELLO).stop_reason == "end_turn"
    answer(text | counts)
    with pytest.raises(TransientError, match="cut off"):
        connect(provider="openai").reply(HELLO)


def test_a_filtered_reply_is_a_refusal_with_the_servers_detail(connect, answer):
    filtered = {"delta": {"content": "Half a"}, "finish_reason": "content_filter: RECITATION"}
    answer({"choices": [filtered]})
    reply = connect(provider="openai").reply(HELLO)
    assert (reply.stop_reason, reply.detail) == ("refusal", "RECITATION")


@pytest.mark.parametrize(
    ("message", "remedy"),
    [
        ("Please pass a valid API key", "Set a valid key"),
        ("API key not valid. Please pass a valid API key.", "Set a valid key"),
        ("vendor/x is not a valid model ID", "Check --model"),
        ("The provided model identifier is invalid.", "Check --model"),
        ("registry.ollama.ai/library/x does not support tools", "Choose a model that can"),
    ],
)
def test_a_mistake_in_the_setup_is_not_blamed_on_the_history(connect, message, remedy):
    error = connect().read_error(ApiError(400, message))
    assert remedy in str(error) and not isinstance(error, RequestRejected)


def test_a_failed_response_is_classified_by_its_code(connect, answer):
    error = {"code": "context_length_exceeded", "message": "Too much."}
    answer({"type": "response.failed", "response": {"error": error}})
    with pytest.raises(ContextOverflow):
        connect(provider="responses").reply(HELLO)


def test_calls_with_the_same_id_are_made_distinct(model, server):
    server.script([bash("ls") | {"id": "same"}, bash("pwd") | {"id": "same"}])
    first, second = model.reply(HELLO).calls
    assert first["id"] == "same" != second["id"]


def test_an_impossible_retry_date_is_ignored():
    assert retry_after({"retry-after": "Fri, 31 Dec 99999 23:59:59 GMT"}) is None


@pytest.mark.parametrize(
    "message",
    [
        "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
        "Your request exceeded model token limit: 262144 (requested: 291351)",
        "Range of input length should be [1, 129024]",
        "Prompt too long",
        "Prompt exceeds max length",
        "prompt token count of 130000 exceeds the limit of 128000",
        "Input length 140000 exceeds the maximum allowed input length of 131072 tokens.",
    ],
)
def test_each_services_wording_of_an_overflow_is_recognised(connect, message):
    assert isinstance(connect().read_error(ApiError(400, message)), ContextOverflow)


def test_a_small_context_is_learned_from_vllms_error(connect, server):
    message = "You requested 32000 output tokens. The model's context length is only 32768 tokens."
    server.script(ErrorReply(400, message))
    model = connect(provider="openai", model="qwen")
    assert model.reply(HELLO).text == "Done." and model.context_tokens == 32768


def test_a_wrapped_error_is_unwrapped():
    assert ApiError.parse(400, [{"error": {"message": "Why."}}], {}).message == "Why."
    gateway = {"message": "Provider returned error", "metadata": {"raw": "Why."}}
    assert ApiError.parse(400, gateway, {}).message == "Provider returned error: Why."
