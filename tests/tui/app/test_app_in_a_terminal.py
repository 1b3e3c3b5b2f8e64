"""The installed program, in a real pseudo-terminal."""

import os
import time
from contextlib import suppress

import pexpect
import psutil
import pyte
import pytest

from remind.testing import bash
from tests.tui.screen_helpers import TIMEOUT_SECONDS


class Terminal:
    def __init__(self, command="remind --no-sandbox --approve all", **environment):
        self.child = pexpect.spawn(
            command,
            env={**os.environ, "TERM": "xterm-256color", **environment},
            dimensions=(30, 100),
        )
        self.received = b""
        self._screen = pyte.Screen(100, 30)
        self._stream = pyte.ByteStream(self._screen)

    def until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"Timed out. The screen:\n{self.screen}"
            try:
                data = self.child.read_nonblocking(1 << 16, 0.05)
            except (pexpect.TIMEOUT, pexpect.EOF):
                continue
            self.received += data
            self._stream.feed(data)

    @property
    def screen(self):
        rows = self._screen.buffer
        return "\n".join("".join(rows[y][x].data for x in range(100)) for y in range(30))

    def sees(self, *texts):
        self.until(lambda: all(text in self.screen for text in texts))

    def sleeper(self):
        def found():
            descendants = psutil.Process(self.child.pid).children(recursive=True)
            with suppress(psutil.NoSuchProcess):
                return [process for process in descendants if process.name() == "sleep"]

        self.until(found)
        return found()[0]


@pytest.fixture
def terminal(repo, server):
    opened = []
    yield lambda *args, **environment: opened.append(Terminal(*args, **environment)) or opened[-1]
    for each in opened:
        each.child.close(force=True)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_user_types_overrides_edits_and_quits(terminal, server):
    evil = r"printf 'a\033]52;c;QQ==\007b\033]0;title\007c\n'"
    server.script(bash(evil), bash("nonesuch"), bash("nonesuch"), "That is all.", bash("sleep 60"))
    app = terminal(TERM_PROGRAM="iTerm.app", VISUAL="echo ' from the editor' >>")
    app.sees("Describe a task")
    app.child.send("修复测试 한글\r")
    app.sees("❯ 修复测试 한글", "│ abc", "This failed before", "override: run it")
    assert b"\x07" in app.received
    app.child.send("o")
    app.sees("overridden", "That is all.")
    app.child.send("\x1b[200~pasted\rtwice\x1b[201~")
    app.sees("twice")
    app.child.send("\x07")
    app.sees("twice from the editor")
    app.child.send("\r")
    sleeper = app.sleeper()
    app.child.send("\x03\x03")
    app.until(lambda: b"remind --resume" in app.received and not app.child.isalive())

    assert app.child.exitstatus == 0
    assert has_ended(sleeper)
    assert "pasted\ntwice from the editor" in str(server.requests[-1]).replace("\\n", "\n")
    for unwanted in (b"\x1b]52", b"\x1b]0;", b"\x1b[>", b"Traceback"):
        assert unwanted not in app.received


def test_a_command_can_read_the_terminal_and_closing_that_ends_both(terminal):
    app = terminal()
    app.sees("Describe a task")
    app.child.send("!read -p Name$((1 + 1))? name; echo hello-$name\r")
    app.until(lambda: "Name2?" in app.screen and "Describe a task" not in app.screen)
    app.child.send("you\r")
    app.sees("hello-you", "exit 0", "Describe a task")
    app.child.send("!sleep 60\r")
    sleeper, process = app.sleeper(), psutil.Process(app.child.pid)
    app.child.ptyproc.fileobj.close()
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (has_ended(process) and has_ended(sleeper)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_ctrl_z_suspends_the_job_and_fg_resumes_it(terminal):
    shell = terminal("bash --norc -i")
    shell.child.send("sh -c 'remind --no-sandbox; true'\r")
    shell.sees("Describe a task")
    shell.child.send("a draft\x1a")
    shell.sees("Stopped")
    shell.received = b""
    shell.child.send("fg\r")
    shell.until(lambda: b"a draft" in shell.received)
    shell.child.send("\r")
    shell.sees("Done.")


def test_without_a_terminal_the_error_suggests_remind_run(remind):
    result = remind("do something")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == "remind: This needs a terminal. Without one, use: remind run TASK\n"
