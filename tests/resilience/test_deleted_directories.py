"""Directories that a session depends on are deleted while it runs."""

import os
import shutil
import subprocess

import pytest

from remind.agent import events as e
from remind.core.paths import data_dir
from remind.testing import bash, call


@pytest.mark.parametrize("confine", [True, False])
def test_a_command_meant_for_a_deleted_directory_does_not_run_in_its_parent(
    drive, repo, monkeypatch, confine
):
    (repo / "keep").touch()
    (repo / "build").mkdir()
    monkeypatch.chdir("build")
    agent = drive(sandbox__confine=confine)
    agent.turn(bash("cd build"))
    (repo / "build").rmdir()
    agent.turn([bash("rm -f keep"), bash("rm -f ./keep")])
    assert f"{repo}/build was deleted. The shell is now in {repo}." in agent.results()[0]
    assert (repo / "keep").exists()
    agent.turn(bash("rm -f keep"))
    agent.undo()
    assert (repo / "keep").exists()


@pytest.mark.parametrize(("confine", "during"), [(True, False), (False, False), (False, True)])
def test_actions_fail_while_the_repository_is_missing_and_work_once_it_is_back(
    drive, repo, confine, during
):
    agent = drive(sandbox__confine=confine)
    agent.turn(bash("rm -rf ../repo" if during else "touch a"))
    shutil.rmtree(repo, ignore_errors=True)
    for action in (bash("touch stray"), call("write_file", path="stray", content="")):
        ended = agent.turn(action)
        assert ended.ending == "failed" and f"{repo} no longer exists" in ended.message
    assert os.listdir(repo.parent) == []
    subprocess.run(["git", "init", "-q", "--template=", repo], cwd=repo.parent, check=True)
    assert agent.turn(bash("touch back")).ending == "done"
    assert (repo / "back").exists()


def test_a_session_continues_after_the_data_directory_is_deleted(drive, repo):
    agent = drive(sandbox__confine=True)
    agent.turn(bash("touch a"))
    shutil.rmtree(data_dir())
    agent.turn(bash("touch b"))
    agent.undo()
    assert sorted(os.listdir(repo)) == [".git", "a"] and not agent.seen(e.Warned)
