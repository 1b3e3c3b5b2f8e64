"""Tell since when no process of a sandbox has run. A file changed after that is not their work."""

import os
import re
import time
from pathlib import Path

CONTEXT_SWITCHES = re.compile(rb"ctxt_switches:\s*(\d+)")


class Activity:
    """Follows the scheduler's counters, which only Linux offers. Not thread-safe."""

    def __init__(self) -> None:
        self._proc: Path | None = None
        self._switches: dict[str, int] | None = None
        self._idle_since = 0

    def attach(self, pid: int) -> None:
        """Follow the sandbox in which process `pid` runs. Its own /proc lists nothing else."""
        self._proc = Path(f"/proc/{pid}/root/proc")

    def idle_since(self) -> int:
        """Return a time, in nanoseconds, since which no thread has run. It is now, if unknown.

        It is never earlier than the first call after a thread ran, so call this regularly.
        """
        previous, self._switches = self._switches, self._count_switches()
        if not self._switches or self._switches != previous:
            self._idle_since = time.time_ns()
        return self._idle_since

    def _count_switches(self) -> dict[str, int] | None:
        """Return each thread's number of context switches, or None if one may be running."""
        if not self._proc:
            return None
        switches = {}
        try:
            for pid in filter(str.isdecimal, os.listdir(self._proc)):
                for thread in (self._proc / pid / "task").iterdir():
                    status = (thread / "status").read_bytes()
                    if b"\nState:\tR" in status:
                        return None
                    switches[thread.name] = sum(map(int, CONTEXT_SWITCHES.findall(status)))
        except OSError:
            return None
        return switches if any(switches.values()) else None  # An emulated kernel reports zeros.
