"""Measure the shell: one command against `bash -c true`, and 200 MB against a bare reader."""

import os
import pty
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from remind.config.settings import SandboxSettings
from remind.sandbox.shell.shell import Shell

FLOOD = "yes 'a line of a build log, about as long as most of them are' | head -c 200000000"


def median_ms(call: Callable[[], object], times: int = 300) -> float:
    def once() -> float:
        began = time.perf_counter()
        call()
        return time.perf_counter() - began

    return 1000 * statistics.median(once() for _ in range(times))


def peak_mb() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def cost(call: Callable[[], object]) -> str:
    cpu, wall, memory = time.process_time(), time.perf_counter(), peak_mb()
    call()
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    return f"{cpu:.2f} s of our CPU, {wall:.1f} s in all, peak memory +{peak_mb() - memory:.1f} MB"


def read_and_drop() -> None:
    ours, theirs = pty.openpty()
    with subprocess.Popen(["bash", "-c", f"stty -opost; {FLOOD}"], stdin=theirs, stdout=theirs):
        os.close(theirs)
        with suppress(OSError):
            while os.read(ours, 1 << 16):
                pass
    os.close(ours)


def main() -> None:
    bare = median_ms(partial(subprocess.run, ["bash", "--norc", "-c", "true"]))
    print(f"bash -c true: {bare:.2f} ms")
    print(f"200 MB, read from a terminal and dropped: {cost(read_and_drop)}")
    for confine in (True, False):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder, "repo")
            root.mkdir()
            shell = Shell(root, Path(folder, "state"), SandboxSettings(confine=confine))
            with closing(shell):
                run = partial(shell.run, timeout=600, on_output=lambda _: None)
                first = median_ms(partial(run, "true"), times=1)
                each = median_ms(partial(run, "true"))
                name = "confined" if shell.confined else "unconfined"
                print(f"{name}, first command: {first:.0f} ms")
                print(f"{name}, true: {each:.2f} ms ({each / bare:.2f}x bash -c true)")
                print(f"{name}, 200 MB: {cost(partial(run, FLOOD))}")


if __name__ == "__main__":
    main()
