"""Run a program on a pseudo-terminal, with separate pipes for requests and replies."""

import os
import secrets
import selectors
import signal
import subprocess
import sys
import termios
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ptyprocess import PtyProcess, PtyProcessError

from remind.sandbox.shell import processes

# The watchdog blocks on a pipe that only remind holds, so it wakes however remind dies.
# PR_SET_PDEATHSIG is unsuitable: it fires when the spawning thread exits.
WATCHDOG_ARGV = ["/bin/sh", "-c", 'read -r _; exec "$@"', "watchdog"]
CLEANUP_COMMAND = [sys.executable, "-P", "-m", processes.__name__]
# Larger than a terminal's buffer, so one read gets all the output written so far.
READ_LIMIT = 1 << 17
END_OF_FILE_SECONDS = 0.01


def _spawn(
    argv: Sequence[str], cwd: Path, env: dict[str, str], pipes: tuple[int, int]
) -> PtyProcess:
    """Start a program that inherits `pipes`, and gets their numbers as its last two arguments."""
    with warnings.catch_warnings():
        # Python warns about forking with threads, but this child only calls exec.
        warnings.simplefilter("ignore", DeprecationWarning)
        child = PtyProcess.spawn(
            [*argv, *map(str, pipes)],
            env=env,
            cwd=cwd,
            echo=False,
            dimensions=(50, 120),
            preexec_fn=lambda: _prepare_child(pipes),
            pass_fds=pipes,
        )
    child.delayafterclose = 0
    return child


def _prepare_child(pipes: tuple[int, int]) -> None:
    for pipe in pipes:
        os.set_inheritable(pipe, True)
    # Ignored signals stay ignored after exec, which would make `yes | head` print an error.
    for name in ("SIGPIPE", "SIGXFSZ", "SIGINT", "SIGQUIT", "SIGHUP", "SIGTERM"):
        signal.signal(signal.Signals[name], signal.SIG_DFL)
    mode = termios.tcgetattr(0)
    mode[1] &= ~termios.OPOST  # Do not translate line ends in the output.
    termios.tcsetattr(0, termios.TCSANOW, mode)


class Terminal:
    """A running program and its terminal.

    If remind dies, a watchdog kills all the program's processes and deletes `temporary_folders`.
    """

    def __init__(
        self,
        argv: Sequence[str],
        temporary_folders: Sequence[Path] = (),
        *,
        cwd: Path = Path("/"),
        environ: dict[str, str] | None = None,
    ) -> None:
        self.shell_id = secrets.token_hex(8)
        child_input, self._requests = os.pipe()
        self._replies, child_output = os.pipe()
        environ = (environ or {}) | {processes.SHELL_ID_VARIABLE: self.shell_id}
        self._child = _spawn(argv, cwd, environ, (child_input, child_output))
        os.close(child_input)
        os.close(child_output)
        self.leader: int = self._child.pid
        self.fd: int = self._child.fd
        self._watchdog = subprocess.Popen(
            [*WATCHDOG_ARGV, *CLEANUP_COMMAND, str(self.leader), self.shell_id, *temporary_folders],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            start_new_session=True,
        )
        self._process = processes.Process(self.leader)
        self._mode = termios.tcgetattr(self.fd)
        self._unsent = b""
        self._selector = selectors.DefaultSelector()
        for fd in (self.fd, self._replies, self._requests):
            os.set_blocking(fd, False)
        for fd in (self.fd, self._replies):
            self._selector.register(fd, selectors.EVENT_READ)

    @property
    def alive(self) -> bool:
        return processes.is_alive(self._process)

    def send(self, request: bytes) -> None:
        """Write as much of `request` as the pipe accepts. `receive` writes the rest later."""
        self._unsent += request
        with suppress(OSError):
            while self._unsent:
                self._unsent = self._unsent[os.write(self._requests, self._unsent) :]

    def receive(self, timeout: float) -> tuple[bytes, bytes]:
        """Wait up to `timeout`, and return the reply bytes and the terminal output.

        Output that was written before a reply is never returned after that reply.
        """
        self.send(b"")
        self._selector.select(min(timeout, 0.001) if self._unsent else timeout)
        return _read_available(self._replies), _read_available(self.fd)

    def offer_end_of_file(self) -> None:
        """Give end-of-file to a process that is reading now. Leave none for a later prompt."""
        with suppress(OSError, termios.error):
            os.write(self.fd, b"\x04")
            time.sleep(END_OF_FILE_SECONDS)
            if sys.platform == "linux":  # There, tcflush would discard the program's output.
                termios.tcsetattr(self.fd, termios.TCSAFLUSH, termios.tcgetattr(self.fd))
            else:
                termios.tcflush(self.fd, termios.TCIFLUSH)

    def reset(self) -> None:
        """Restore the terminal's original settings."""
        with suppress(termios.error):
            termios.tcsetattr(self.fd, termios.TCSANOW, self._mode)

    def wait(self) -> int:
        """Wait for the program to exit, and return its status as a shell would report it."""
        status: int | None = self._child.wait()
        return 128 + self._child.signalstatus if status is None else status

    def close(self) -> None:
        """Kill all that the program started, unless it was waited for: then its daemons stay."""
        if not self._child.terminated:
            processes.kill_session(self.leader, self.shell_id)
        self._watchdog.kill()
        self._watchdog.communicate()
        self._selector.close()
        os.close(self._requests)
        os.close(self._replies)
        with suppress(PtyProcessError):
            self._child.close()


def _read_available(fd: int) -> bytes:
    chunks, size = [], 0
    with suppress(OSError):  # No more data is available, or the other end is closed.
        while size < READ_LIMIT and (chunk := os.read(fd, READ_LIMIT)):
            chunks.append(chunk)
            size += len(chunk)
    return b"".join(chunks)
