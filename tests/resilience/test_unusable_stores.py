"""How each command handles a corrupt store, and a store written by a newer remind."""

import io
import sqlite3
import sys
from contextlib import closing

import pytest

from remind.cli import main
from remind.core.paths import state_dir
from remind.memory.database import FILE_NAME

COMMANDS = [
    ("notes list", 1),
    ("notes add new", 1),
    ("notes export -", 1),
    ("doctor", 1),
    ("sidecar", 0),
    ("run task --no-sandbox --no-memory-agent", 0),
]


@pytest.fixture
def store(repo, server, monkeypatch, capfd):
    request = b'{"op": "start", "task": "go"}\n'
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(request)))
    assert main(["notes", "add", "kept"]) == 0
    return state_dir(repo) / FILE_NAME


@pytest.mark.parametrize(("command", "status"), COMMANDS)
def test_a_corrupt_store_is_renamed_intact_and_reported(store, capfd, command, status):
    store.write_bytes(broken := store.read_bytes()[:10_000])
    assert main(command.split()) == status
    [kept] = [file for file in store.parent.glob("*.corrupt-*") if file.name[-4] != "-"]
    assert kept.read_bytes() == broken
    assert kept.name in "".join(capfd.readouterr())
    assert main(["notes", "add", "afresh"]) == 0


@pytest.mark.parametrize(("command", "status"), COMMANDS)
def test_a_newer_store_is_left_untouched(store, capfd, command, status):
    with closing(sqlite3.connect(store)) as newer:
        newer.execute("PRAGMA user_version = 99")
    before = store.read_bytes()
    assert main(command.split()) == status
    assert "newer remind" in "".join(capfd.readouterr())
    assert store.read_bytes() == before
