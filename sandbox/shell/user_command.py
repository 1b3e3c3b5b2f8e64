"""Run the user's own command with the user's rights, and give it the terminal if it wants one."""

import os
import select
import termios
import time
import tty
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from remind.bash.commands import ParsedCommand, ShellContext
from remind.core.actions import Ending, Outcome
from remind.core.text import encodable
from remind.sandbox.shell import environment, processes
from remind.sandbox.shell.bash import STOPPED_EXIT_CODES, find_bash
from remind.sandbox.shell.execution import STOP_NOTICES, OutputCallback
from remind.sandbox.shell.output import BoundedOutput, CreateLog, LiveOutput, append_notices
from remind.sandbox.shell.terminal import Terminal

# Calls its argument while the front end leaves the terminal alone. May raise RemindError.
LendTerminal = Callable[[Callable[[], None]], None]

STATE_BUILTINS = {"", "cd", "pushd", "popd", "export", "unset", "source", ".", "alias", "unalias"}
POLL_INTERVAL = 0.05  # Seconds.
REPLAY_BYTES = 64_000
STDIN, STDOUT = 0, 1


def only_changes_shell(command: str) -> bool:
    """Return whether `command` is like `cd` or `export`, which would do nothing in a new shell."""
    programs = {each.program for each in ParsedCommand(command, ShellContext()).commands}
    return bool(programs) and programs <= STATE_BUILTINS | {"deactivate"}


def run_as_user(
    command: str,
    cwd: Path,
    on_output: OutputCallback,
    should_stop: Callable[[], bool],
    create_log: CreateLog,
    lend_terminal: LendTerminal | None,
) -> Outcome:
    """Run `command` in a new bash, with no time limit. If it waits for input, lend the terminal."""
    environ = environment.user_environment()
    # A pager would take the terminal for output that the transcript can show.
    environ |= dict.fromkeys(environment.PAGER_VARIABLES, "cat")
    # `Terminal` appends two arguments, which are not the command's.
    argv = [find_bash(), "-c", f"set --; {encodable(command)}", "bash"]
    with closing(Terminal(argv, cwd=cwd, environ=environ)) as terminal:
        run = _Run(terminal, BoundedOutput(create_log), LiveOutput(on_output))
        ending = run.watch(should_stop)
        if ending == "input" and lend_terminal:
            lend_terminal(run.interact)
            ending = "exited"
        run.live.flush()
        status = terminal.wait() if ending == "exited" else STOPPED_EXIT_CODES.get(ending, 1)
    output = append_notices(run.output.finish(), STOP_NOTICES.get(ending, ""))
    return Outcome(output, status, ending, cwd=str(cwd))


class _Run:
    def __init__(self, terminal: Terminal, output: BoundedOutput, live: LiveOutput) -> None:
        self._terminal, self.output, self.live = terminal, output, live
        self._recent = b""
        mode = termios.tcgetattr(terminal.fd)
        mode[tty.OFLAG] |= termios.OPOST
        mode[tty.LFLAG] |= termios.ECHO
        termios.tcsetattr(terminal.fd, termios.TCSANOW, mode)

    def watch(self, should_stop: Callable[[], bool]) -> Ending:
        """Stream output until the command exits, is interrupted or waits for input."""
        next_check = time.monotonic() + 2 * POLL_INTERVAL
        while not should_stop():
            was_alive = self._terminal.alive
            data = self._read(POLL_INTERVAL if was_alive else 0)
            self.live.write(data)
            if not was_alive:
                return "exited"
            if data:
                next_check = time.monotonic() + 2 * POLL_INTERVAL
            elif time.monotonic() > next_check:
                if self._is_waiting_for_input():
                    return "input"
                next_check = time.monotonic() + 5 * POLL_INTERVAL
        return "interrupted"

    def interact(self) -> None:
        """Connect the command to the user's terminal until it exits."""
        saved_mode, fd = termios.tcgetattr(STDIN), self._terminal.fd
        tty.setraw(STDIN)
        try:
            data = self._recent
            while data or self._terminal.alive:
                while data:
                    data = data[os.write(STDOUT, data) :]
                with suppress(OSError, termios.error):  # The command may have just exited.
                    termios.tcsetwinsize(fd, termios.tcgetwinsize(STDIN))
                    if STDIN in select.select([STDIN, fd], [], [], POLL_INTERVAL)[0]:
                        os.write(fd, os.read(STDIN, 1024))
                data = self._read(0)
        finally:
            termios.tcsetattr(STDIN, termios.TCSADRAIN, saved_mode)

    def _read(self, timeout: float) -> bytes:
        _, data = self._terminal.receive(timeout)
        self.output.write(data)
        self._recent = (self._recent + data)[-REPLAY_BYTES:]
        return data

    def _is_waiting_for_input(self) -> bool:
        leader = self._terminal.leader
        running = processes.find_with_descendants(lambda process: process.pid == leader)
        waiting = processes.is_waiting_for_input(running, leader, self._terminal.fd)
        # Where processes cannot be inspected, an unfinished line is taken for a prompt.
        return self._recent[-1:] not in b"\n" if waiting is None else waiting
