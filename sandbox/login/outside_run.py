"""Run one program outside the sandbox for a launcher, with its git hooks back inside."""

import os
import select
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from remind.sandbox.login import launcher
from remind.sandbox.shell.environment import with_git_settings

POLL_SECONDS = 0.05
STOP_SECONDS = 2
# The program has no terminal to ask on.
NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GH_PROMPT_DISABLED": "1"}


def write_launcher(path: Path, *arguments: str) -> None:
    """Create an executable that runs `launcher.py` with `arguments`, followed by its own."""
    # The source is included because remind's own files may not be visible in the sandbox.
    source = Path(launcher.__file__).read_text("utf-8")
    argv = [os.path.realpath(sys.executable), "-I", "-S", "-c", source, *arguments]
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o700)) as file:
        file.write(os.fsencode(f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'))


def run_for_launcher(
    connection: socket.socket,
    streams: Sequence[int],
    argv: Sequence[str],
    cwd: Path,
    environ: Mapping[str, str],
    git_settings: Mapping[str, str],
    hooks: Sequence[Path],
) -> int:
    """Return the program's exit status. It is stopped if the launcher's `connection` closes."""
    stdin, stdout, stderr = streams
    with tempfile.TemporaryDirectory(prefix="remind-hooks-") as folder:
        for hook in hooks:
            write_launcher(Path(folder, hook.name), "hook", str(connection.fileno()), str(hook))
        settings = {**git_settings, "core.hooksPath": folder}
        with subprocess.Popen(
            argv,
            stdin=subprocess.DEVNULL if os.isatty(stdin) else stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=cwd,
            env=with_git_settings({**environ, **NO_PROMPTS, "PWD": str(cwd)}, settings),
            pass_fds=[connection.fileno()] if hooks else [],
            start_new_session=True,
        ) as process:
            _wait(process, connection)
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def _wait(process: subprocess.Popen[bytes], connection: socket.socket) -> None:
    # Only a hang-up is watched for: the data on the connection belongs to the hooks.
    hang_up = select.poll()
    hang_up.register(connection, select.POLLHUP)
    while not hang_up.poll(0):
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL_SECONDS)
            return
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(STOP_SECONDS)
            return
