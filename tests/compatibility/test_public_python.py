"""A program written against release 0.1.0's Python interface still works."""

from remind import Advice, Advisory, Memory


def test_the_documented_classes_and_calls_work(repo):
    action = {"tool": "bash", "command": "no-such-linter ."}
    with Memory(repo, detached=False, on_event=print) as memory:
        assert memory.start("Run the linter") is None
        assert memory.propose(action, read_only=False) == Advice()
        memory.result(action, 127, "bash: no-such-linter: command not found", cwd=str(repo))
        memory.user("Try again")
        advice = memory.propose(action)
        assert memory.finish("The linter is not installed.") is None
    assert isinstance(advice.advisory, Advisory)
    assert "no-such-linter" in advice.advisory.text
    assert (advice.reminder, advice.stuck, bool(advice.advisory.fix)) == (None, None, False)
