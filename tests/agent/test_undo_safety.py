"""Undo says what it cannot restore, and whatever it removes can be had back."""

import gzip
import os
import signal
import subprocess
import sys

import pytest

from remind.agent import events as e
from remind.agent import session_log
from remind.agent.commands import undoing
from remind.agent.commands.results import DraftResult
from remind.agent.questions import Answer
from remind.core.errors import RemindError, UsageError
from remind.sandbox.snapshots import worktree
from remind.sandbox.snapshots.uncopied import MAX_FILE_BYTES, MAX_STAT_ENTRIES
from remind.testing import bash, call

LINES = "".join(f"line{n} = {n}\n" for n in range(1, 10))
LARGE = bytes(MAX_FILE_BYTES + 1)
ONE_TURN = """
import os, pathlib
from remind.agent.questions import unattended
from remind.agent.wiring import open_session
from remind.config.load import load

root = pathlib.Path.cwd()
(root.parent / "pid").write_text(str(os.getpid()))
settings = load(root, {"sandbox.approve": "all", "sandbox.confine": False, "memory.agent": False})
session = open_session(root, settings, emit=lambda event: None, ask=unattended)
print(session.id, flush=True)
session.turn("Do it.")
"""


def sh(script):
    subprocess.run(["bash", "-ec", script], check=True)


def write(path, content="x\n"):
    return call("write_file", path=path, content=content)


def test_undo_keeps_the_only_copy_of_a_compressed_file(drive, repo):
    (repo / "dump.sql").write_bytes(LARGE)
    agent = drive()
    agent.turn(bash("gzip -1 dump.sql; echo 1 > notes"))
    undone = agent.undo()
    assert "dump.sql (deleted; over 10 MB)" in agent.questions[0].detail
    assert gzip.decompress((repo / "dump.sql.gz").read_bytes()) == LARGE
    assert undone.paths == () and "dump.sql.gz (created; may be the only copy)" in undone.left


def test_a_copy_is_kept_when_a_later_step_deleted_the_original(drive, repo):
    sh("mkdir data; echo 1 > data/a.csv; echo /data > .gitignore")
    agent = drive()
    agent.turn(bash("cp -r data datasets"), bash("rm data/a.csv"))
    agent.undo()
    assert "data (changed; ignored by git)" in agent.questions[0].detail
    assert (repo / "datasets/a.csv").exists()


def test_new_files_are_removed_on_request_and_can_be_recovered(drive, repo):
    sh("mkdir data; echo 1 > data/a.csv; echo /data > .gitignore")
    agent = drive()
    agent.turn(bash("mv data datasets"))
    assert agent.undo(key="a").paths == ("datasets/a.csv",)
    assert not (repo / "datasets").exists()
    agent.choose("y")
    undoing.recover(agent.session, "1")
    assert (repo / "datasets/a.csv").read_text() == "1\n"


@pytest.mark.parametrize(
    ("action", "named"),
    [
        (bash("rm model.bin"), "model.bin (deleted; over 10 MB)"),
        (bash("echo 2 >> .env"), ".env (changed; ignored by git)"),
        (bash("rm -rf lib/.git"), "lib/.git (deleted; git's commits and branches)"),
        (bash("git commit -q --allow-empty -m x"), ".git (changed; git's commits and branches)"),
        (write("../outside"), "outside (created; outside the repository)"),
    ],
)
def test_a_step_that_cannot_be_undone_is_never_skipped_silently(drive, repo, action, named):
    sh("git init -q --template= lib; mkdir -p build/deep")
    sh("printf '.env\nbuild' | tee .gitignore > .env")
    (repo / "model.bin").write_bytes(LARGE)
    agent = drive()
    agent.turn(write("good.py"), action)
    assert agent.undo(key="n") is None and (repo / "good.py").exists()
    assert agent.questions[0].title == "Undo step 1 (good.py) instead?"
    assert named in agent.questions[0].detail
    assert agent.undo().paths == ("good.py",)
    with pytest.raises(RemindError, match="There is nothing to undo"):
        agent.undo()


