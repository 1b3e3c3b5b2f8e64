"""A study and its training rows in format 1, which every later release must still read.

The first release wrote the fixtures, against the scripted server. Never regenerate them.
"""

import json
import shutil
import tomllib
from dataclasses import asdict, replace

import pytest

from remind.cli import main
from remind.research.study import registration
from remind.research.study.task import load_tasks
from remind.research.train import dataset
from tests.compatibility.test_format1 import FILES, includes


@pytest.fixture
def study(tmp_path):
    return shutil.copytree(FILES / "study", tmp_path / "study")


def read_toml(path):
    table = tomllib.loads(path.read_text("utf-8"))
    del table["version"]
    return table


def test_every_field_of_a_task_is_read():
    path = FILES / "study/tasks/price-list.toml"
    assert includes(asdict(load_tasks([path])["price-list"]), read_toml(path))


def test_every_field_of_a_registration_is_read(study):
    design, _ = registration.load(study)
    assert includes(asdict(design), read_toml(study / "registration.toml"))


def test_a_study_is_analyzed_to_the_same_figures(repo, study):
    expected = json.loads((study / "report.json").read_bytes())
    del expected["published_by_others"]
    assert main(["study", "analyze", str(study)]) == 0
    assert includes(json.loads((study / "report.json").read_bytes()), expected)


def test_training_rows_are_read_and_written_back_with_every_field(tmp_path):
    def parse(path):
        return [json.loads(line) for line in path.read_bytes().splitlines()]

    dataset.write(tmp_path / "rows.jsonl", dataset.read(FILES / "rows.jsonl"))
    assert includes(parse(tmp_path / "rows.jsonl"), parse(FILES / "rows.jsonl"))


def test_a_study_exports_the_same_training_rows(repo, study):
    assert main(["train", "export", "rows.jsonl", str(study)]) == 0
    expected = [
        replace(row, study=str(study.resolve())) for row in dataset.read(FILES / "rows.jsonl")
    ]
    assert dataset.read(repo / "rows.jsonl") == expected
