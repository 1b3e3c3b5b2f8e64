"""A session goes on after the server rejects, or the model refuses, something in its history."""

import json

import pytest
from PIL import Image

from remind.agent import events as e
from remind.agent.context import Context
from remind.agent.omission import tool_part
from remind.agent.rejection_search import parts_named_in
from remind.core import actions
from remind.core.actions import Outcome
from remind.models import Reply, Request
from remind.testing import Dialect, ErrorReply, Turn, bash, call, thinking

REFUSAL = Turn(stop_reason="refusal", detail="Looks harmful.")
REJECTION = ErrorReply(400, "Invalid request.")
PRINT_POISON = bash("echo poi''son")


def serve(server, *script, failure=REJECTION, fails_on=lambda text: "poison" in text):
    """Fail on some requests, answer test requests briefly, and play the script to the others."""
    replies = iter(script)

    def respond(body):
        if fails_on(json.dumps(body)):
            return failure
        return "OK" if 16 in body.values() else next(replies, "Done.")

    server.respond = respond


def warnings(agent):
    return [event.text for event in agent.seen(e.Warned)]


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
@pytest.mark.parametrize("failure", [REJECTION, REFUSAL], ids=["rejected", "refused"])
def test_an_output_is_left_out_for_good_and_the_turn_goes_on(drive, server, provider, failure):
    serve(server, [thinking("Hm."), bash("echo intact")], PRINT_POISON, failure=failure)
    agent = drive(agent__provider=provider)
    assert agent.turn().ending == "done"
    assert "Left out" in agent.sent() and agent.sent().count("intact") == 2
    assert len(warnings(agent)) == 1 and "the output “poison”" in warnings(agent)[0]

    agent.session.close()
    before = len(server.requests)
    resumed = drive(resume=agent.session.id, agent__provider=provider)
    assert resumed.turn().ending == "done"
    resumed.session.compact()
    assert len(server.requests) == before + 2


@pytest.mark.parametrize("failure", [REJECTION, REFUSAL], ids=["rejected", "refused"])
def test_the_users_own_message_ends_the_turn_but_not_the_session(drive, server, failure):
    serve(server, failure=failure)
    agent = drive()
    ended = agent.turn(say="Some poison.")
    assert ended.ending == "failed" and "Your message is left out" in ended.message
    assert agent.turn(say="Something else.").ending == "done"


def test_input_that_moderation_flags_is_left_out(drive, server):
    serve(server, PRINT_POISON, failure=ErrorReply(403, 'Your input was flagged for "violence".'))
    agent = drive()
    assert agent.turn().ending == "done" and "the output “poison”" in warnings(agent)[0]


@pytest.mark.parametrize("fails_on", ["Huge", '"bash"'], ids=["every request", "with tools"])
def test_an_overflow_that_compaction_cannot_fix_keeps_its_cause(drive, server, fails_on):
    limit = ErrorReply(413, "Limit 6000 tokens per minute.")
    serve(server, failure=limit, fails_on=lambda text: fails_on in text)
    assert "Limit 6000 tokens per minute" in drive().turn(say="Huge").message


def test_several_old_parts_are_found_and_the_search_is_paid_for(drive, server):
    agent = drive()
    agent.turn(PRINT_POISON, bash("echo intact"), bash("true poison"), "It is poison.")
    spent = agent.session.stats.agent.tokens
    serve(server)
    assert agent.turn(say="Go on.").ending == "done"
    assert len(agent.seen(e.ContentOmitted)[0].parts) == 3 and agent.sent().count("intact") == 2
    tests, reply = agent.seen(e.ReplyDiscarded)[0], agent.seen(e.ModelReplied)[-1].reply
    assert agent.session.stats.agent.tokens == spent + tests.usage.tokens + reply.usage.tokens


def test_a_refusal_of_old_history_is_found_when_it_repeats(drive, server):
    agent = drive()
    agent.turn(PRINT_POISON)
    serve(server, failure=REFUSAL)
    assert agent.turn(say="Go on.").ending == "failed"
    assert agent.turn(say="Go on.").ending == "done"
    assert "Go on." in agent.sent()


