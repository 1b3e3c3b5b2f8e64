import base64
import re
import threading

import pytest

from remind.agent import events as e
from remind.models import Usage
from remind.testing import ErrorReply, Turn, bash, call, thinking

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501


def test_the_tools_share_the_shells_directory(drive, repo):
    agent = drive()
    ended = agent.turn(
        bash("mkdir src && cd src && export WHO=world"),
        call("write_file", path="a.txt", content="hello there\n"),
        call("edit_file", path="a.txt", old="there", new="you"),
        [call("read_file", path="a.txt"), bash("echo $WHO; exit 3")],
        "Finished.",
    )
    assert ended == e.TurnEnded("done")
    assert (repo / "src/a.txt").read_text() == "hello you\n"
    read, echoed = agent.results()
    assert "hello you" in read
    assert echoed.startswith("world") and echoed.endswith("[exit code 3]")
    assert "".join(event.text for event in agent.seen(e.TextStreamed)) == "Finished."


@pytest.mark.parametrize(
    ("bad", "expected"),
    [
        (call("grep", pattern="x"), "There is no tool 'grep'"),
        (call("bash"), "bash: command is missing"),
        (call("read_file", path="a", limit="ten"), "limit should be a whole number"),
        (call("edit_file", path="a", old=5, new="b"), "old should be text"),
        (call("read_file", path="a\0"), "NUL"),
        (call("read_file", path="absent.txt"), "absent.txt"),
        (call("jobs", id=9), "9"),
    ],
)
def test_a_bad_call_gets_an_error_to_correct(drive, bad, expected):
    agent = drive()
    assert agent.turn(bad).ending == "done"
    assert expected in agent.results()[0]
    assert agent.blocks()[0]["is_error"]


def test_the_model_can_list_read_and_stop_a_job(drive):
    agent = drive()
    agent.turn(
        bash("echo up; touch started; sleep 60", background=True),
        bash("until [ -e started ]; do sleep 0.02; done"),
        [call("jobs"), call("jobs", id=1), call("jobs", id=1, stop=True)],
    )
    listed, read, _ = agent.results()
    assert listed.startswith("1: running") and "up" in read
    assert not agent.session.shell.jobs()[0].running


def test_images_and_mentioned_files_reach_the_model(drive, repo):
    (repo / "dot.png").write_bytes(base64.b64decode(PIXEL))
    (repo / "my notes.txt").write_text("first line\n")
    agent = drive()
    agent.turn(call("read_file", path="dot.png"), say='See @"my notes.txt", @dot.png. Ask @sam')
    attached = agent.seen(e.MessageSent)[0].attachments
    assert [file.path for file in attached] == ["my notes.txt", "dot.png"]
    assert "first line" in agent.sent(0) and PIXEL in agent.sent(0)
    assert agent.results()[0][1]["source"]["data"] == PIXEL


def test_instructions_are_data_sent_once_and_again_when_they_change(drive, repo, server):
    (repo / "CLAUDE.md").write_text("Use tabs, café.", encoding="utf-16")
    agent = drive()
    agent.turn()
    agent.turn()
    assert agent.sent().count("Use tabs, café.") == 1
    assert "tabs" not in str(server.requests[-1]["system"])
    (repo / "AGENTS.md").write_text("Use spaces.")
    agent.turn()
    assert "Use spaces." in str(agent.blocks())


def test_instructions_do_not_follow_a_link_out_of_the_repository(drive, repo, home):
    (home / "private").write_text("my activity")
    (repo / "AGENTS.md").symlink_to(home / "private")
    agent = drive()
    agent.turn()
    assert "activity" not in agent.sent()
    assert "outside the repository" in agent.seen(e.Warned)[0].text


@pytest.mark.parametrize(
    "reason", ["max_tokens", "schema_enforcement_failed", "a_reason_from_the_future"]
)
def test_a_call_from_a_broken_reply_never_runs(drive, repo, reason):
    agent = drive()
    ended = agent.turn(Turn(bash("touch cut", timeout=5), stop_reason=reason), bash("touch whole"))
    assert ended.ending == "done"
    assert not (repo / "cut").exists() and (repo / "whole").exists()
    assert [event.reason for event in agent.seen(e.ReplyDiscarded)] == [reason]


