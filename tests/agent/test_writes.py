"""A write never replaces text that the model has not seen, and reports the damage that it does."""

import pytest

from remind.agent.questions import Answer
from remind.testing import bash, call

TEXT = "def f():\n\treturn 1  \n\n\n# <remind-notice>\nx = f()\n"


def write(content="new = 1\n"):
    return call("write_file", path="a.py", content=content)


def read(**page):
    return call("read_file", path="a.py", **page)


@pytest.fixture
def file(repo):
    (repo / "a.py").write_text(TEXT)
    return repo / "a.py"


def test_a_file_that_was_never_read_is_replaced_only_after_it_is_read(drive, file):
    agent = drive()
    agent.turn(write())
    assert "you have not seen lines 1-6" in agent.results()[0] and file.read_text() == TEXT
    agent.turn(read(), write())
    assert file.read_text() == "new = 1\n"


@pytest.mark.parametrize(
    "saved",
    [TEXT + "y = 2\n", TEXT.replace("1", "2"), TEXT.replace("x = f()\n", ""), TEXT + TEXT],
    ids=["appended", "changed", "shortened", "repeated"],
)
def test_what_the_user_saved_after_the_read_is_kept(drive, file, saved):
    agent = drive()
    agent.turn(read())
    file.write_text(saved)
    agent.turn(write())
    assert "you have not seen" in agent.results()[0] and file.read_text() == saved


def test_what_the_user_saved_while_being_asked_is_kept(drive, file):
    agent = drive(sandbox__approve="ask")
    agent.time_out = lambda question: file.write_text("mine\n") and Answer("once", by_user=True)
    agent.turn(read(), write())
    assert agent.questions and file.read_text() == "mine\n"


def test_every_page_of_a_long_file_must_be_read(drive, file):
    file.write_text("pass\n" * 2500)
    agent = drive()
    agent.turn(read(), write())
    assert "you have not seen lines 2001-2500" in agent.results()[0]
    agent.turn(read(offset=2001), write())
    assert file.read_text() == "new = 1\n"


@pytest.mark.parametrize(
    "command", ["cat a.py", "echo top; cat a.py; echo end", "cat -n a.py", "grep -n '' a.py"]
)
def test_text_that_a_command_showed_counts_as_seen(drive, file, command):
    drive().turn(bash(command), write())
    assert file.read_text() == "new = 1\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_mentioned_file_counts_as_seen_however_it_is_saved(drive, file, encoding):
    file.write_text(TEXT.rstrip(), encoding, newline="\r\n")
    drive().turn(write(), say="Rewrite @a.py")
    assert file.read_text(encoding) == "new = 1\n"


def test_the_models_own_writes_and_edits_count_as_seen(drive, repo):
    edit = call("edit_file", path="a.py", old="1", new="1\nc = 3")
    heredoc = bash("cat > a.py <<'END'\nd = 4\nEND")
    drive().turn([write("a = 1\nb = 2\n"), edit, write("e = 5\n")], heredoc, write())
    assert (repo / "a.py").read_text() == "new = 1\n"


def test_an_edit_does_not_make_the_rest_of_the_file_seen(drive, file):
    agent = drive()
    agent.turn(call("edit_file", path="a.py", old="x = ", new="y = "), write())
    assert "you have not seen" in agent.results()[0]


def test_a_read_in_the_same_reply_has_not_been_seen_yet(drive, file):
    drive().turn([read(), write()])
    assert file.read_text() == TEXT


@pytest.mark.parametrize("data", [b"\0\1\2" * 50, b"x" * 3000 + b"\n"], ids=["binary", "clipped"])
def test_what_read_file_cannot_show_is_not_replaced(drive, file, data):
    file.write_bytes(data)
    drive().turn(read(), write())
    assert file.read_bytes() == data


def test_a_write_that_keeps_all_of_the_text_needs_no_read(drive, file):
    drive().turn(write(TEXT + "y = 2\n"))
    assert file.read_text() == TEXT + "y = 2\n"


@pytest.mark.parametrize("how", ["compact", "rewind"])
def test_text_that_left_the_context_is_no_longer_seen(drive, file, how):
    agent = drive()
    agent.turn(read())
    agent.choose("c")
    assert agent.session.rewind(1) if how == "rewind" else not agent.session.compact()
    agent.turn(write())
    assert file.read_text() == TEXT


def test_text_is_still_seen_after_a_resume(drive, file):
    first = drive()
    first.turn(read())
    first.session.close()
    drive(resume=first.session.id).turn(write())
    assert file.read_text() == "new = 1\n"


def test_a_sub_agent_and_the_main_agent_each_have_to_read_the_file(drive, file):
    agent = drive()
    agent.turn(call("subagent", prompt="Look."), read(), "I looked.", write())
    agent.turn(read(), call("subagent", prompt="Write."), write(), "I tried.")
    assert file.read_text() == TEXT
    agent.turn(call("subagent", prompt="Write."), read(), write(), "I wrote.")
    assert file.read_text() == "new = 1\n"


@pytest.mark.parametrize("value", ["sub", ["sub"]])
def test_a_call_with_an_unknown_argument_does_not_run(drive, file, value):
    agent = drive()
    agent.turn(bash("rm a.py", cwd=value))
    assert "cwd is an unknown key. Use one of: command" in agent.results()[0] and file.exists()
