"""A repository's state follows it, is never silently unsaved, and does not grow without bound."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest

from remind.agent import session_log
from remind.agent.pruning import find_prunable, prune_daily
from remind.cli.prune import prune
from remind.core.errors import RemindError
from remind.core.paths import data_dir, state_dir
from remind.memory.database import FILE_NAME, Database
from remind.testing import bash, call


def stored_notes(root):
    with closing(Database(state_dir(root) / FILE_NAME)) as store:
        return [row["text"] for row in store.rows("SELECT text FROM notes ORDER BY id")]


def remember(drive, text="Use tabs."):
    agent = drive()
    agent.session.memory.remember(text)
    return agent


def age(path, days):
    os.utime(path, (time.time() - days * 86_400,) * 2)


def test_notes_and_sessions_follow_a_repository_through_moves(drive, repo):
    agent = remember(drive)
    agent.turn(say="The task.")
    agent.session.close()
    for name in ("renamed", "with space", "repo"):
        repo = repo.rename(repo.with_name(name))
        assert stored_notes(repo) == ["Use tabs."]
        assert session_log.latest(repo).title == "The task."
    assert len(os.listdir(data_dir() / "repos")) == 1


def test_a_move_of_a_parent_folder_is_followed_even_if_a_link_is_left(tmp_path):
    project = tmp_path.resolve() / "old/project"
    project.mkdir(parents=True)
    (state_dir(project) / "marker").mkdir(parents=True)
    new = project.parent.rename(tmp_path.resolve() / "new")
    project.parent.symlink_to(new)
    assert (state_dir(new / "project") / "marker").exists()


def test_a_copy_or_a_new_folder_is_not_taken_for_a_move(drive, repo):
    remember(drive).session.close()
    original = state_dir(repo)
    copy = shutil.copytree(repo, repo.with_name("copy"))
    assert stored_notes(copy) == []
    shutil.rmtree(repo)
    fresh = shutil.copytree(copy, repo.with_name("fresh"))  # It may reuse the inode number.
    assert stored_notes(fresh) == [] and original.exists()


def test_state_stays_with_a_new_clone_that_was_opened_at_the_old_path(drive, repo):
    remember(drive).session.close()
    backup = repo.rename(repo.with_name("backup"))
    shutil.copytree(backup, repo)
    assert stored_notes(repo) == ["Use tabs."]
    assert stored_notes(backup) == [] and stored_notes(repo) == ["Use tabs."]


@pytest.mark.parametrize("only_files", [False, True])
def test_an_open_session_saves_its_notes_and_log_again_after_they_are_deleted(
    drive, repo, only_files
):
    agent = remember(drive)
    agent.turn(say="First.")
    if only_files:
        (state_dir(repo) / FILE_NAME).unlink()
        session_log.find(session_log.log_dir(repo), agent.session.id).unlink()
    else:
        shutil.rmtree(data_dir())
    agent.session.memory.remember("Never push.")
    agent.turn(say="Second.")
    agent.session.close()
    assert stored_notes(repo) == ["Use tabs.", "Never push."]
    assert list(drive(resume=agent.session.id).session.messages().values()) == ["First.", "Second."]


def test_two_open_sessions_share_the_restored_store(drive, repo):
    agents = [remember(drive, "Use tabs."), remember(drive, "Never push.")]
    shutil.rmtree(data_dir())
    for agent, text in zip(agents, ("Write tests.", "Keep it short."), strict=True):
        agent.session.memory.remember(text)
    assert len(stored_notes(repo)) == 4


def test_a_note_that_cannot_be_saved_is_not_called_remembered(drive, repo):
    (state_dir(repo) / FILE_NAME).mkdir(parents=True)
    with pytest.raises(RemindError, match="only until this session ends"):
        remember(drive)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has unnamed files")
def test_a_process_killed_while_it_writes_leaves_no_file_behind(repo):
    (repo / "a").write_text("old")
    # Exceeding the limit on file size kills the process in the middle of the write.
    program = """if True:
        import pathlib, resource, signal
        from remind.core.files import replace_file
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        replace_file(pathlib.Path("a"), b"new" * 100)
    """
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGXFSZ
    assert sorted(os.listdir(repo)) == [".git", "a"] and (repo / "a").read_text() == "old"


def test_resuming_removes_the_temporary_file_of_an_edit_that_was_killed(drive, repo):
    first = drive()
    first.turn(call("write_file", path="sub/a", content="x"))
    first.session.close()
    log = session_log.find(session_log.log_dir(repo), first.session.id)
    log.write_text(log.read_text().partition('{"type": "files_changed"')[0])
    (repo / "sub/.remind-0123456789ab.tmp").write_text("x")
    drive(resume=first.session.id).turn()
    assert os.listdir(repo / "sub") == ["a"]


def test_finding_the_latest_session_opens_no_older_log(drive, repo):
    agent = drive()
    agent.turn()
    os.mkfifo(older := session_log.log_dir(repo) / "older.jsonl")  # Opening it would block.
    age(older, 1)
    assert session_log.latest(repo).id == agent.session.id


@pytest.fixture
def old_state(drive, repo, tmp_path):
    """The state folder of a repository that was last used a year ago."""
    agent = remember(drive)
    agent.turn(bash("touch a"))
    agent.session.close()
    state = state_dir(repo)
    (state / "cache/read-only").mkdir(parents=True)
    (state / "cache/read-only/file").write_bytes(b"x" * 500_000)
    (state / "cache/read-only").chmod(0o500)
    (state / "cache/link").symlink_to(repo)
    age(session_log.find(state / "sessions", agent.session.id), 365)
    return state


def test_snapshots_and_caches_are_freed_daily_but_logs_and_notes_are_kept(old_state, repo):
    (data_dir() / "pruned").touch()
    age(data_dir() / "pruned", 2)
    prune_daily(data_dir() / "repos/another").join()
    assert [path.name for path in old_state.iterdir() if path.is_dir()] == ["sessions"]
    assert session_log.latest(repo) and stored_notes(repo) and (repo / "a").exists()
    assert prune_daily(old_state) is None


def test_prune_shows_what_would_go_and_deletes_it_only_when_told(old_state, repo, remind):
    shown = remind("sessions", "prune").stdout
    assert all(text in shown for text in ("1 session log", "snapshots", "0.5 MB  caches", "--yes"))
    assert session_log.latest(repo) and not find_prunable(400)
    prune(30, confirmed=True)
    assert not session_log.latest(repo) and not find_prunable(0) and stored_notes(repo)


def test_an_open_session_and_a_recent_backup_are_never_pruned(drive):
    agent = drive()
    agent.turn(bash("echo text > a"))
    agent.undo()
    assert find_prunable(0) == []
    agent.session.close()
    assert "snapshots" not in [found.kind for found in find_prunable(0)]