def test_a_cut_off_reply_is_retried_with_a_higher_limit_a_bounded_number_of_times(drive, server):
    server.respond = Turn(bash("true", timeout=5), stop_reason="max_tokens")
    assert drive().turn().ending == "failed"
    assert [request["max_tokens"] for request in server.requests] == [32_000, *[64_000] * 3]


def test_cut_off_prose_and_a_paused_turn_continue(drive):
    agent = drive()
    agent.turn(Turn("One", stop_reason="max_tokens"), Turn("Two", stop_reason="pause_turn"), "End")
    assert [event.reply.text for event in agent.seen(e.ModelReplied)] == ["One", "Two", "End"]


def test_a_refusal_is_shown_and_leaves_the_session_usable(drive, repo):
    agent = drive()
    ended = agent.turn(Turn(bash("touch no"), stop_reason="refusal", detail="Looks harmful."))
    assert ended.ending == "failed" and "Looks harmful." in ended.message
    assert agent.turn("Fine.").ending == "done"
    assert not (repo / "no").exists()


def test_an_empty_reply_is_retried_once_and_never_replayed(drive, server):
    agent = drive()
    assert agent.turn(Turn(), Turn(thinking())).ending == "done"
    assert len(server.requests) == 2
    agent.turn()
    assert [message["role"] for message in server.requests[-1]["messages"]] == ["user"]


@pytest.mark.parametrize("ending", ["close", "reset", "error"])
def test_a_stream_broken_at_any_point_is_retried_and_runs_nothing(drive, repo, ending, monkeypatch):
    monkeypatch.setattr("remind.models.retry.MAX_BACKOFF_SECONDS", 0)
    agent = drive()
    reply = [thinking("hm"), "Here.", bash("echo ran >> count")]
    cuts = range(12)
    for cut in cuts:
        assert agent.turn(ErrorReply(cut=cut, ending=ending, turn=reply), reply).ending == "done"
    assert len(agent.seen(e.Retried)) == len(cuts)
    assert (repo / "count").read_text() == "ran\n" * len(cuts)


def test_rate_limits_and_overloads_are_retried_at_every_request_of_a_turn(drive):
    agent = drive()
    busy = [ErrorReply(429, retry_after=0), ErrorReply(529, retry_after=0)]
    assert agent.turn(*busy, bash("true"), *busy, "Done.").ending == "done"
    assert [event.attempt for event in agent.seen(e.Retried)] == [1, 2, 1, 2]


def test_rejected_thinking_is_omitted_from_later_requests(drive):
    agent = drive()
    stale = ErrorReply(400, "`thinking` block is bound to a different conversation")
    assert agent.turn([thinking("old"), bash("true")], stale, "Done.").ending == "done"
    assert "old" in agent.sent(-2) and '"thinking"' not in agent.sent()


def test_an_interrupt_gives_every_call_a_result(drive, repo):
    agent = drive()
    turn = agent.begin_turn([bash("echo 1"), bash("echo begun; sleep 30"), bash("touch third")])
    agent.wait_for(e.OutputStreamed, lambda event: "begun" in event.text)
    agent.session.interrupt()
    assert turn.result().ending == "interrupted"
    agent.turn(say="go on")
    first, second, third = agent.results()
    assert (first, "begun" in second, "Not run" in third) == ("1", True, True)
    assert not (repo / "third").exists()
    assert not [note for note in agent.session.memory.notes.list() if note.kind == "failure"]


def test_an_interrupt_does_not_wait_for_the_model(drive):
    agent = drive()
    turn = agent.begin_turn(Turn("Late.", delay=threading.Event()))
    agent.wait_for(e.WaitBegan)
    agent.session.interrupt()
    assert turn.result().ending == "interrupted"


def test_a_queued_message_follows_the_results_of_the_step(drive):
    agent = drive()

    def slowly(_):
        agent.session.queue("Also the docs.")
        return bash("echo out")

    agent.turn(slowly)
    assert [block.get("text") or block["content"] for block in agent.blocks()] == [
        "out",
        "Also the docs.",
    ]


