"""Oversized input at the program's entry points. Other limits are tested with their modules."""

import pytest

from remind.agent import events as e
from remind.cli import main
from remind.testing import bash, call


def test_an_oversized_command_is_refused_without_a_question_and_the_turn_continues(drive, repo):
    agent = drive(sandbox__approve="ask")
    assert agent.turn(bash("touch a; " * 120_000)).ending == "done"
    assert "at most 1,000,000 characters" in agent.results()[0]
    assert not (repo / "a").exists() and agent.questions == []


def test_a_file_past_the_limit_is_read_in_part_and_not_edited(drive, repo):
    with (repo / "huge").open("wb") as file:
        file.write(b"line\n" * 2_000)
        file.truncate(10_000_000_000)
    agent = drive()
    edit = call("edit_file", path="huge", old="line", new="row")
    agent.turn([call("read_file", path="huge", limit=1), edit])
    assert all("20,000,000 bytes" in result for result in agent.results())
    assert not agent.seen(e.FilesChanged)


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        (["notes", "add", "x" * 4_001], "4,000"),
        (["notes", "import", "/dev/zero"], "20,000,000"),
        (["run", "x" * 2_000_001], "2,000,000"),
        (["run", "x", "--config", "/dev/zero"], "1,000,000"),
    ],
    ids=["note", "notes file", "task", "config"],
)
def test_the_command_line_names_the_limit_in_one_line(repo, capsys, words, limit):
    assert main(words) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert limit in line and len(line) < 200
