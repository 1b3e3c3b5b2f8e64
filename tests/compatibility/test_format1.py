"""Files of format 1, which every later release must open. Never regenerate the fixtures."""

import json
import shutil
import sqlite3
import tomllib
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from remind.agent import events as e
from remind.agent import session_log
from remind.agent.codec import encode
from remind.cli import main
from remind.config.load import load
from remind.core.paths import state_dir
from remind.memory.database import FILE_NAME
from remind.memory.events import MemoryFailed
from remind.memory.host_session import HostSession
from remind.testing import bash, call

FILES = Path(__file__).with_name("format1")
SESSION = "0f0f0f01"
KINDS = {"requirement", "preference", "todo", "environment", "fact", "fix", "failure"}


@pytest.fixture
def project(repo):
    """The repository and its state, as the session left them."""
    (repo / "Makefile").write_text("release:\n\t@echo released\n")
    (repo / "gen.sh").write_text("echo generated\n")
    (repo / "client.py").write_text("def fetch(url):\n    return get(url, timeout=3)\n")
    session_log.log_dir(repo).mkdir(parents=True)
    shutil.copy(FILES / "session.jsonl", session_log.log_dir(repo) / f"{SESSION}.jsonl")
    with closing(sqlite3.connect(state_dir(repo) / FILE_NAME)) as store:
        store.executescript((FILES / "memory.sql").read_text("utf-8"))
    return repo


def includes(new, old):
    """Return whether `new` has every value that `old` has. It may have more fields."""
    if isinstance(old, dict):
        return all(key in new and includes(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(includes, new, old))
    return new == old


def test_every_field_of_every_event_is_read():
    lines = (FILES / "session.jsonl").read_bytes().splitlines()[1:]
    for line, (at, event) in zip(lines, session_log.read(FILES / "session.jsonl"), strict=True):
        assert includes(json.loads(encode(event, at)), json.loads(line)), line


def test_the_session_resumes_and_gives_its_advisories(project, drive):
    agent = drive(resume=SESSION)
    ended = agent.turn(
        bash("make ship"),
        bash("bassh gen.sh"),
        call("edit_file", path="client.py", old="timeout=3", new="timeout = 300, retries = 9"),
        bash("absent-tool"),
        bash("make publish"),
        call("write_file", path="generated/api.py", content=""),
    )
    assert ended.ending == "done" and not agent.seen(MemoryFailed | e.Warned)
    for text in ("It is in client.py.", "café", "released", "The stall is in get."):
        assert text in agent.sent()
    ship, script, edit, tool, publish, generated = (asked.advisory for asked in agent.questions)
    assert "No rule to make target" in ship.text and script.fix == "bash gen.sh"
    assert "only hides the stall" in edit.text and "command not found" in tool.text
    assert "Never publish" in publish.text and "change the schema" in generated.text


def test_resuming_upgrades_the_header_and_keeps_every_event(project, drive):
    drive(resume=SESSION).turn()
    _, events = (FILES / "session.jsonl").read_bytes().split(b"\n", 1)
    log = session_log.find(session_log.log_dir(project), SESSION)
    assert log.read_bytes().startswith(b'{"format": "remind-session", "version": 2}\n' + events)


def test_the_notes_are_listed_recalled_and_added_to(project):
    with HostSession(project) as memory:
        notes = memory.notes.list(SESSION)
        assert {note.kind for note in notes} == KINDS
        assert not any(note.stale or "deleted" in note.text for note in notes)
        assert "rm .lock" in memory.begin_turn("There is a stale lock.")
        assert memory.remember("New").id not in {note.id for note in notes}


@pytest.mark.parametrize("format", ["markdown", "json", "atif"])
def test_the_session_is_exported(project, capsys, format):
    assert main(["sessions", "export", SESSION, "--format", format]) == 0
    assert "The stall is in get." in capsys.readouterr().out


def test_the_notes_file_is_imported(repo):
    assert main(["notes", "import", str(FILES / "notes.toml")]) == 0
    written = tomllib.loads((FILES / "notes.toml").read_text("utf-8"))["note"]
    compared = ("kind", "text", "on_command", "on_path", "rests_on", "pinned", "fix")
    with HostSession(repo) as memory:
        notes = [vars(note) for note in memory.notes.list()]
    assert includes(
        notes, [{key: note[key] for key in compared if key in note} for note in written]
    )


def test_every_setting_is_read(repo):
    written = tomllib.loads((FILES / "config.toml").read_text("utf-8"))
    del written["version"]
    assert includes(asdict(load(repo, file=FILES / "config.toml")), written)
