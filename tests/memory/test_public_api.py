"""`Memory` as docs/sidecar.md documents it."""

import pytest

from remind import Advice, Memory
from remind.core.errors import UsageError
from remind.memory.events import MemoryFailed, Reviewed
from remind.memory.host_session import HostSession

LINT = {"tool": "bash", "command": "no-such-linter ."}
NOT_FOUND = "bash: no-such-linter: command not found"


def test_only_the_documented_names_are_public(repo):
    with Memory(repo) as memory:
        public = {name for name in dir(memory) if not name.startswith("_")}
    assert public == {
        "configured",
        "start",
        "user",
        "propose",
        "result",
        "wrong",
        "finish",
        "close",
    }


@pytest.mark.parametrize("detached", [False, True])
def test_a_failure_gives_one_advisory_in_each_session(repo, events, detached):
    with Memory(root=str(repo), detached=detached, on_event=events.append) as memory:
        assert memory.start(task="Run the linter") is None
        assert memory.propose(action=LINT, read_only=True) == Advice()
        assert memory.result(action=LINT, exit_code=127, output=NOT_FOUND, cwd=str(repo)) is None
        assert "command not found" in memory.propose(LINT).advisory.text
        assert memory.propose(LINT) == Advice()
        assert memory.finish(text="The linter is not installed.") is None
        memory.start("Try again")
        assert memory.propose(LINT).advisory
    assert not events


def test_start_begins_a_new_session_and_user_does_not(repo):
    with Memory(repo) as memory:
        memory.start("Go")
        memory.result({"tool": "bash", "command": "cd lib"}, 0, "", cwd=str(repo / "lib"))
        assert "The shell is in lib/" in memory.user(text="Continue")
        assert memory.start("Another task") is None


def test_a_result_reports_notes_that_the_user_changed(repo):
    with Memory(repo) as memory, HostSession(repo) as other:
        memory.start("Go")
        other.remember("Keep commits small")
        assert "Keep commits small" in memory.result(LINT, None, "")


def test_configured_memory_reviews_with_the_users_settings(repo, server, events):
    (repo / ".remind").mkdir()
    (repo / ".remind/config.toml").write_text('[memory]\nschedule = "blocking"\n')
    server.script_reviews("")
    with Memory.configured(repo, detached=True, on_event=events.append) as memory:
        memory.start("Go")
    assert len(events.of(Reviewed)) == 1 and not events.of(MemoryFailed)


def test_an_action_without_a_tool_raises(repo):
    with Memory(repo) as memory, pytest.raises(UsageError, match="tool"):
        memory.propose({"command": "ls"})
