"""The other tests of the loop turn off approval, the sandbox and the memory agent for speed."""

from remind.agent import events as e
from remind.memory.events import MemoryFailed
from remind.testing import bash, call
from tests.agent.conftest import Driver


def test_a_turn_edits_runs_and_is_advised_with_the_default_settings(repo, server, home):
    outside = home / "outside.txt"
    agent = Driver(repo, server, {}, None)
    with agent.session:
        ended = agent.turn(
            call("write_file", path="a.txt", content="one\n"),
            bash(f"cp a.txt b.txt; cp a.txt {outside} 2>/dev/null; true"),
            bash("absent-tool"),
            bash("absent-tool"),
        )
    assert ended.ending == "done" and not agent.seen(e.Warned | MemoryFailed)
    assert (repo / "b.txt").read_text() == "one\n" and not outside.exists()
    [question] = agent.questions
    assert "command not found" in question.advisory.text
    assert server.review_requests and server.rejections == []
