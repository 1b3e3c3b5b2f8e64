"""Every event and note that a session has acknowledged survives SIGKILL at any moment."""

import json
import os
import random
import sqlite3
import time
from contextlib import closing
from itertools import count

from remind.agent import events as e
from remind.agent import session_log
from remind.agent.codec import decode, encode
from remind.agent.questions import unattended
from remind.agent.wiring import open_session
from remind.config.load import load
from remind.core.paths import state_dir
from remind.memory.database import FILE_NAME
from remind.memory.events import MemoryFailed
from remind.testing import bash, call
from tests.resilience.process_helpers import fork

FLAGS = {"sandbox.approve": "all", "sandbox.confine": False}


def work_until_killed(repo, resume, pipe):
    """Write a line to `pipe` for each event that is emitted and each note that is added."""

    def emit(event):
        if not isinstance(event, e.UnloggedEvent):
            os.write(pipe, f"event {session.id} {encode(event, 0)}\n".encode())
        if isinstance(event, e.ModelReplied | e.ActionFinished):
            note = session.memory.remember(os.urandom(8).hex())
            os.write(pipe, f"note {note.id} {json.dumps(note.text)}\n".encode())

    session = open_session(repo, load(repo, FLAGS), emit=emit, ask=unattended, resume=resume)
    assert session.turn("Go on.").ending == "never"


def acknowledged_before_a_kill(repo, resume, rng):
    ours, theirs = os.pipe()
    process = fork(lambda: work_until_killed(repo, resume, theirs))
    os.close(theirs)
    with open(ours, "rb") as pipe:
        lines = [pipe.readline() for _ in range(rng.randint(1, 16))]
        time.sleep(rng.uniform(0, 0.01))
        process.kill()
        process.join()
        os.set_blocking(ours, False)
        # A child of the killed process may still hold the pipe open, and then `read` returns None.
        lines += (pipe.read() or b"").splitlines(keepends=True)
    assert process.exitcode == -9
    return [line.decode().split(" ", 2) for line in lines if line.endswith(b"\n")]


def test_thirty_kills_lose_no_note_and_no_event(drive, repo, server, monkeypatch, home):
    numbers, rng = count(), random.Random(0)

    def act(body):
        if (number := next(numbers)) % 12 == 0:
            return bash(f"echo {number} >> ran")
        return call("write_file", path="a.txt", content=f"{number}\n" * 100)

    drive().turn()  # Load the lazily imported modules before forking.
    server.respond = act
    for attempt in range(30):
        if attempt % 6 == 0:  # Start again, so that some kills land while files are created.
            monkeypatch.setenv("REMIND_HOME", str(home / str(attempt)))
            session, events, notes = None, [], {}
        for kind, name, text in acknowledged_before_a_kill(repo, session, rng):
            if kind == "note":
                notes[name] = json.loads(text)
            else:
                session = name
                events.append(decode(text)[1])
        saved = [
            event
            for _, event in session_log.read(session_log.find(session_log.log_dir(repo), session))
        ]
        assert all(saved.count(event) >= events.count(event) for event in events)
        if notes:
            with closing(sqlite3.connect(state_dir(repo) / FILE_NAME)) as store:
                assert store.execute("PRAGMA integrity_check").fetchone() == ("ok",)
                assert notes.items() <= set(store.execute("SELECT id, text FROM notes"))
        assert [event for event in saved if isinstance(event, e.Warned | MemoryFailed)] == []
    assert server.rejections == []
    ran = (repo / "ran").read_text().split()
    assert len(ran) == len(set(ran))
    assert len(set((repo / "a.txt").read_text().splitlines())) == 1