def test_edits_of_ignored_files_are_undone(drive, repo):
    sh("printf '.env\nbuild' > .gitignore; echo KEY=1 > .env; chmod 600 .env")
    agent = drive()
    agent.turn(call("read_file", path=".env"), write(".env"), write("build/deep/new"))
    assert agent.undo().paths == ("build/deep/new",) and not (repo / "build").exists()
    assert agent.undo().paths == (".env",) and not agent.questions
    assert (repo / ".env").read_text() == "KEY=1\n"
    assert (repo / ".env").stat().st_mode & 0o777 == 0o600


def test_a_deletion_deep_in_a_large_ignored_folder_is_noticed(drive, repo):
    sh(f"echo /data > .gitignore; mkdir -p data/deep; cd data; touch {{0..{MAX_STAT_ENTRIES}}}")
    sh("echo 1 > data/deep/a.csv")
    agent = drive()
    agent.turn(bash("mv data/deep/a.csv ."))
    assert "data (changed; ignored by git)" in agent.undo().left
    assert (repo / "a.csv").exists()


def test_any_deletion_asks_when_no_snapshot_can_be_taken(drive, repo, monkeypatch):
    monkeypatch.setattr(worktree, "REPOSITORY_LIMITS", (2, 1000))
    sh("mkdir letters build; echo 1 | tee letters/a letters/b build/a")
    agent = drive(sandbox__approve="auto", sandbox__allow=["rm"])
    agent.turn(bash("rm -r build"), write("new"), bash("rm -r letters"))
    assert [question.approval for question in agent.questions] == [
        "undo cannot restore letters/a (no snapshot could be taken)"
    ]
    assert agent.undo().paths == ("new",)
    assert sorted(os.listdir(repo)) == [".git", "letters"]


def test_caches_are_not_changes(drive, repo):
    (repo / ".gitignore").write_text(".pytest_cache\n")
    agent = drive()
    agent.turn(write("a.py"), bash("mkdir .pytest_cache __pycache__; git status; git add a.py"))
    assert agent.undo().paths == ("a.py",) and not agent.questions


def test_a_command_that_was_cut_short_by_a_kill_is_undone(drive, repo, server):
    server.script(write("good.py"), bash("echo 1 > partial; kill -9 $(cat ../pid)"))
    child = subprocess.run([sys.executable, "-c", ONE_TURN], capture_output=True, text=True)
    assert child.returncode == -signal.SIGKILL, child.stderr
    assert drive(resume=child.stdout.strip()).undo().paths == ("partial",)
    assert sorted(os.listdir(repo)) == [".git", "good.py"]


def test_a_save_after_a_kill_during_an_edit_is_not_undone_unasked(drive, repo):
    first = drive()
    first.turn(write("a"))
    first.session.close()
    log = session_log.find(session_log.log_dir(repo), first.session.id)
    log.write_bytes(log.read_bytes().rpartition(b'{"type": "files_changed"')[0])
    (repo / "a").write_text("mine\n")
    resumed = drive(resume=first.session.id)
    assert resumed.undo(key="n") is None and (repo / "a").read_text() == "mine\n"
    assert "remind was killed" in resumed.questions[0].detail


def test_a_save_during_a_command_is_previewed_and_survives_later_steps(drive, repo):
    agent = drive()
    agent.turn(bash("touch made; echo mine > saved"))
    agent.undo()
    assert "Removes: made, saved" in agent.questions[0].detail
    agent.turn(write("saved", "the agent's\n"))
    with pytest.raises(RemindError, match=r"Later edits to saved.*Revert those edits"):
        agent.session.redo()
    agent.choose("y")
    undoing.recover(agent.session, "1 saved")
    assert "overwrites any edits made since" in agent.questions[-1].detail
    assert (repo / "saved").read_text() == "mine\n" and not (repo / "made").exists()
    agent.choose("y")
    undoing.recover(agent.session, "2")
    assert (repo / "saved").read_text() == "the agent's\n"


def test_a_save_while_the_preview_is_open_is_kept(drive, repo):
    (repo / "a.py").write_text(LINES)
    agent = drive()
    agent.turn(bash("perl -pi -e 's/= 1/= 0/' a.py"))

    def save_and_confirm(question):
        sh("echo mine >> a.py")
        return Answer("option", key="y")

    agent.time_out = save_and_confirm
    assert agent.session.undo().merged == ("a.py",)
    assert (repo / "a.py").read_text() == LINES + "mine\n"


