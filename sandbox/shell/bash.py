"""The persistent bash: send it a command, watch the command, and end it if need be.

The shell is not interactive, so a command means what it means to `bash -c`, and no prompt is ever
parsed. Commands and replies travel by pipes, which output cannot be mistaken for. A keeper holds
the terminal and the sandbox, and starts a new shell whenever one has ended; the new one is given
the old one's state, and background processes do not notice.
"""

import os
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

KEEPER = r"""
eval "exec 250<&$2 251>&$3 252<&0 $2<&- $3>&-"
trap : INT TERM
while IFS= read -r -d '' -u 250 request; do
    [[ $request == start ]] || continue
    "$BASH" --norc -c "$1" bash
    printf '\0exited=%s\0' $? >&251
done 2>/dev/null
"""
# One line, outside any function: errors then say "bash: line 1", and `declare` makes globals.
SHELL = (
    r"IFS= read -r -d '' -u 250 __remind_command; eval \"$__remind_command\"; "
    r"while { __remind_report $?; \builtin trap - ERR DEBUG RETURN; __remind_read; } >&251 2>&-; "
    r"do \builtin eval \"$__remind_command\" <&252 >&252 2>&252; done"
).replace(r"\"", '"')
# PIPESTATUS does not survive `eval`, so it is saved from inside.
TRAILER = '\n{ __remind_codes=("$?" "${PIPESTATUS[@]}"); } 2>/dev/null'
TICK = 0.05
START_LIMIT = 30

Sink = Callable[[bytes], None]


@dataclass(frozen=True)
class Result:
    ending: Ending
    exit_code: int
    pipe_status: tuple[int, ...] = ()


def program() -> str:
    if path := shutil.which("bash") or shutil.which("bash", path=os.defpath):
        return os.path.realpath(path)
    raise RemindError("bash is not on PATH; install it")


