"""Find, inspect and terminate the processes that a shell started.

Run as a script, this is the watchdog's cleanup: `processes.py LEADER SHELL_ID FOLDER...`.
"""

import os
import shutil
import signal
import sys
import termios
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from psutil import Process

__all__ = ["Process"]

# Children inherit this variable, which identifies a daemon that has left its parent and session.
SHELL_ID_VARIABLE = "REMIND_SHELL"
# On macOS, psutil 7.2.2 raises SystemError for a process whose environment it cannot read.
PROCESS_ERRORS = (OSError, psutil.Error, SystemError)
GRACE_SECONDS = 0.3
# For each architecture: the system calls that read, and those that poll several descriptors.
INPUT_SYSCALLS = {
    "x86_64": ({0, 19}, {7, 23, 232, 270, 271, 281, 441}),
    "aarch64": ({63, 65}, {22, 72, 73, 441}),
}

pids: Callable[[], list[int]] = psutil.pids


def find_with_descendants(
    is_root: Callable[[Process], bool], among: Iterable[int] | None = None
) -> list[Process]:
    """Return the live processes for which `is_root` is true, and all their descendants."""
    found: list[Process] = []
    children: dict[int, list[Process]] = {}
    for pid in pids() if among is None else among:
        with suppress(*PROCESS_ERRORS), (process := Process(pid)).oneshot():
            if process.status() != psutil.STATUS_ZOMBIE:
                siblings = children.setdefault(process.ppid(), [])
                siblings.append(process)
                if is_root(process):
                    found.append(siblings.pop())
    for process in found:
        found += children.pop(process.pid, [])
    return found


def is_alive(process: Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except PROCESS_ERRORS:
        return False


def send_signal(processes: Iterable[Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(*PROCESS_ERRORS):
            process.send_signal(number)


def terminate(
    find: Callable[[], list[Process]],
    *first_signals: signal.Signals,
    wait: Callable[[float], object] = time.sleep,
) -> None:
    """Send each of `first_signals` with a grace period, then SIGKILL until `find` is empty."""
    remaining: list[Process] = []
    for number in (*first_signals, *[signal.SIGKILL] * 10):
        # Keep earlier results: `find` may miss a process after its parent has died.
        remaining = [*filter(is_alive, {*remaining, *find()})]
        if not remaining:
            return
        # Signal parents first, or they would start their next command.
        send_signal(
            sorted(remaining, key=lambda process: (process.create_time(), process.pid)), number
        )
        deadline = time.monotonic() + GRACE_SECONDS
        while any(map(is_alive, remaining)) and time.monotonic() < deadline:
            wait(0.002)


def kill_session(leader: int, shell_id: str) -> None:
    """Kill every process started from the terminal of `leader`, including daemons."""

    def belongs_to_shell(process: Process) -> bool:
        if os.getsid(process.pid) == leader:
            return True
        return process.environ().get(SHELL_ID_VARIABLE) == shell_id

    terminate(lambda: find_with_descendants(belongs_to_shell))


def pid_outside_sandbox(inner: int, among: Iterable[int], leader: int) -> int | None:
    """Translate `inner`, a pid as the shell of session `leader` sees it, to remind's view.

    The two differ when the sandbox has its own pid namespace. Returns None if nothing matches.
    """
    depth = len(_namespace_pids(os.getpid()))
    for pid in among:
        with suppress(OSError):
            if os.getsid(pid) == leader and _namespace_pids(pid)[: depth + 1][-1] == inner:
                return pid
    return None


def _namespace_pids(pid: int) -> list[int]:
    """Return the process's pid in each of its namespaces, outermost first."""
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_bytes().splitlines():
            if line.startswith(b"NSpid:"):
                return [int(number) for number in line.split()[1:]]
    return [pid]


def cpu_times(processes: Iterable[Process]) -> Iterator[tuple[int, float]]:
    """Yield the pid and the CPU time used of each process."""
    for process in processes:
        with suppress(*PROCESS_ERRORS):
            yield process.pid, sum(process.cpu_times()[:2])


def is_waiting_for_input(processes: Iterable[Process], leader: int, terminal: int) -> bool | None:
    """Return whether a process is waiting for input from the terminal of `leader`.

    Returns None if that cannot be determined, as on systems other than Linux.
    """
    calls = INPUT_SYSCALLS.get(os.uname().machine) if sys.platform == "linux" else None
    if calls is None:
        return None
    reads, polls = calls
    names = (f"/proc/{leader}/fd/0", "/dev/tty")
    raw = not termios.tcgetattr(terminal)[3] & termios.ICANON
    answer: bool | None = False
    for process in processes:
        try:
            call, *arguments = Path(f"/proc/{process.pid}/syscall").read_text().split()
            if not call.isdigit() or os.getsid(process.pid) != leader:
                continue
            if raw and int(call) in polls:
                return True
            if int(call) in reads:
                source = f"/proc/{process.pid}/fd/{int(arguments[0], 16)}"
                if any(os.path.samefile(source, tty) for tty in names):
                    return True
        except OSError:
            if is_alive(process):  # It cannot be inspected, as with sudo.
                answer = None
    return answer


if __name__ == "__main__":  # The watchdog runs this after remind has died.
    kill_session(int(sys.argv[1]), sys.argv[2])
    for folder in sys.argv[3:]:
        shutil.rmtree(folder, ignore_errors=True)
