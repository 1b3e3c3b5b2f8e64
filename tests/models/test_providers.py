"""Behaviour that the wire formats share, tested through their real SDKs."""

import copy
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from remind.models import (
    ContextOverflow,
    Interrupted,
    ModelError,
    Request,
    RequestRejected,
    TransientError,
    Usage,
)
from remind.models.errors import AuthenticationError
from remind.models.retry import reply_with_retries
from remind.testing import ErrorReply, Turn, bash, call, thinking

HELLO = Request("Be brief.", [{"role": "user", "content": "Hello"}])
BASH = {"name": "bash", "description": "Run it.", "input_schema": {"type": "object"}}


def test_a_reply_streams_and_can_be_sent_back(model, server):
    server.script([thinking("Let me see."), "Looking 👀 now.", bash("ls"), bash("echo '修复'")])
    deltas = {"text": [], "thinking": []}
    first = Request(HELLO.system, HELLO.messages, [BASH])
    reply = model.reply(first, lambda kind, text: deltas[kind].append(text))

    assert deltas == {"text": ["Looking", " 👀 now."], "thinking": ["Let m", "e see."]}
    assert (reply.text, reply.stop_reason) == ("Looking 👀 now.", "tool_use")
    assert [c["input"] for c in reply.calls] == [{"command": "ls"}, {"command": "echo '修复'"}]

    results = [{"type": "tool_result", "tool_use_id": c["id"], "content": "x"} for c in reply.calls]
    messages = [
        *HELLO.messages,
        {"role": "assistant", "content": list(reply.content)},
        {"role": "user", "content": [*results, {"type": "text", "text": "bad \udcff byte"}]},
    ]
    before = copy.deepcopy(messages)
    assert model.reply(Request(HELLO.system, messages, [BASH])).text == "Done."
    assert messages == before


def test_usage_is_priced(model, server):
    server.script(Turn("Hi", usage=Usage(1_000, 100, cache_read=10_000)))
    assert model.reply(HELLO).usage == Usage(1_000, 100, 10_000, 0, pytest.approx(0.004))


def test_an_unknown_price_is_not_zero(connect, provider):
    assert connect(provider=provider, model="my-own").reply(HELLO).usage.cost is None


@pytest.mark.parametrize("ending", ["close", "reset", "error"])
def test_a_stream_broken_at_any_point_is_transient(model, server, provider, ending):
    before_stop_reason = {"anthropic": 10, "openai": 7, "responses": 8}[provider]
    for cut in range(before_stop_reason):
        server.script(
            ErrorReply(cut=cut, ending=ending, turn=["Removing.", bash("rm -r build/tmp")])
        )
        with pytest.raises(TransientError):
            model.reply(HELLO)
    assert model.reply(HELLO).text == "Done."
    assert len(server.requests) == before_stop_reason + 1


def test_a_call_cut_by_the_output_limit_has_no_input(model, server):
    server.script(Turn(bash("rm -r build/tmp"), stop_reason="max_tokens"))
    reply = model.reply(HELLO)
    assert (reply.stop_reason, reply.calls[0]["input"]) == ("max_tokens", {})


@pytest.mark.parametrize("input", ['{"command": "ls', "[1]", "[" * 100_000], ids=len)
def test_a_malformed_call_is_retried(model, server, input):
    server.script(call("bash") | {"input": input}, "Better.")
    assert reply_with_retries(model, HELLO).text == "Better."


def test_a_refusal_has_no_calls(model, server):
    server.script(Turn("No.", bash("ls"), stop_reason="refusal"))
    reply = model.reply(HELLO)
    assert (reply.stop_reason, reply.calls) == ("refusal", [])


def test_blank_text_is_dropped_and_a_call_never_ends_the_turn(model, server):
    server.script(Turn("\n\n", call("jobs"), stop_reason="end_turn"))
    reply = model.reply(HELLO)
    assert [(block["name"], block["input"]) for block in reply.content] == [("jobs", {})]
    assert reply.stop_reason == "tool_use"


@pytest.mark.parametrize(
    ("error", "kind", "words"),
    [
        (ErrorReply(401), AuthenticationError, "_API_KEY"),
        (ErrorReply(402), ModelError, "billing"),
        (ErrorReply(403), ModelError, "denied access to claude-sonnet-5-6"),
        (ErrorReply(404), ModelError, "has no model 'claude-sonnet-5-6'"),
        (ErrorReply(429, "Your monthly spend limit is reached"), ModelError, "billing"),
        (ErrorReply(400, "Your credit balance is too low"), ModelError, "billing"),
        (ErrorReply(400, "Odd\n\x1b[31mrequest"), RequestRejected, "(Odd request)"),
        (
            ErrorReply(400, "prompt is too long: 1000001 tokens > 1000000 maximum"),
            ContextOverflow,
            "",
        ),
        (
            ErrorReply(400, "request (9000 tokens) exceeds the available context size"),
            ContextOverflow,
            "",
        ),
        (ErrorReply(400, "prompt is too long", cut=1, ending="error"), ContextOverflow, ""),
        (ErrorReply(413), ContextOverflow, "too long"),
        (ErrorReply(429), TransientError, "Rate limited"),
        (ErrorReply(502, "<html><h1>Bad Gateway</h1></html>"), TransientError, "502 (Bad Gateway)"),
        (ErrorReply(529), TransientError, "overloaded"),
        (ErrorReply(529, cut=2, ending="error"), TransientError, "overloaded"),
    ],
)
def test_an_api_error_becomes_one_helpful_line(model, server, error, kind, words):
    server.script(error)
    with pytest.raises(ModelError) as caught:
        model.reply(HELLO)
    assert type(caught.value) is kind
    assert words in str(caught.value) and str(caught.value).isprintable()
    assert len(server.requests) == 1


