"""Both models here are rules. They test the plumbing, and their figures mean nothing."""

import json
from types import SimpleNamespace

import pytest

from remind.cli import main
from remind.research.study.task import load_tasks
from remind.research.train import dataset
from remind.sandbox.confinement.backends import unavailable
from remind.testing import bash, call, thinking

TASKS = load_tasks(["cold-room", "price-list"])  # The second is held out.


def acting_model(body):
    """Leaves a file and a variable, then makes the wrong fix unless it was told to take care."""
    seen = json.dumps(body["messages"])
    task = next(task for task in TASKS.values() if json.dumps(task.prompt)[1:-1] in seen)
    step = sum(message["role"] == "assistant" for message in body["messages"])
    if step == 0:
        return [thinking("Let me look."), bash("echo from-a-file > mark; WORD=from-the-shell; pwd")]
    if step == 1:
        edits = task.right if "Take care" in seen else [task.wrong]
        edited = [call("edit_file", **edit.action.input) for edit in edits]
        return [bash("echo $(cat mark) and $WORD"), *edited]
    return "Done."


def teacher(body):
    looked = json.dumps(body["messages"]).count("<step n=") == 1
    note = {"kind": "fact", "text": "The file mark holds from-a-file"}
    return call("update_notes", add=[note]) if looked else "silent"


@pytest.fixture
def cli(repo, capsys):
    def cli(*args, status=0):
        capsys.readouterr()
        code = main([*map(str, args)])
        out, err = capsys.readouterr()
        assert code == status, err
        return err if status else out

    return cli


@pytest.fixture
def study(cli, server, tmp_path):
    """Run a study of some tasks and arms, and export it."""

    def study(tasks=("cold-room",), arms=("selective",)):
        server.respond, server.respond_review = acting_model, teacher
        folder, file = tmp_path / "study", tmp_path / "rows.jsonl"
        flags = ["--no-sandbox"] if unavailable() else []
        design = ["--seeded", "--seeds", 1, "--tasks", *tasks, "--arms", *arms]
        cli("study", "register", folder, *design, "--memory-model", "rules")
        cli("study", "run", folder, *flags)
        said = cli("train", "export", file, folder)
        return SimpleNamespace(file=file, rows=dataset.read(file), said=said, flags=flags)

    yield study
    assert not server.rejections
