"""A command that runs in the background, and its log."""

import os
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from remind.core.text import one_line
from remind.sandbox.shell.output import BoundedOutput, CreateLog, append_notices

if TYPE_CHECKING:
    from psutil import Process

RECENT_BYTES = 16_000


class Job:
    """A background command. Its output arrives through a named pipe and is kept in memory.

    The job counts as finished when every process has closed that pipe. Unless it was stopped,
    `on_exit` is then called, on another thread.
    """

    def __init__(
        self,
        id: int,
        command: str,
        folder: Path,
        create_log: CreateLog,
        on_exit: Callable[["Job"], None],
    ) -> None:
        self.id = id
        self.command = command
        self.exit_code: int | None = None
        self.pipes = (folder / "output", folder / "status")
        self.exit_reported = False  # Whether a report has said that the job is over.
        self.notices: list[str] = []  # Added to every report.
        self._create_log = create_log
        self._on_exit = on_exit
        self._unread = BoundedOutput(create_log)
        self._unread_lock = threading.Lock()
        self._recent = b""
        self._group: int | None = None
        self._stop_status = ""
        self._reader = threading.Thread(target=self._read, name=f"job-{id}", daemon=True)
        for pipe in self.pipes:
            os.mkfifo(pipe)
        self._output, self._status = (
            os.open(pipe, os.O_RDONLY | os.O_NONBLOCK) for pipe in self.pipes
        )

    @property
    def running(self) -> bool:
        return self._reader.is_alive()

    def start_reading(self, group: int | None) -> None:
        """Start reading the output of process `group`. The shell must have opened the pipes."""
        self._group = group
        self._reader.start()

    def wait(self, seconds: float | None) -> None:
        self._reader.join(seconds)

    def report(self) -> str:
        """Return the output since the last report, followed by the job's status."""
        self.exit_reported = not self.running
        status = self._ending if self.exit_reported else "is running"
        with self._unread_lock:
            unread, self._unread = self._unread, BoundedOutput(self._create_log)
        return append_notices(
            unread.finish(), *dict.fromkeys(self.notices), f"Job {self.id} {status}."
        )

    def peek(self) -> str:
        """Return the latest output and the job's status, without affecting the next report."""
        output = BoundedOutput()
        output.write(self._recent)
        status = "is running" if self.running else self._ending
        return append_notices(output.finish(), f"Job {self.id} {status}.")

    def describe_exit(self) -> str:
        return f"Job {self.id} ({one_line(self.command, 80)}) {self._ending}."

    @property
    def _ending(self) -> str:
        if self._stop_status or self.exit_code is None:
            return self._stop_status or "was killed"
        return f"exited with status {self.exit_code}"

    def stop(self, status: str = "was stopped") -> None:
        """Terminate the job's processes. `status` completes "Job N ..." in later reports."""
        from remind.sandbox.shell import processes

        if self.running:
            self._stop_status = status
            processes.terminate(self.processes, signal.SIGTERM)
            self.wait(1)

    def processes(self) -> "list[Process]":
        from remind.sandbox.shell.processes import find_with_descendants

        return find_with_descendants(lambda process: os.getpgid(process.pid) == self._group)

    def _read(self) -> None:
        os.set_blocking(self._output, True)
        while data := os.read(self._output, 1 << 16):
            with self._unread_lock:
                self._unread.write(data)
                self._recent = (self._recent + data)[-RECENT_BYTES:]
        try:
            self.exit_code = int(os.read(self._status, 16))
        except (OSError, ValueError):
            pass  # The job was killed before it wrote its exit status.
        finally:
            os.close(self._output)
            os.close(self._status)
        if not self._stop_status:
            self._on_exit(self)
