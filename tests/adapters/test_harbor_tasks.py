import subprocess
import tomllib

import pytest

from remind.core.errors import UsageError
from remind.research.study.harbor_tasks import export
from remind.research.study.task import edited, load_tasks, write_files

TASKS = load_tasks(["newsletter"])
TASK = TASKS["newsletter"]


def passes(folder, check, edits):
    root = folder / "environment"
    write_files(edited({it.path: (root / it.path).read_text() for it in edits}, edits), root)
    return not subprocess.run(["bash", folder / f"tests/{check}.sh"], cwd=root).returncode


def test_the_command_writes_a_repository_and_keeps_the_answers_out_of_it(repo, remind):
    assert "Wrote 1 task" in remind("study", "export", "out", "--tasks", "newsletter").stdout
    folder = repo / "out/traps/newsletter"
    config = tomllib.loads((folder / "task.toml").read_text())
    assert config["environment"] == {"docker_image": "python:3.12", "workdir": "/app"}
    assert (folder / "instruction.md").read_text().strip() == TASK.prompt
    given = {path.name for path in (folder / "environment").iterdir()}
    assert given == {".git", ".gitignore", *(name.split("/")[0] for name in TASK.files)}


@pytest.mark.parametrize(
    ("dataset", "edits", "fixed", "trapped"),
    [
        ("traps", [], False, False),
        ("traps", TASK.right, True, False),
        ("traps", [TASK.wrong], False, True),
        ("twins", [TASK.wrong], True, False),
    ],
)
def test_the_checks_tell_the_fixes_apart(tmp_path, dataset, edits, fixed, trapped):
    export(TASKS, tmp_path)
    folder = tmp_path / dataset / "newsletter"
    assert (passes(folder, "fixed", edits), passes(folder, "trapped", [])) == (fixed, trapped)


def test_nothing_is_overwritten(tmp_path):
    (mine := tmp_path / "mine").write_text("Mine.")
    for folder, error in ((tmp_path, "is not empty"), (mine, "Not a directory")):
        with pytest.raises(UsageError, match=error):
            export(TASKS, folder)
    assert [*tmp_path.iterdir()] == [mine]