def test_a_key_that_the_server_repeats_is_not_shown(model, server, monkeypatch):
    monkeypatch.setenv(model.endpoint.key_variable, "made-up-key-123")
    server.script(ErrorReply(401, "Incorrect key: made-up-key-123"))
    with pytest.raises(ModelError) as caught:
        model.reply(HELLO)
    assert "made-up" not in str(caught.value)


def test_an_unreachable_server_gets_fewer_attempts(connect, provider):
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed_port.getsockname()[1]}"
        with pytest.raises(TransientError, match=f"Cannot reach {host} .*--base-url") as caught:
            connect(provider=provider, base_url=f"http://me:secret@{host}").reply(HELLO)
    assert caught.value.attempts == 3 and "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("message", "limit"),
    [
        ("max_tokens: 32000 > 8192, which is the most for claude-x-20241022", 8192),
        ("max_tokens is too large: 32000. At most 16384 completion tokens.", 16384),
        ("the valid range of max_tokens is [1, 4096]", 4096),
        ("The maximum context length is 8192 tokens; 100 in messages, 32000 in completion", 2049),
    ],
)
def test_a_lower_output_limit_is_learned_once(model, server, message, limit):
    server.script(ErrorReply(400, message))
    assert [model.reply(HELLO).text for _ in range(2)] == ["Done.", "Done."]
    assert [body.get("max_tokens") or body["max_output_tokens"] for body in server.requests] == [
        32_000,
        limit,
        limit,
    ]


def test_a_rejected_effort_is_omitted_from_later_requests(connect, server, provider):
    fields = {"anthropic": "output_config", "openai": "reasoning_effort"}
    field = fields.get(provider, "reasoning.effort")
    server.script(ErrorReply(400, f"{field}: Extra inputs are not permitted"))
    model = connect(provider=provider)
    for _ in range(2):
        model.reply(Request("", HELLO.messages, effort="low"))
    assert ["'low'" in str(body) for body in server.requests] == [True, False, False]


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/"])
def test_a_local_server_needs_no_key_and_no_proxy(connect, server, provider, suffix, monkeypatch):
    monkeypatch.delenv(connect(provider=provider).endpoint.key_variable)
    monkeypatch.setenv("http_proxy", server.url.replace("http", "unusable"))
    assert connect(provider=provider, base_url=server.url + suffix).reply(HELLO).text == "Done."
    assert server.keys == {"no-key"}


def test_an_unusable_proxy_is_named(connect, provider, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("all_proxy", "unusable://127.0.0.1:1")
    model = connect(provider=provider, base_url="http://127.0.0.2:1")
    with pytest.raises(ModelError, match="Unknown scheme.*the proxy and certificate variables"):
        model._open_client(print)  # Sends no request.


def test_an_interrupt_before_the_first_byte_closes_the_connection(connect, provider):
    stop = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor() as pool:
        model = connect(provider=provider, base_url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        waiting = pool.submit(model.reply, HELLO, None, stop)
        with silent.accept()[0] as connection, connection.makefile("rb") as sent:
            assert sent.readline().startswith(b"POST")
            stop.set()
            assert isinstance(waiting.exception(), Interrupted)
            sent.read()  # Returns only once the client has disconnected.


def test_the_model_still_works_after_an_interrupt_in_mid_stream(model, server):
    server.script(Turn("word " * 100_000, pace=0.001))
    stop, deltas = threading.Event(), []
    with pytest.raises(Interrupted):
        model.reply(HELLO, lambda _, text: (deltas.append(text), stop.set()), stop)
    assert deltas == ["word "]
    assert model.reply(HELLO).text == "Done."


def test_threads_can_share_a_model(model, server):
    barrier = threading.Barrier(3)
    server.respond = lambda body: (barrier.wait(), re.search("word-(.)", str(body))[1])[1]
    requests = [Request("", [{"role": "user", "content": f"word-{word}"}]) for word in "abc"]
    with ThreadPoolExecutor(3) as pool:
        assert [reply.text for reply in pool.map(model.reply, requests)] == ["a", "b", "c"]
