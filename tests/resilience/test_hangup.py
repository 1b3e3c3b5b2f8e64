"""The terminal of `remind run` is closed. tests/tui has the same test for the app."""

import time

import pexpect
import psutil

from remind.agent import events as e
from remind.agent import session_log
from remind.testing import bash
from tests.cli.test_headless import FLAGS, alive


def test_closing_the_terminal_ends_the_command_and_the_log_says_so(repo, server):
    server.script([bash("touch began; sleep 100"), bash("touch next")])
    terminal = pexpect.spawn("remind", ["run", "x", *FLAGS], ignore_sighup=False)
    while not (repo / "began").exists():
        assert terminal.isalive()
        time.sleep(0.02)
    program = psutil.Process(terminal.pid)
    processes = [program, *program.children(recursive=True)]
    terminal.ptyproc.fileobj.close()
    while any(map(alive, processes)):
        time.sleep(0.02)
    events = [
        event for _, event in session_log.read(session_log.find(session_log.log_dir(repo), ""))
    ]
    endings = [event.outcome.ending for event in events if isinstance(event, e.ActionFinished)]
    assert endings == ["interrupted", "skipped"] and isinstance(events[-1], e.TurnEnded)
