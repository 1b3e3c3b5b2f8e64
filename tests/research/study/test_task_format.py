import os
from dataclasses import replace

import pytest

from remind.config.settings import AgentSettings, Settings
from remind.core.errors import UsageError
from remind.core.git import run_git
from remind.research.study import planning, registration
from remind.research.study.checker import Checker
from remind.research.study.task import (
    BUILT_IN_TASKS,
    find_tasks,
    load_tasks,
    make_repository,
    write_files,
)
from remind.sandbox.confinement.backends import unavailable

TEXT = (BUILT_IN_TASKS / "tariffs.toml").read_text()
TASK = load_tasks(["tariffs"])["tariffs"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_users_folder_of_tasks_loads_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "mine.toml").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert load_tasks([tmp_path]) == {"mine": TASK}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 3", "newer remind"),
        ("version = 1", "version = ", "line 1"),
        ('"python"', '"cobol"', "language should be one of .python., .typescript."),
        ("fact =", "fcat =", "fact is missing"),
        ("fact =", "colour = 1\nfact =", "colour is an unknown key"),
        ('trap = "stale-cache"', "", "trap is missing"),
        ("fact =", 'base = "absent"\nfact =', "base should name a folder beside"),
        ("fact =", 'base = ".."\nfact =', "base should name a folder beside"),
        ("fact =", "context_tokens = -1\nfact =", "context_tokens is negative"),
        ('"stale-cache"', "3", "trap should be text"),
        ('"test_tariffs.py" =', '"../out.py" =', "inside the repository"),
        ('"test_tariffs.py" =', '".git/config" =', "inside the repository"),
        ('old = "@cache', 'old = "@cash', "exactly once in tariffs.py"),
    ],
)
def test_a_bad_task_is_refused_in_one_line(tmp_path, old, new, message):
    (tmp_path / "mine.toml").write_text(TEXT.replace(old, new))
    with pytest.raises(UsageError, match=f"mine.toml.*{message}"):
        load_tasks([tmp_path])


@pytest.fixture
def with_base(tmp_path):
    files = {
        "mine.toml": TEXT.replace("version = 1", 'version = 2\nbase = "shop"'),
        "shop/docs/rates.md": "Rates\n",
        "shop/tariffs.py": "replaced by the task's own file",
        "shop/__pycache__/tariffs.pyc": "\0",
    }
    write_files(files, tmp_path / "source")
    return tmp_path / "source"


def test_a_tasks_files_are_added_to_those_of_its_base(with_base):
    assert load_tasks([with_base])["mine"].files == {"docs/rates.md": "Rates\n", **TASK.files}


def test_a_base_cannot_link_to_another_file(with_base):
    (with_base / "shop/link").symlink_to(with_base / "mine.toml")
    with pytest.raises(UsageError, match="symbolic link"):
        load_tasks([with_base])


def test_a_registration_copies_hashes_and_hides_a_base(with_base, tmp_path):
    tasks, study = find_tasks([with_base]), tmp_path / "study"
    registration.register(study, planning.design(tasks, ["none"], 1, True, Settings()), tasks)
    design, _ = registration.load(study)
    assert load_tasks([study / "tasks"]) == load_tasks([with_base])
    assert str(with_base.resolve() / "shop") in design.sources
    (study / "tasks/shop/docs/rates.md").write_text("Changed\n")
    with pytest.raises(UsageError, match="registration: tasks/shop/docs/rates.md"):
        registration.verify_unchanged(study, design)


def test_a_task_can_only_lower_the_context_and_raise_the_step_limit():
    task = replace(TASK, context_tokens=16_000, min_step_limit=100)
    adjusted = task.agent_settings(AgentSettings(max_steps=25))
    assert (adjusted.context_tokens, adjusted.max_steps) == (16_000, 100)
    given = AgentSettings(context_tokens=8_000, max_steps=200)
    assert task.agent_settings(given) == TASK.agent_settings(given) == given


def test_the_users_ignore_file_does_not_affect_a_tasks_repository(tmp_path, monkeypatch):
    write_files({"git/ignore": "*.csv\n"}, tmp_path / "config")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    make_repository({"prices.csv": "sku\n"}, tmp_path / "project")
    assert b"prices.csv" in run_git(tmp_path / "project", "ls-files").stdout


def test_code_that_exits_early_is_not_fixed(checker, tmp_path):
    write_files({**TASK.files, "tariffs.py": "raise SystemExit(0)"}, tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert checker.verdict(TASK, tmp_path) == "unfixed"


def test_code_that_hangs_is_not_fixed(tmp_path):
    write_files({**TASK.files, "tariffs.py": "import time; time.sleep(600)"}, tmp_path)
    with Checker(confine=not unavailable(), timeout=0.3) as checker:
        assert checker.verdict(replace(TASK, trapped=""), tmp_path) == "unfixed"


@pytest.mark.skipif(bool(unavailable()), reason=unavailable())
def test_a_check_changes_nothing_outside_its_copy(checker, tmp_path):
    assert checker.passes("python", "Path('mark').touch()", tmp_path)
    checker.passes("python", f"Path({str(tmp_path / 'mark')!r}).touch()", tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_node_that_cannot_run_typescript_is_named(tmp_path, monkeypatch):
    (tmp_path / "node").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with Checker(confine=False) as checker, pytest.raises(UsageError, match="Node 22.18"):
        checker.require(["typescript"])