def test_a_model_that_keeps_refusing_ends_the_turn(drive):
    agent = drive()
    ended = agent.turn(bash("ls"), REFUSAL, bash("ls -a"), REFUSAL, "Never sent.", say="The task.")
    assert ended.ending == "failed" and "The model refused. Looks harmful." in ended.message


@pytest.mark.parametrize(
    ("error", "allowed", "kept"),
    [
        (ErrorReply(500, "image input is not supported"), 0, 0),
        (ErrorReply(404, "No endpoints found that support image input"), 0, 0),
        (ErrorReply(400, "At most 2 image(s) may be provided in one prompt."), 2, 1),
    ],
)
def test_images_are_left_out_but_not_the_text_beside_them(
    drive, server, repo, error, allowed, kept
):
    for width in (1, 2, 3):
        Image.new("RGB", (width, 1)).save(repo / f"{width}.png")
    reads = [call("read_file", path=f"{width}.png") for width in (1, 2, 3)]
    serve(server, reads, failure=error, fails_on=lambda text: text.count('"base64"') > allowed)
    agent = drive()
    assert agent.turn().ending == "done"
    assert kept <= agent.sent().count('"base64"') <= allowed
    assert agent.sent().count("[image/png") == 3


def test_a_tool_whose_schema_is_rejected_is_left_out_and_named(drive, server):
    agent = drive()
    agent.turn()
    started = agent.seen(e.SessionStarted)[0]
    bad = [
        {"name": f"mcp__sms__list{n}", "input_schema": {"properties": {"Date<": {}}}}
        for n in range(6)
    ]
    agent.session._bus.emit(e.SessionStarted("", "", "", started.system, (*started.tools, *bad)))
    assert agent.turn().ending == "done"
    assert server.requests[-1]["tools"] == server.requests[0]["tools"]
    assert "the tool mcp__sms__list0" in warnings(agent)[0]
    server.rejections.clear()


@pytest.mark.parametrize(
    ("error", "indexes"),
    [
        ("Invalid schema for function 'mcp__a__1': array schema missing items.", [1]),
        ("Unknown name \"const\" at 'tools[0].function_declarations[2].parameters'", [2]),
        ("Invalid 'tools': array too long. Expected an array with maximum length 2.", [3, 2]),
        ("tools.0: a built-in tool is never left out", []),
    ],
)
def test_an_error_can_name_tools(error, indexes):
    tools = [{"name": name} for name in ("bash", "mcp__a__1", "mcp__a__2", "mcp__a__3")]
    assert parts_named_in(error, Request("", [], tools)) == [tool_part(tools[n]) for n in indexes]


def test_an_error_that_no_history_causes_is_reported_and_nothing_is_lost(drive, server):
    agent = drive()
    agent.turn(bash("echo intact"))
    server.respond = ErrorReply(400, "This organisation is disabled.")
    ended = agent.turn()
    assert ended.ending == "failed" and "organisation is disabled" in ended.message
    assert not agent.seen(e.ContentOmitted | e.Compacted | e.ThinkingDropped)


def test_a_history_whose_structure_is_rejected_is_compacted(drive, server):
    agent = drive()
    agent.turn(bash("ls"))
    server.dialect = Dialect(
        lambda body: iter(["Roles must alternate."] * (len(body["messages"]) > 1))
    )
    assert agent.turn().ending == "done" and agent.seen(e.Compacted)
    server.rejections.clear()


def test_a_failed_result_with_an_image_is_not_marked_as_an_error():
    context = Context()
    context.apply(e.ModelReplied(1, Reply((call("click") | {"id": "a"},), "tool_use")))
    failure = Outcome("No such button.", 1, image=actions.Image("image/png", "AAAA"))
    context.apply(e.ActionFinished("a", actions.Action("click", {}), failure))
    [result] = context.messages[-1]["content"]
    assert "is_error" not in result and "[exit code 1]" in result["content"][0]["text"]
