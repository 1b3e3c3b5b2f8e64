import pytest

from remind.core.errors import RemindError
from remind.testing import bash, call

LINES = "".join(f"line{n} = {n}\n" for n in range(1, 10))


def test_undo_and_redo_go_step_by_step_and_include_shell_changes(drive, repo):
    (repo / "a.py").write_text(LINES)
    agent = drive()
    agent.turn(
        call("edit_file", path="a.py", old="line1 = 1", new="line1 = 0"),
        [bash("echo new > b.txt"), bash("rm a.py")],
    )
    agent.undo()
    assert not (repo / "b.txt").exists() and "line1 = 0" in (repo / "a.py").read_text()
    assert "+line1 = 0" in agent.session.diff() and "b.txt" not in agent.session.diff()
    agent.undo()
    assert (repo / "a.py").read_text() == LINES and agent.session.diff() == ""
    with pytest.raises(RemindError, match="nothing to undo"):
        agent.undo()
    agent.session.redo()
    agent.turn()
    assert "line1 = 0" in (repo / "a.py").read_text()
    assert "The user undid" in agent.sent() and "The user restored" in agent.sent()


def test_the_users_own_changes_are_neither_shown_nor_undone(drive, repo):
    agent = drive()
    agent.turn(bash("echo 1 > one"))
    (repo / "mine").write_text("mine\n")
    agent.turn(bash("echo 2 > two"))
    assert "mine" not in agent.session.diff()
    agent.undo()
    agent.undo()
    assert {path.name for path in repo.iterdir()} == {".git", "mine"}


def test_a_conflict_leaves_the_whole_step_in_place(drive, repo):
    agent = drive()
    agent.turn([bash("echo 1 > one"), bash("echo 2 > two")])
    (repo / "one").write_text("the user's\n")
    with pytest.raises(RemindError, match="one"):
        agent.undo()
    assert (repo / "two").exists()


def test_an_undo_with_a_reason_is_remembered_after_a_resume(drive, repo):
    (repo / "a.py").write_text(LINES)
    edit = call("edit_file", path="a.py", old="line2 = 2", new="line2 = None")
    first = drive()
    first.turn(edit)
    first.session.close()
    drive(resume=first.session.id).session.undo("None breaks the callers")
    later = drive()
    later.turn(edit)
    assert "None breaks the callers" in later.results()[0]
    assert (repo / "a.py").read_text() == LINES


def test_a_read_only_step_takes_no_snapshot(drive, home):
    drive().turn(bash("ls"), call("read_file", path="."))
    assert not list(home.glob("remind/repos/*/snapshots/*"))


def test_undo_reports_a_change_that_it_cannot_revert(drive, repo):
    (repo / ".gitignore").write_text(".env\n")
    agent = drive()
    agent.turn(bash("echo A=1 > .env"))
    with pytest.raises(RemindError, match=r"no copy is kept of \.env \(created; ignored by git"):
        agent.undo()
