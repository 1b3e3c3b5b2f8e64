import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from remind import Advice
from remind.core.actions import Action, Outcome
from remind.memory import activity, database
from remind.memory.database import Database, StoreError
from remind.memory.events import MemoryFailed
from remind.memory.host_session import HostSession
from remind.memory.notes import Notes

WRITER = """
import sys
from pathlib import Path
from remind.memory.database import Database
from remind.memory.notes import Notes

notes = Notes(Database(Path(sys.argv[1])))
for number in range(int(sys.argv[3])):
    print(notes.add(f"{sys.argv[2]} {number}").text, flush=True)
"""
GENERATE = Action.bash("./gen.sh")


@pytest.fixture
def store(tmp_path):
    return tmp_path / "state" / "memory.notes.db"


def start_writer(store, name, count):
    command = [sys.executable, "-c", WRITER, store, name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def texts(store):
    with closing(Database(store)) as db:
        assert db.rows("PRAGMA integrity_check")[0][0] == "ok"
        return [note.text for note in Notes(db).list()]


def fail_once(repo, store):
    with HostSession(repo, store=store) as memory:
        memory.begin_session("generate")
        memory.record_step(GENERATE, Outcome("bash: ./gen.sh: No such file or directory", 127))


def error_messages(events):
    return [event.message for event in events.of(MemoryFailed)]


def test_a_new_store_is_private_and_versioned_and_uses_wal(store):
    with closing(Database(store)) as db:
        assert db.rows("PRAGMA user_version")[0][0] == len(database.MIGRATIONS)
        assert db.rows("PRAGMA journal_mode")[0][0] == "wal"
    assert (store.stat().st_mode & 0o777, store.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_later_migrations_run_in_order_and_atomically(store, tmp_path, monkeypatch):
    with closing(Database(store)) as db:
        Notes(db).add("kept")
    second, third = tmp_path / "2.sql", tmp_path / "3.sql"
    second.write_text("CREATE TABLE later (x);\n")
    third.write_text("INSERT INTO missing VALUES (1);\n")
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, (second,), (third,)))
    with pytest.raises(StoreError, match="missing"):
        texts(store)
    third.write_text("INSERT INTO later VALUES (1);\n")
    assert texts(store) == ["kept"]


def test_a_failed_transaction_leaves_nothing(store):
    with closing(Database(store)) as db, pytest.raises(ZeroDivisionError), db.transaction():
        Notes(db).add("half done")
        raise ZeroDivisionError
    assert texts(store) == []


def test_a_newer_store_is_refused_untouched_and_the_gate_works_without_it(repo, store, events):
    store.parent.mkdir()
    with closing(sqlite3.connect(store)) as newer:
        newer.execute("PRAGMA user_version = 99")
    before = store.read_bytes()
    with pytest.raises(StoreError, match="newer remind"):
        texts(store)
    with HostSession(repo, store=store, on_event=events.append) as memory:
        memory.begin_session("generate")
        memory.record_step(GENERATE, Outcome("bash: ./gen.sh: No such file or directory", 127))
        assert memory.propose(GENERATE).advisory
    assert (
        len(error_messages(events)) == 1
        and "Nothing from this session" in error_messages(events)[0]
    )
    assert store.read_bytes() == before and list(store.parent.iterdir()) == [store]


@pytest.mark.parametrize("intact", [0, 4096], ids=["header", "pages"])
def test_a_corrupt_store_is_renamed_and_the_action_is_allowed(repo, store, events, intact):
    fail_once(repo, store)
    original = store.read_bytes()
    broken = original[:intact] + b"\xa5" * (len(original) - intact)
    store.write_bytes(broken)
    with HostSession(repo, store=store, on_event=events.append) as memory:
        assert memory.propose(GENERATE) == Advice()
        memory.remember("new note")
    [backup] = [file for file in store.parent.glob("*.corrupt-*") if file.name[-4] != "-"]
    assert backup.read_bytes() == broken
    assert len(error_messages(events)) == 1 and str(backup) in error_messages(events)[0]
    assert texts(store) == ["new note"]


def test_a_locked_store_lets_actions_through_and_is_used_again_later(repo, store, events):
    fail_once(repo, store)
    with HostSession(repo, store=store, on_event=events.append) as memory:
        with closing(sqlite3.connect(store, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            for _ in range(5):
                assert memory.propose(GENERATE) == Advice()
                assert memory.record_step(Action.bash("true"), Outcome("", 0)) is None
        assert error_messages(events) == [
            f"The store {store} is locked by another process. "
            "remind uses it again when the lock is released."
        ]
        assert memory.propose(GENERATE).advisory


def test_a_home_that_cannot_be_written_is_reported_once(repo, store, events):
    store.parent.write_text("a file where the folder should be")
    with HostSession(repo, store=store, on_event=events.append) as memory:
        assert memory.begin_session("go") is None
        assert memory.propose(GENERATE) == Advice()
    assert len(error_messages(events)) == 1 and "cannot be used" in error_messages(events)[0]


def test_a_full_disk_loses_nothing_that_was_stored(repo, store, events):
    with HostSession(repo, store=store, on_event=events.append) as memory:
        memory.remember("kept")
        memory.notes.db.rows("PRAGMA max_page_count = 1")
        for _ in range(20):
            assert memory.record_step(Action.bash("cat big"), Outcome("word " * 1000, 0)) is None
        assert memory.propose(GENERATE) == Advice()
    assert len(error_messages(events)) == 1 and "full" in error_messages(events)[0]
    assert texts(store) == ["kept"]


def test_processes_that_create_and_write_a_store_at_once_lose_nothing(store):
    writers = [start_writer(store, f"writer{number}", 40) for number in range(8)]
    acknowledged = [line for process in writers for line in process.communicate()[0].splitlines()]
    assert len(acknowledged) == 320 and sorted(texts(store)) == sorted(acknowledged)


def test_old_steps_and_sessions_are_pruned_but_repository_notes_are_kept(repo, store, monkeypatch):
    monkeypatch.setattr(activity, "ENTRIES_KEPT", 50)
    monkeypatch.setattr(activity, "SESSIONS_KEPT", 3)
    with HostSession(repo, store=store) as memory:
        memory.begin_session("first")
        first = memory.id
        memory.notes.add("task note", scope="task", session=first)
        memory.remember("repository note")
        for _ in range(10):
            memory.begin_session("more")
            for _ in range(20):
                memory.record_step(Action.bash("true"), Outcome("", 0))
        assert len(activity.feed(memory.notes.db, 0)) < 100
        assert [note.text for note in memory.notes.list(first)] == ["repository note"]