class Bash:
    """One terminal and its shell, started through `wrapper`. Not for two threads at once."""

    def __init__(self, state: ShellState, wrapper: Sequence[str] = (), litter: Sequence[Path] = ()):
        self.state = state
        self._program = program()
        # -m gives each shell a process group, so that `kill 0` spares the keeper and the sandbox.
        keeper = [self._program, "--norc", "-m", "-c", KEEPER, "keeper", SHELL]
        self.terminal = Terminal([*wrapper, *keeper], litter)
        self._shell: processes.Process | None = None
        self._replies: dict[str, bytes] = {}
        self._partial = b""
        self._kin = (0, 0)  # The shell's process group, and its parent.
        self._traps = b""
        self._older: set[int] = set()

    def run(self, command: str, sink: Sink, timeout: float, stopped: Callable[[], bool]) -> Result:
        """Run `command` to its end, or end it. `sink` gets its output, and nothing now and then."""
        self._prepare()
        deadline = time.monotonic() + timeout
        self._send(os.fsencode(command + self._trailer(command)))
        try:
            return self._finish(sink, deadline, stopped)
        except BaseException:
            self._interrupt(lambda _: None)
            raise

    def _finish(self, sink: Sink, deadline: float, stopped: Callable[[], bool]) -> Result:
        ending = self._watch(sink, deadline, stopped)
        code, *pipe = map(int, self._replies.get("codes", b"1").split())
        if ending == "exited" and self._shell and self._replies["traps"] != self._traps:
            # As under `bash -c`, the command's traps end with it, and its EXIT trap runs now.
            self._send(b"builtin exit %d" % code)
            ending = self._watch(sink, deadline, stopped)
        if ending != "exited":
            self._interrupt(sink)
            return Result(ending, {"timeout": 124, "interrupted": 130}.get(ending, 1))
        code = int(self._replies.get("exited", code))
        return Result(ending, code, tuple(pipe) if len(pipe) > 1 else ())

    def started_job(self) -> int | None:
        """The process group of the job that the last command started, unless it is over."""
        inner = int(self._replies.get("job", 0))
        return processes.host_pid(inner, self._newer(), self.terminal.leader)

    def _prepare(self) -> None:
        """Have a shell ready, on a sane terminal with nothing left over in it."""
        self._receive(0, lambda _: None)
        self.terminal.reset()
        if self._shell is None:
            self._start()
        self._older = set(processes.pids())

    def _start(self) -> None:
        said = bytearray()
        self.terminal.send(b"\0start\0")  # The first NUL ends what a dead shell left unread.
        self._send(Path(__file__).with_name("bash.sh").read_bytes() + self.state.script())
        deadline = time.monotonic() + START_LIMIT
        while not self._finished and time.monotonic() < deadline:
            self._receive(TICK, said.extend)
        inner = int(self._replies.get("done", 0))
        pid = processes.host_pid(inner, reversed(processes.pids()), self.terminal.leader)
        if pid is None:
            reason = one_line(said.decode("utf-8", "replace"), 300) or "it gave no reason"
            raise RemindError(f"the shell did not start: {reason}")
        self._shell = processes.Process(pid)
        self._kin = os.getpgid(pid), self._shell.ppid()
        self._traps = self._replies["traps"]

    def _trailer(self, command: str) -> str:
        """The trailer, if `command` may have a pipeline and is whole, so that it cannot join it."""
        if "|" not in command:
            return ""
        # The brace would be swallowed by whatever would swallow the trailer.
        probe = os.fsencode(f"{{ {command}\n}}")
        check = subprocess.run([self._program, "-n"], input=probe, capture_output=True, env={})
        return "" if check.returncode else TRAILER

    def _send(self, command: bytes) -> None:
        self._replies = {}
        self.terminal.send(command + b"\0")

    @property
    def _finished(self) -> bool:
        return "done" in self._replies or "exited" in self._replies

    def _receive(self, timeout: float, sink: Sink) -> bool:
        """Take in what comes within `timeout`; say whether there was output."""
        replies, output = self.terminal.receive(timeout)
        sink(output)
        *whole, self._partial = (self._partial + replies).split(b"\0")
        for reply in whole:
            key, _, value = reply.partition(b"=")
            self._replies[key.decode("latin-1")] = value
            if key == b"saved":
                self.state = ShellState(
                    *(self._replies.get(f.name, b"") for f in fields(ShellState))
                )
        if timeout and not replies and not output and not self.terminal.alive:
            self._replies.setdefault("exited", b"137")
        if "exited" in self._replies and self._shell:
            processes.send([self._shell], signal.SIGKILL)  # It may only have been suspended.
            self._shell = None
        return bool(output)

    def _watch(self, sink: Sink, deadline: float, stopped: Callable[[], bool]) -> Ending:
        heard = time.monotonic()
        look = heard + 2 * TICK
        idle = None
        while not self._finished:
            now = time.monotonic()
            if stopped():
                return "interrupted"
            if now >= deadline:
                return "timeout"
            if now >= look:
                # A program may listen for keys as it works. It waits only if it does nothing else.
                before, idle = idle, self._idle_at_keyboard()
                if idle and idle == before:
                    return "input"
                look = now + (0.3 if idle else min(max(now - heard, TICK), 1))
            if self._receive(min(TICK, deadline - now), sink):
                heard = time.monotonic()
                look, idle = heard + 2 * TICK, None
        return "exited"

    def _idle_at_keyboard(self) -> dict[int, float] | None:
        """The CPU time of the command's processes, if one of them is waiting for a key."""
        assert self._shell
        running = [self._shell, *self._started_by(self._shell)()]
        waits = processes.awaits_keyboard(running, self.terminal.leader, self.terminal.fd)
        if waits is None:
            self.terminal.type_end_of_file()
        return dict(processes.effort(running)) if waits else None

    def _newer(self) -> set[int]:
        return set(processes.pids()) - self._older

    def _started_by(self, shell: processes.Process) -> Callable[[], list[processes.Process]]:
        """A finder of the present command's processes, which spares those of earlier commands."""
        group, keeper = self._kin

        def is_root(process: processes.Process) -> bool:
            parent = process.ppid()
            if parent == shell.pid or os.getpgid(process.pid) != group:
                return parent == shell.pid
            return parent == keeper or os.getpgid(parent) != group  # An orphan.

        return lambda: processes.family(is_root, self._newer())

    def _interrupt(self, sink: Sink) -> None:
        if (shell := self._shell) is None:
            return
        started = self._started_by(shell)
        known = started()
        # The shell goes first, or it would run the rest of the command. It saves its state.
        processes.send([shell], signal.SIGTERM)
        processes.end(
            lambda: [*known, *started()],
            signal.SIGINT,
            signal.SIGTERM,
            wait=lambda seconds: self._receive(seconds, sink),
        )
        deadline = time.monotonic() + processes.GRACE
        while self._shell:
            if time.monotonic() > deadline:
                processes.end(lambda: [shell, *started()])
            self._receive(TICK, sink)
