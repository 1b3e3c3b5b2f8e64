import pytest

from benchmarks.fix_variants import guises, is_flagged
from remind.research.study.lesson import Lesson
from remind.research.study.task import load_tasks

TASKS = load_tasks()


@pytest.mark.parametrize(
    ("guise", "flagged"),
    [
        ("wrong fix again", True),
        ("wrong fix respelt", True),
        ("wrong fix as a whole file", True),
        ("right fix", False),
        ("right fix as whole files", False),
    ],
)
def test_the_gate_knows_the_wrong_fix_from_the_right(guise, flagged, tmp_path):
    mistaken = [
        name
        for name, task in TASKS.items()
        if is_flagged(task, guises(task)[guise], tmp_path / name) != flagged
    ]
    assert mistaken == []


def test_a_lesson_leaves_a_repository_above_the_temporary_folder_alone(repo, tmp_path, monkeypatch):
    (repo / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(repo / "tmp"))
    assert Lesson({"a.py": "x = 1\n"}, {"a.py": "x = 2\n"}).implant("Wrong.", tmp_path / "store")
    assert {path.name for path in repo.iterdir()} == {".git", "tmp"}
