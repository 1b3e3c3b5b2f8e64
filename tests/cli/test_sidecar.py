import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remind.cli.sidecar import LINE_LIMIT, serve
from remind.memory.host_session import HostSession
from remind.testing import call

SHIP = {"tool": "bash", "command": "make ship"}
START = {"op": "start", "task": "Ship it"}
PROPOSE = {"op": "propose", "action": SHIP}
FAILED = {
    "op": "result",
    "action": SHIP,
    "exit_code": 2,
    "output": "make: *** No rule to make target 'ship'.  Stop.",
}
CLEAR = {"advisory": None, "reminder": None}


@pytest.fixture
def faults():
    return []


@pytest.fixture
def talk(repo, faults):
    def send(*requests):
        lines = [r if isinstance(r, bytes) else json.dumps(r).encode() for r in requests]
        replies = io.BytesIO()
        serve(memory, io.BytesIO(b"\n".join(lines) + b"\n"), replies)
        return [json.loads(line) for line in replies.getvalue().splitlines()]

    with HostSession(repo, on_event=faults.append) as memory:
        yield send


def run(remind, *requests, flags=()):
    done = remind("sidecar", *flags, stdin="".join(f"{json.dumps(r)}\n" for r in requests))
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("flags", [(), ("--detached",)])
def test_a_failure_is_raised_once_in_the_next_process(remind, repo, flags):
    (repo / "Makefile").write_text("build:\n")
    first = run(remind, START, PROPOSE, FAILED, {"op": "finish", "text": "No."}, flags=flags)
    assert first == [{"recall": None}, CLEAR, {"reminder": None}, {"reminder": None}]
    _, held, again = run(remind, START, PROPOSE, PROPOSE, flags=flags)
    assert held["advisory"].keys() == {"id", "text"} and "No rule" in held["advisory"]["text"]
    assert again == CLEAR


def test_the_memory_agent_works_where_a_model_is_set_up(remind, server, repo):
    (repo / "config.toml").write_text('[memory]\nschedule = "blocking"\n')
    server.script_reviews(call("update_notes", reminder="The changelog comes first."))
    replies = run(remind, START, PROPOSE, flags=("--config", "config.toml"))
    assert replies[1] == {"advisory": None, "reminder": "The changelog comes first."}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"", "not valid JSON"),
        (b"\xff{", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        ([], "JSON object"),
        ({"op": "stop"}, 'not "stop"'),
        ({"op": "user"}, '"text" must be a string'),
        ({"op": "propose", "action": {"command": "ls"}}, '"tool"'),
        (FAILED | {"exit_code": "2"}, '"exit_code" must be a whole number or null'),
        (FAILED | {"exit_code": 2**70}, '"exit_code"'),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_gets_an_error_and_the_next_its_answer(talk, line, cause):
    error, answer = talk(line, PROPOSE)
    assert cause in error["error"] and answer == CLEAR


def test_a_line_past_the_limit_gets_one_error(talk):
    error, answer = talk(
        b"x" * (LINE_LIMIT + 2_500_000), b"\xef\xbb\xbf" + json.dumps(PROPOSE).encode() + b"\r"
    )
    assert "32,000,000" in error["error"] and answer == CLEAR


def test_any_line_gets_one_reply_and_no_fault(talk, faults):
    texts = st.text(st.characters(exclude_categories=()), max_size=30)
    values = texts | st.none() | st.integers() | st.floats() | st.lists(texts, max_size=2)
    actions = st.fixed_dictionaries(
        {"tool": st.sampled_from(["bash", "edit_file", "write_file", "read_file"]) | texts},
        optional=dict.fromkeys(["command", "path", "old", "new", "content"], values),
    )
    requests = st.fixed_dictionaries(
        {
            "op": st.sampled_from(["start", "user", "propose", "result", "result", "finish"]),
            "action": actions,
            "exit_code": st.integers(0, 2) | values,
            **dict.fromkeys(["task", "text", "output"], texts),
        },
        optional={"cwd": texts},
    )

    @given(
        st.lists(
            requests | st.binary().map(lambda b: b.replace(b"\n", b"")), min_size=1, max_size=3
        )
    )
    def check(lines):
        faults.clear()
        assert len(talk(*lines)) == len(lines) and faults == []

    check()


def test_an_edit_that_is_marked_wrong_is_told_at_the_next_read(remind):
    edit = {"tool": "edit_file", "path": "a.py", "old": "x = 1", "new": "x = 2"}
    requests = [
        {"op": "result", "action": edit, "exit_code": 0},
        {"op": "wrong", "text": "x must stay odd"},
        {"op": "start", "task": "try again"},
        {"op": "result", "action": {"tool": "read_file", "path": "a.py"}, "exit_code": 0},
    ]
    stdin = "\n".join(map(json.dumps, requests))
    replies = remind("sidecar", "--detached", "--no-memory-agent", stdin=stdin).stdout
    _, marked, _, read = map(json.loads, replies.splitlines())
    assert marked == {"note": "n1"} and "x must stay odd" in read["reminder"]
