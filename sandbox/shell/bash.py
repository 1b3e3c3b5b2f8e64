"""The persistent bash process: send it a command, monitor the command, and stop it if needed.

The shell is not interactive, so a command behaves as under `bash -c` and no prompt is parsed.
Commands and replies use their own pipes, so output cannot be mistaken for a reply. A supervisor
process holds the terminal and the sandbox, and starts a new shell when one exits. The new shell
receives the old one's state, and background processes keep running.
"""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from remind.core.actions import Ending
from remind.core.errors import RemindError
from remind.core.text import one_line
from remind.sandbox.shell import processes
from remind.sandbox.shell.state import ShellState
from remind.sandbox.shell.terminal import Terminal

SUPERVISOR_SCRIPT = r"""
eval "exec 250<&$2 251>&$3 252<&0 $2<&- $3>&-"
trap : INT TERM
while IFS= read -r -d '' -u 250 request; do
    [[ $request == start ]] || continue
    "$BASH" --norc -c "$1" bash
    printf '\0exited=%s\0' $? >&251
done 2>/dev/null
"""
# One line, outside any function: errors then say "bash: line 1", and `declare` makes globals.
COMMAND_LOOP = (
    r"IFS= read -r -d '' -u 250 __remind_command; eval \"$__remind_command\"; "
    r"while { __remind_report $?; \builtin trap - ERR DEBUG RETURN; __remind_read; } >&251 2>&-; "
    r"do \builtin eval \"$__remind_command\" <&252 >&252 2>&252; done"
).replace(r"\"", '"')
# PIPESTATUS does not survive `eval`, so it is saved from inside.
SAVE_PIPESTATUS = '\n{ __remind_codes=("$?" "${PIPESTATUS[@]}"); } 2>/dev/null'
POLL_INTERVAL = 0.05  # Seconds.
START_TIMEOUT = 30  # Seconds.
STOPPED_EXIT_CODES = {"timeout": 124, "interrupted": 130}
# An unfinished line of output that asks for input, such as "Delete? [Y/n] " or "Password: ".
PROMPT = re.compile(rb"(?i)\?(\s|$)|\by(es)?/no?\b|(\]|pass(word|phrase).*):\s*$")
MAX_PROMPT_BYTES = 300

Sink = Callable[[bytes], None]


@dataclass(frozen=True)
class CommandResult:
    ending: Ending
    exit_code: int
    pipe_status: tuple[int, ...] = ()


def find_bash() -> str:
    if path := shutil.which("bash") or shutil.which("bash", path=os.defpath):
        return os.path.realpath(path)
    raise RemindError("bash is not on PATH; install it")


