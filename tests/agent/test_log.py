import json
import resource
import signal
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remind.agent import events as e
from remind.agent import session_log
from remind.agent.codec import STORED_NAME_BY_TYPE, decode, encode
from remind.agent.event_bus import EventBus
from remind.core.actions import Action, Outcome
from remind.core.errors import RemindError
from remind.testing import ErrorReply, Turn, bash, call, thinking


def test_a_log_cut_after_any_event_resumes_into_a_valid_request(drive, repo, server):
    server.script_reviews(Turn(), call("update_notes", reminder="The docs are not done."))
    agent = drive(memory__agent=True, memory__schedule="blocking")
    agent.turn(
        [thinking("plan"), "Looking.", bash("echo ran >> count"), bash("absent-tool")],
        Turn(bash("true", timeout=1), stop_reason="max_tokens"),
        [thinking(), bash("absent-tool"), bash("ls")],
        ErrorReply(400, "prompt is too long"),
        "A summary.",
        [thinking(), call("write_file", path="a.txt", content="a\n")],
    )
    agent.session.run_command("echo mine")
    agent.undo()
    agent.session.close()
    path = session_log.find(session_log.log_dir(repo), agent.session.id)
    lines = path.read_bytes().splitlines(keepends=True)
    assert len(lines) > 25
    for cut in range(len(lines) + 1):
        torn = lines[cut][:25] if 0 < cut < len(lines) and cut % 2 else b""
        path.write_bytes(b"".join(lines[:cut]) + torn)
        resumed = drive(resume=agent.session.id)
        assert resumed.turn(say="go on").ending == "done"
        resumed.session.close()
        assert session_log.read(path)[-1][1] == e.TurnEnded("done")
    assert server.rejections == []
    assert (repo / "count").read_text() == "ran\n"


def test_a_resumed_session_sends_the_same_history(drive, server):
    first = drive()
    first.turn([thinking("plan"), bash("echo é")], "One.")
    first.session.close()
    second = drive(resume=first.session.id[:4])
    second.turn()
    assert server.requests[-1]["messages"][1] == server.requests[1]["messages"][1]
    assert (second.session.stats.steps, server.rejections) == (3, [])


def test_a_session_has_one_writer(drive):
    first = drive()
    first.turn()
    with pytest.raises(RemindError, match="open in another remind"):
        drive(resume=first.session.id)


def test_a_newer_log_is_refused_untouched(drive, repo):
    path = session_log.log_dir(repo) / "abc.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text(text := '{"format": "remind-session", "version": 3}\n{"type": "new')
    with pytest.raises(RemindError, match="newer remind"):
        drive(resume="abc")
    assert path.read_text() == text
    assert "newer remind" in session_log.sessions(repo)[0].title


def test_a_full_disk_is_reported_once_and_loses_nothing(tmp_path):
    received, messages = [], [e.MessageSent(letter * 600) for letter in "abcd"]
    bus = EventBus(session_log.Log(tmp_path / "log"), received.append)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, limits[1]))
    try:
        for event in messages[:3]:
            bus.emit(event)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    bus.emit(messages[3])
    assert sum(isinstance(event, e.Warned) for event in received) == 1
    assert [event for _, event in session_log.read(tmp_path / "log")] == messages


def test_unpaired_surrogates_and_unknown_fields_do_not_lose_an_event():
    event = e.ActionFinished("c", Action("t\udc80", {"\udc80": "\udc80"}), Outcome("\udc80"))
    line = json.dumps({**json.loads(encode(event, 1)), "added_later": True})
    assert decode(line) == (1, event)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)
FIELDS = st.sampled_from(["at", "text", "reply", "step", "outcome", "action", "call", "ending"])


@given(st.sampled_from(list(STORED_NAME_BY_TYPE.values())), st.dictionaries(FIELDS, JSON))
def test_a_damaged_line_is_an_event_or_a_value_error(name, fields):
    with suppress(ValueError):
        at, event = decode(json.dumps({"type": name, "at": 1, **fields}))
        assert decode(encode(event, at))[1] == event
