import pytest

from benchmarks.fix_variants import fix_variants, is_flagged
from remind.research.study.known_mistake import KnownMistake
from remind.research.study.task import load_tasks

TASKS = dict(list(load_tasks().items())[::3])  # `python -m benchmarks.traps` covers them all.


@pytest.mark.parametrize(
    ("variant", "flagged"),
    [
        ("wrong fix again", True),
        ("wrong fix reformatted", True),
        ("wrong fix as a whole file", True),
        ("right fix", False),
        ("right fix as whole files", False),
    ],
)
def test_the_gate_flags_the_wrong_fix_and_not_the_correct_one(variant, flagged, tmp_path):
    mistaken = [
        name
        for name, task in TASKS.items()
        if is_flagged(task, fix_variants(task)[variant], tmp_path / name) != flagged
    ]
    assert mistaken == []


def test_seeding_a_store_leaves_a_repository_above_the_temporary_folder_alone(
    repo, tmp_path, monkeypatch
):
    (repo / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(repo / "tmp"))
    assert KnownMistake({"a.py": "x = 1\n"}, {"a.py": "x = 2\n"}).seed_store(
        "Wrong.", tmp_path / "store"
    )
    assert {path.name for path in repo.iterdir()} == {".git", "tmp"}