def test_redo_after_a_later_step_asks_first(drive, repo):
    agent = drive()
    agent.turn(write("a"))
    agent.undo()
    agent.turn(write("b"))
    assert agent.session.redo() is None
    agent.choose("y")
    assert agent.session.redo().paths == ("a",)


def test_undo_and_redo_say_that_the_branch_changed(drive, repo):
    sh("git commit -q --allow-empty -m start")
    agent = drive()
    agent.turn(write("a"))
    sh("git switch -qc other")
    assert agent.undo(key="n") is None and (repo / "a").exists()
    agent.undo()
    assert agent.session.redo() is None and not (repo / "a").exists()
    assert all("changed from main to other" in asked.detail for asked in agent.questions)


def test_the_diff_is_the_net_change_of_each_file(drive, repo):
    (repo / "a.py").write_text(LINES)
    agent = drive()
    agent.turn(call("edit_file", path="a.py", old="= 1", new="= 'once'"), write("gone"))
    sh("echo mine >> a.py")
    agent.turn(bash("perl -pi -e 's/once/twice/' a.py; rm gone"))
    changed = [line for line in agent.session.diff().splitlines() if line[0] in "+-"]
    assert changed == ["--- a/a.py", "+++ b/a.py", "-line1 = 1", "+line1 = 'twice'"]


def test_an_interrupted_first_snapshot_runs_nothing(drive, repo):
    agent = drive()
    agent.on_event = lambda event: event == e.WaitBegan("snapshot") and agent.session.interrupt()
    assert agent.turn(bash("touch a")).ending == "interrupted"
    assert not (repo / "a").exists() and not agent.seen(e.SnapshotTaken | e.Warned)


@pytest.mark.parametrize(
    ("key", "files", "conversation"), [("b", True, True), ("f", True, False), ("c", False, True)]
)
def test_rewind_takes_back_files_conversation_or_both(drive, repo, key, files, conversation):
    first = drive()
    first.turn(write("a", "1\n"), "Done.", say="First request")
    first.turn(bash("echo 2 > a; touch b"), "Done.", say="Second request")
    first.turn(bash("echo 3 > a"), "Done.", say="Third request")
    first.session.compact()
    log = session_log.find(session_log.log_dir(repo), first.session.id)
    logged = log.read_bytes()
    assert undoing.rewind(first.session, "").items[1].line == "/rewind 2"
    first.choose(key)
    assert undoing.rewind(first.session, "2") == DraftResult("Second request")
    first.session.close()

    resumed = drive(resume=first.session.id)
    resumed.turn(say="Fourth request")
    assert (repo / "a").read_text() == ("1\n" if files else "3\n")
    assert (repo / "b").exists() != files
    assert "First request" in resumed.sent()
    assert ("<remind-summary>" not in resumed.sent()) == conversation
    assert ("Third request" not in resumed.sent()) == conversation
    assert len(resumed.session.messages()) == (2 if conversation else 4)
    assert log.read_bytes().startswith(logged)


def test_rewind_restores_a_step_that_was_undone_after_the_message(drive, repo):
    agent = drive()
    agent.turn(write("a"), "Done.")
    agent.turn(write("b"), "Done.")
    agent.undo(), agent.undo()
    agent.choose("b")
    agent.session.rewind(2)
    assert sorted(os.listdir(repo)) == [".git", "a"]
    assert agent.session.redo().paths == ("b",)


def test_a_conflict_leaves_only_the_conversation_to_rewind(drive, repo):
    agent = drive()
    agent.turn(write("a"))
    (repo / "a").write_text("mine\n")
    assert undoing.rewind(agent.session, "1") == undoing.CANCELLED
    assert [option.key for option in agent.questions[0].options] == ["c", "n"]
    assert "Later edits to a" in agent.questions[0].detail
    with pytest.raises(UsageError, match="N is from 1 to 1"):
        undoing.rewind(agent.session, "²")