def test_steps_and_cost_are_bounded(drive, server):
    server.respond = Turn(bash("true"), usage=Usage(output=10_000))  # $0.10 a step.
    assert drive(agent__max_steps=2).turn().ending == "limit"
    assert len(server.requests) == 2
    assert "--max-cost" in drive(agent__max_cost=0.25).turn().message
    assert len(server.requests) == 2 + 3


def test_a_cost_limit_on_an_unknown_price_gives_a_warning(drive):
    agent = drive(agent__max_cost=1.0, agent__model="home-made")
    agent.turn(bash("true"), bash("true"))
    assert ["--max-cost" in event.text for event in agent.seen(e.Warned)] == [True]
    assert "tokens" in str(agent.session.stats.agent)


def test_the_users_command_reaches_the_model_and_the_gate(drive):
    agent = drive()
    agent.session.run_command("no-such-program --all")
    agent.turn(bash("no-such-program"))
    assert "The user ran" in agent.sent(0)
    assert "<remind-advisory>" in agent.results()[0]


def test_changing_the_model_keeps_the_history(drive, server):
    agent = drive()
    agent.turn([thinking("x"), "First."])
    agent.session.set_model("claude-opus-5-6")
    agent.turn()
    assert server.requests[-1]["model"] == "claude-opus-5-6" and "First." in agent.sent()


def test_a_mention_attaches_a_range_of_lines(drive, repo):
    for name in ("a.txt", "b c.txt", "d:2"):
        (repo / name).write_text("".join(f"{name} line {n}.\n" for n in range(1, 9)))
    agent = drive()
    agent.turn(say='See @a.txt:2-3, (@"b c.txt":8), @a.txt#L6-L5 and @d:2')
    assert {
        file.path: re.findall(r"line (\d)\.", file.text)
        for file in agent.seen(e.MessageSent)[0].attachments
    } == {"a.txt:2-3": [*"23"], "b c.txt:8": ["8"], "a.txt#L6-L5": [*"56"], "d:2": [*"12345678"]}


def test_a_mention_that_attaches_nothing_says_why(drive, repo):
    (repo / "a.txt").write_text("one\n")
    (repo / "data.bin").write_bytes(bytes(range(256)))
    agent = drive()
    agent.turn(say="@typo.py, @a.txt:9 @data.bin @x @y. Mail me@example.invalid")
    assert agent.seen(e.MessageSent)[0].attachments == ()
    assert [warning.text for warning in agent.seen(e.Warned)] == [
        "Not attached: @typo.py (no such file), @a.txt:9 (offset 9 is past the end; it has 1 "
        "line), @data.bin (a binary file of 256 bytes), and 2 more."
    ]


def test_a_mention_does_not_attach_a_private_file(drive, repo, home):
    (home / ".ssh").mkdir()
    (home / ".ssh/id").write_text("made-up key")
    (repo / "notes.txt").symlink_to(home / ".ssh/id")
    agent = drive(sandbox__approve="auto")
    agent.turn(say="See @notes.txt and @~/.ssh/id")
    assert "made-up key" not in agent.sent()
    assert agent.seen(e.Warned)[0].text.count("it is private") == 2


def test_the_model_is_notified_immediately_that_the_network_is_allowed(drive):
    agent = drive(sandbox__confine=True)

    def allow(_):
        agent.session.shell.set_network(True)
        return call("jobs")

    agent.turn(allow)
    assert "The network is on." in agent.blocks()[-1]["text"]


def test_a_call_written_as_text_is_neither_run_nor_taken_for_the_answer(drive, repo):
    text = '<tool-call>\n{"name": "bash", "arguments": {"command": "touch no"}}</tool-call> Passed.'
    agent = drive()
    assert agent.turn(text, bash("true"), text, text).ending == "done"
    assert "wrote a tool call as text" in agent.sent(1) and "Passed" not in agent.sent()
    assert not (repo / "no").exists()


def test_a_job_that_fails_at_once_is_a_failure(drive, monkeypatch):
    monkeypatch.setattr("remind.agent.tools.bash.JOB_GRACE", 30)
    agent = drive()
    agent.turn(bash("absent-server", background=True))
    assert "command not found" in agent.results()[0] and agent.blocks()[0]["is_error"]