class Bash:
    """One terminal and its shell, started through the sandbox's `wrapper`. Not thread-safe."""

    def __init__(
        self,
        state: ShellState,
        wrapper: Sequence[str] = (),
        temporary_folders: Sequence[Path] = (),
        clock: Callable[[], float] = time.monotonic,
    ):
        self.state = state
        self._clock = clock  # Timeouts are measured on it.
        self._bash_path = find_bash()
        # -m gives each shell its own process group, so that `kill 0` cannot reach the supervisor.
        supervisor = [
            self._bash_path,
            "--norc",
            "-m",
            "-c",
            SUPERVISOR_SCRIPT,
            "supervisor",
            COMMAND_LOOP,
        ]
        self._unrelated_pids = set(processes.pids())
        self.terminal = Terminal([*wrapper, *supervisor], temporary_folders)
        self._shell: processes.Process | None = None
        self._replies: dict[str, bytes] = {}
        self._partial = b""
        self._group_and_parent = (0, 0)  # The shell's process group, and its parent.
        self._traps = b""
        self._unfinished_line = b""  # The current command's output since its last newline.
        self._earlier_pids: set[int] = set()

    def start(self) -> int:
        """Start the shell, unless it is running, and return its pid outside the sandbox."""
        self._prepare()
        assert self._shell
        return self._shell.pid

    @property
    def supervisor_pid(self) -> int:
        """The process that outlives each shell, as seen from outside. Call `start` first."""
        return self._group_and_parent[1]

    def run(
        self, command: str, sink: Sink, timeout: float, should_stop: Callable[[], bool]
    ) -> CommandResult:
        """Run `command` until it exits, times out, waits for input or `should_stop` is true.

        `sink` receives the output. It is also called regularly with no data.
        """
        self._prepare()
        deadline = self._clock() + timeout
        self._send(os.fsencode(command + self._pipestatus_suffix(command)))
        try:
            return self._finish(sink, deadline, should_stop)
        except BaseException:
            self._interrupt(lambda _: None)
            raise

    def _finish(
        self, sink: Sink, deadline: float, should_stop: Callable[[], bool]
    ) -> CommandResult:
        ending = self._watch(sink, deadline, should_stop)
        code, *pipe = map(int, self._replies.get("codes", b"1").split())
        if ending == "exited" and self._shell and self._replies["traps"] != self._traps:
            # As under `bash -c`, the command's traps end with it, and its EXIT trap runs now.
            self._send(b"builtin exit %d" % code)
            ending = self._watch(sink, deadline, should_stop)
        if ending != "exited":
            self._interrupt(sink)
            return CommandResult(ending, STOPPED_EXIT_CODES.get(ending, 1))
        code = int(self._replies.get("exited", code))
        return CommandResult(ending, code, tuple(pipe) if len(pipe) > 1 else ())

    def has_background_processes(self) -> bool:
        """Return whether a process that a finished command started is still running."""
        leader, supervisor = self.terminal.leader, self._group_and_parent[1]
        own = {leader, supervisor, self._shell.pid if self._shell else leader}

        def is_root(process: processes.Process) -> bool:
            started_here = process.ppid() in own or os.getsid(process.pid) == leader
            return started_here and process.pid not in own

        present = set(processes.pids())
        if processes.find_with_descendants(is_root, present - self._unrelated_pids):
            return True
        self._unrelated_pids = present
        return False

    def last_job_group(self) -> int | None:
        """Return the process group of the job just started, or None if it has finished."""
        inner = int(self._replies.get("job", 0))
        return processes.pid_outside_sandbox(inner, self._new_pids(), self.terminal.leader)

    def _prepare(self) -> None:
        """Discard leftover output, reset the terminal, and start a shell if none is running."""
        self._receive(0, lambda _: None)
        self.terminal.reset()
        if self._shell is None:
            self._start()
        self._earlier_pids = set(processes.pids())
        self._unfinished_line = b""

    def _start(self) -> None:
        startup_output = bytearray()
        self.terminal.send(b"\0start\0")  # The first NUL ends any request left half read.
        self._send(Path(__file__).with_name("bash.sh").read_bytes() + self.state.script())
        deadline = time.monotonic() + START_TIMEOUT
        while not self._finished and time.monotonic() < deadline:
            self._receive(POLL_INTERVAL, startup_output.extend)
        inner = int(self._replies.get("done", 0))
        pid = processes.pid_outside_sandbox(inner, reversed(processes.pids()), self.terminal.leader)
        if pid is None:
            reason = (
                one_line(startup_output.decode("utf-8", "replace"), 300) or "it printed no error"
            )
            raise RemindError(f"the shell did not start: {reason}")
        self._shell = processes.Process(pid)
        self._group_and_parent = os.getpgid(pid), self._shell.ppid()
        self._traps = self._replies["traps"]

    def _pipestatus_suffix(self, command: str) -> str:
        """Return the code that saves PIPESTATUS, or "" if it is unnecessary or unsafe to add."""
        if "|" not in command:
            return ""
        # An unclosed quote or here-document would consume the suffix, and consumes this brace too.
        script = os.fsencode(f"{{ {command}\n}}")
        check = subprocess.run([self._bash_path, "-n"], input=script, capture_output=True, env={})
        return "" if check.returncode else SAVE_PIPESTATUS

    def _send(self, command: bytes) -> None:
        self._replies = {}
        self.terminal.send(command + b"\0")

    @property
    def _finished(self) -> bool:
        return "done" in self._replies or "exited" in self._replies

    def _receive(self, timeout: float, sink: Sink) -> bool:
        """Process the replies and output that arrive in `timeout`. Return True if any output."""
        replies, output = self.terminal.receive(timeout)
        sink(output)
        recent = self._unfinished_line + output[-MAX_PROMPT_BYTES:]
        self._unfinished_line = recent[-MAX_PROMPT_BYTES:].rpartition(b"\n")[2]
        *complete, self._partial = (self._partial + replies).split(b"\0")
        for reply in complete:
            key, _, value = reply.partition(b"=")
            self._replies[key.decode("latin-1")] = value
            if key == b"saved":
                self.state = ShellState(
                    *(self._replies.get(field.name, b"") for field in fields(ShellState))
                )
        if timeout and not replies and not output and not self.terminal.alive:
            self._replies.setdefault("exited", b"137")
        if "exited" in self._replies and self._shell:
            processes.send_signal([self._shell], signal.SIGKILL)  # It may only have been suspended.
            self._shell = None
        return bool(output)

    def _watch(self, sink: Sink, deadline: float, should_stop: Callable[[], bool]) -> Ending:
        """Stream output until the command finishes or must be stopped, and return which."""
        last_output = time.monotonic()
        next_check = last_output + 2 * POLL_INTERVAL
        cpu_times = None
        while not self._finished:
            now = time.monotonic()
            if should_stop():
                return "interrupted"
            if (remaining := deadline - self._clock()) <= 0:
                return "timeout"
            if now >= next_check:
                # A program may poll for keys while it works, so it must also use no CPU time.
                previous_cpu_times, cpu_times = cpu_times, self._cpu_times_if_waiting()
                if cpu_times and cpu_times == previous_cpu_times:
                    return "input"
                silent_for = now - last_output
                next_check = now + (0.3 if cpu_times else min(max(silent_for, POLL_INTERVAL), 1))
            if self._receive(min(POLL_INTERVAL, remaining), sink):
                last_output = time.monotonic()
                next_check, cpu_times = last_output + 2 * POLL_INTERVAL, None
        return "exited"

    def _cpu_times_if_waiting(self) -> dict[int, float] | None:
        """Return the CPU time of each of the command's processes, if one is waiting for input."""
        assert self._shell
        running = [self._shell, *self._process_finder(self._shell)()]
        waiting = processes.is_waiting_for_input(running, self.terminal.leader, self.terminal.fd)
        if waiting is None:
            # A prompt would take end-of-file for its default answer, which may be yes.
            waiting = bool(PROMPT.search(self._unfinished_line))
            if not waiting:
                self.terminal.offer_end_of_file()
        return dict(processes.cpu_times(running)) if waiting else None

    def _new_pids(self) -> set[int]:
        return set(processes.pids()) - self._earlier_pids

    def _process_finder(self, shell: processes.Process) -> Callable[[], list[processes.Process]]:
        """Return a function that lists the current command's processes, not earlier ones."""
        group, supervisor = self._group_and_parent

        def is_root(process: processes.Process) -> bool:
            parent = process.ppid()
            if parent == shell.pid:
                return True
            if os.getpgid(process.pid) != group:
                return False
            # It is in the shell's group, and was reparented when its own parent exited.
            return parent == supervisor or os.getpgid(parent) != group

        return lambda: processes.find_with_descendants(is_root, self._new_pids())

    def _interrupt(self, sink: Sink) -> None:
        if (shell := self._shell) is None:
            return
        find_processes = self._process_finder(shell)
        known = find_processes()
        # Stop the shell first, or it would run the rest of the command. It saves its state on exit.
        processes.send_signal([shell], signal.SIGTERM)
        processes.terminate(
            lambda: [*known, *find_processes()],
            signal.SIGINT,
            signal.SIGTERM,
            wait=lambda seconds: self._receive(seconds, sink),
        )
        deadline = time.monotonic() + processes.GRACE_SECONDS
        while self._shell:
            if time.monotonic() > deadline:
                processes.terminate(lambda: [shell, *find_processes()])
            self._receive(POLL_INTERVAL, sink)
