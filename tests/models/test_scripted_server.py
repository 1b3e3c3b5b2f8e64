"""Other tests rely on the scripted server's strictness, so each of its rules is tested here."""

import httpx2
import pytest

from remind.testing import Turn, bash, call, thinking

MARK = {"cache_control": {"type": "ephemeral"}}
TEXT = {"type": "text", "text": "Hello"}
USE = {"type": "tool_use", "id": "a", "name": "bash", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "ok"}
SYSTEM = {"role": "system", "content": "Mind the gap."}


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


@pytest.fixture
def post(server):
    headers = {"x-api-key": "dummy", "anthropic-version": "2026-10-21"}
    transport = httpx2.HTTPTransport(verify=False)  # Loading certificates is slow.
    with httpx2.Client(base_url=server.url, headers=headers, transport=transport) as client:

        def post(*messages, path="/v1/messages?beta=true", **fields):
            body = {"model": "m", "max_tokens": 9, "messages": [user(TEXT), *messages]}
            return client.post(path, json=body | fields)

        yield post


@pytest.mark.parametrize(
    ("messages", "fields", "words"),
    [
        ([assistant(USE), user(TEXT)], {}, "without `tool_result`"),
        ([assistant(USE), user(TEXT, RESULT)], {}, "without `tool_result`"),
        ([assistant(TEXT), user(RESULT)], {}, "unexpected `tool_use_id`"),
        ([assistant(USE), user(RESULT, RESULT)], {}, "unexpected `tool_use_id`"),
        ([assistant(USE), user(RESULT)] * 2, {}, "must be unique"),
        ([assistant(USE), user(RESULT | {"is_error": True, "content": ""})], {}, "cannot be empty"),
        ([assistant(USE), SYSTEM, user(RESULT)], {}, "system message"),
        ([assistant(), user(TEXT)], {}, "non-empty"),
        ([user(TEXT | {"text": " \n"})], {}, "non-whitespace"),
        ([assistant(TEXT)], {}, "prefill"),
        ([user(*[TEXT | MARK] * 4)], MARK, "maximum of 4"),
        ([], {"temperature": 1}, "temperature"),
        ([], {"tool_choice": {"type": "any"}}, "tool_choice"),
        ([], {"tools": [{"name": "a.b"}]}, "pattern"),
        ([user({"text": "no type"})], {}, "Malformed"),
        (
            [{"role": "tool", "tool_call_id": "a", "content": ""}],
            {"path": "/v1/chat/completions"},
            "'tool'",
        ),
    ],
)
def test_it_rejects_what_the_real_api_rejects(post, server, messages, fields, words):
    server.script("Kept for a valid request.")
    assert post(*messages, **fields).status_code == 400
    assert words in server.rejections[0]
    assert post().json()["content"][0]["text"] == "Kept for a valid request."


def test_it_accepts_split_turns_and_system_messages(post):
    assert post(
        SYSTEM, assistant(TEXT), assistant(USE), user(RESULT), user(TEXT), SYSTEM
    ).is_success


def test_thinking_is_bound_to_its_text_and_history_but_not_to_cache_marks(post, server):
    server.script([thinking("Hm."), "Hi."])
    thought, text = post(user(TEXT)).json()["content"]
    assert post(user(TEXT | MARK), assistant(thought, text), user(TEXT)).is_success
    post(user(TEXT), assistant(thought | {"thinking": "Ha."}, text), user(TEXT))
    post(assistant(thought, text), user(TEXT))
    changed, moved = server.rejections
    assert "Invalid `signature`" in changed and "different conversation" in moved


def test_only_a_paused_reply_may_come_last(post, server):
    server.script(Turn("So far", stop_reason="pause_turn"))
    paused = post().json()["content"]
    assert not post(assistant(TEXT)).is_success
    assert post(assistant(*paused)).is_success


def test_reviews_have_their_own_script(post, server):
    server.script(bash("ls"))
    server.script_reviews(call("update_notes", reminder="Mind it."))
    review = {"tools": [{"name": "update_notes"}]}
    assert post(**review).json()["content"][0]["input"] == {"reminder": "Mind it."}
    assert post(**review).json()["content"] == []
    assert post().json()["content"][0]["input"] == {"command": "ls"}
    assert (len(server.requests), len(server.review_requests)) == (1, 2)


def test_it_requires_a_key(server):
    assert httpx2.post(f"{server.url}/v1/messages", json={}, trust_env=False).status_code == 401
