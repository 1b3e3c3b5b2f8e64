"""Stores of format 1 still give their advisories, and the same actions still get the same keys.

A failure here means that users' stores would stop giving advisories. Fix the code or add a
migration; never regenerate the fixtures.
"""

import re
import sqlite3
import time
import tomllib
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from remind.config.trust import trust
from remind.core.actions import Action, Outcome
from remind.memory.host_session import HostSession

FILES = Path(__file__).with_name("format1")
CASES = tomllib.loads((FILES / "advisories.toml").read_text("utf-8"))
SESSION = "earlier-1"
CAUSES = [
    "program", "tool", "module", "project", "target", "file", "permission", "flag", "subcommand",
    "own flag", "own subcommand", "package manager", "interpreter", "decoding", "encoding", "patch",
    "stray operator", "open here-document", "timeout", "slow check", "input", "waiting check",
    "blocked", "blocked check", "unchanged", "remote", "just now", "habit",
]  # fmt: skip
TIMES = [
    ("notes", "created"),
    ("notes", "updated"),
    ("sessions", "updated"),
    ("entries", "at"),
    ("failures", "at"),
    ("trails", "at"),
]
KEYS = [
    "SELECT key, cause FROM failures ORDER BY key",
    "SELECT key FROM mistakes ORDER BY key",
    "SELECT topic FROM notes WHERE author = 'team'",
]


def restore(name, store):
    """Write the store of that case, as if its session had only just ended."""
    schema, *parts = re.split(
        r"(?m)^-- Store: (.+)$", (FILES / "advisories.sql").read_text("utf-8")
    )
    stores = dict(zip(parts[::2], parts[1::2], strict=True))
    with closing(sqlite3.connect(store)) as db:
        db.executescript(f"BEGIN; {schema} {stores[name]}")
        [(age,)] = db.execute("SELECT ? - max(updated) FROM sessions", [time.time()])
        for table, column in TIMES:
            db.execute(f"UPDATE {table} SET {column} = {column} + ?", [age])
        db.commit()
    return store


def rows(store, sql):
    with closing(sqlite3.connect(store)) as db:
        return db.execute(sql).fetchall()


def action(given):
    return {"tool": "bash", "command": given} if isinstance(given, str) else given


@contextmanager
def opened(case, repo, store, session):
    """Open memory for a case, and assert that it reports no error, since memory fails open."""
    if "team" in case:
        file = repo / ".remind/notes.toml"
        file.parent.mkdir(exist_ok=True)
        file.write_text(case["team"], "utf-8")
        trust(repo, file)
    events, detached = [], not case.get("workspace")
    with HostSession(
        repo, detached=detached, session=session, store=store, on_event=events.append
    ) as memory:
        yield memory
    assert not events


def replay(case, repo, store):
    """Repeat, on a new store, the actions that produced the case's fixture."""
    for number in range(case.get("sessions", 1), 0, -1):
        with opened(case, repo, store, f"earlier-{number}") as memory:
            memory.begin_turn("Begin.")
            if "note" in case:
                memory.notes.add(**case["note"])
            elif "refused" in case:
                memory.refuse(Action.of(action(case["did"])), case["refused"])
            elif "did" in case:
                act(case, memory)


def act(case, memory):
    did = Action.of(action(case["did"]))
    memory.propose(did)
    outcome = Outcome(case["output"], case.get("exit", 1), case.get("ending", "exited"))
    memory.record(did, outcome, late="late" in case)
    if "wrong" in case:
        memory.mark_mistake(case["wrong"])


@pytest.mark.parametrize("name", CASES)
def test_a_stored_note_still_gives_its_advisory(repo, home, name):
    case, store = CASES[name], restore(name, home / "old.db")
    stored = [id for (id,) in rows(store, "SELECT id FROM notes")]
    same_turn = case.get("same_turn")
    with opened(case, repo, store, SESSION if same_turn else "later") as memory:
        if not same_turn:
            memory.begin_turn("Go on.")
        advisory = memory.propose(Action.of(action(case["later"]))).advisory
    assert advisory and advisory.id in stored
    for words in case["says"]:
        assert words in advisory.text


@pytest.mark.parametrize("name", CASES)
def test_the_same_actions_are_stored_under_the_same_keys(repo, home, name):
    old, new = restore(name, home / "old.db"), home / "new.db"
    replay(CASES[name], repo, new)
    assert [rows(new, sql) for sql in KEYS] == [rows(old, sql) for sql in KEYS]


def test_the_stores_hold_a_live_failure_of_every_cause(home):
    found = set()
    for number, (name, case) in enumerate(CASES.items()):
        live = rows(restore(name, home / f"{number}.db"), "SELECT cause FROM failures WHERE live")
        assert live == ([(case["cause"],)] if "cause" in case else [])
        found.update(cause for (cause,) in live)
    assert sorted(found) == sorted(CAUSES)
