"""Sessions on a real file system that is full or read-only."""

import os
import subprocess
import tempfile

import pytest

from remind.agent import events as e
from remind.agent import session_log
from remind.core.errors import RemindError
from remind.memory.events import MemoryFailed
from remind.testing import ScriptedServer, bash, call
from tests.agent.conftest import Driver
from tests.resilience.process_helpers import on_a_small_disk

EDIT = call("edit_file", path="a.txt", old="one", new="two")
FLAGS = {"sandbox.approve": "all", "memory.agent": False}


@pytest.fixture
def on_disk(tmp_path):
    """Call `check(disk, start)` with the home on a small disk, and the repo too unless given."""

    def run(check, repo=None):
        folder = tmp_path.resolve() / "disk"
        folder.mkdir()
        root = repo or folder / "repo"

        def prepared(disk):
            if not repo:
                subprocess.run(["git", "init", "-q", "--template=", root], check=True)
                tempfile.tempdir = tempfile.mkdtemp(dir=folder)
            (root / "a.txt").write_text("one\n")
            del os.environ["REMIND_HOME"]
            with ScriptedServer() as server:
                os.environ.update(
                    HOME=tempfile.mkdtemp(dir=folder),
                    ANTHROPIC_API_KEY="dummy",
                    ANTHROPIC_BASE_URL=server.url,
                )
                check(disk, lambda resume=None: Driver(root, server, FLAGS, resume))
            assert server.rejections == []

        on_a_small_disk(folder, prepared)

    return run


def warnings(agent):
    return [w.text for w in agent.seen(e.Warned)] + [f.message for f in agent.seen(MemoryFailed)]


def saved(session):
    return [
        event
        for _, event in session_log.read(
            session_log.find(session_log.log_dir(session.root), session.id)
        )
    ]


def test_a_session_continues_on_a_full_disk_and_recovers_when_space_is_freed(on_disk):
    def check(disk, start):
        agent = start()
        session, file = agent.session, agent.session.root / "a.txt"
        session.memory.remember("before")
        agent.turn(bash("touch b"))
        with disk.full():
            ended = agent.turn([bash("seq 3000"), bash("echo x > c"), EDIT])
            counted, wrote, edited = agent.results()
            assert ended.ending == "done" and "\n3000" in counted
            assert "No space left" in wrote and "was not changed: No space left" in edited
            assert sorted(os.listdir(session.root)) == [".git", "a.txt", "b", "c"]
            assert file.read_text() == "one\n"
            with pytest.raises(RemindError, match="disk is full"):
                session.memory.remember("refused")
        for expected in ("not being saved", "/undo will not cover", "disk is full"):
            assert sum(expected in warning for warning in warnings(agent)) == 1, warnings(agent)

        session.memory.remember("after")
        agent.turn(EDIT)
        assert file.read_text() == "two\n"
        session.undo()
        assert file.read_text() == "one\n"
        assert [note.text for note in session.memory.notes.list()] == ["before", "after"]
        assert saved(session).count(e.TurnEnded("done")) == 3
        session.close()

    on_disk(check)


def test_a_session_begun_on_a_full_disk_is_saved_if_there_is_room_by_its_end(on_disk):
    def check(disk, start):
        with disk.full():
            agent = start()
            agent.turn(bash("echo hi"))
            assert agent.results() == ["hi"]
        agent.session.close()
        assert saved(agent.session)[-1] == e.TurnEnded("done")

    on_disk(check)


@pytest.mark.parametrize("condition", ["full", "read_only"])
def test_notes_still_apply_when_the_home_cannot_be_written(on_disk, repo, condition):
    def check(disk, start):
        with start().session as first:
            first.memory.notes.add("Never publish", kind="preference", on_command="make publish")
        with getattr(disk, condition)():
            agent = start()
            agent.turn(bash("make publish"), bash("absent-tool"), bash("absent-tool"), EDIT)
            agent.session.close()
        endings = [event.outcome.ending for event in agent.seen(e.ActionFinished)]
        assert endings == ["held", "exited", "held", "exited"]
        assert (repo / "a.txt").read_text() == "two\n"
        [failed] = agent.seen(MemoryFailed)
        assert "this session will be saved" in failed.message and "I/O" not in failed.message

    on_disk(check, repo)
