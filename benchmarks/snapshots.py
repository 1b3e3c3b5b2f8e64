"""Measure snapshots as multiples of `git status`, in a repository whose files are all committed.

Usage: python benchmarks/snapshots.py [FILES ...]
"""

import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from remind.sandbox.snapshots.snapshots import Snapshots

SIZES = (1000, 30_000)
TIMES = 5


def fill(root: Path, files: int) -> None:
    """Files of 1.8 kB, twenty to a folder."""
    words = [f"{random.Random(seed).getrandbits(32):08x}" for seed in range(2000)]
    rng = random.Random(0)
    for number in range(files):
        folder = root / str(number // 1000) / str(number // 20)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.py").write_text(" ".join(rng.choices(words, k=200)))


def timed(work: Callable[[], object], before: Callable[[], object], times: int) -> float:
    samples = []
    for _ in range(times):
        before()
        start = time.perf_counter()
        work()
        samples.append((time.perf_counter() - start) * 1000)
    return statistics.median(samples)


def measure(scratch: Path, files: int) -> None:
    root, store = scratch / "repo", scratch / "store"
    fill(root, files)
    environ = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=root, env=environ, check=True, capture_output=True)

    git("init")
    git("add", "--all")
    git("-c", "user.name=a", "-c", "user.email=a@b", "-c", "gc.auto=0", "commit", "-qm", "Start")
    snapshots, edited, serial = Snapshots(root, store), root / "0/0/0.py", count()

    def first() -> None:
        Snapshots(root, store).take()

    def delete_store() -> None:
        shutil.rmtree(store, ignore_errors=True)

    def report(name: str, work: Callable[[], object], before: Callable[[], object]) -> None:
        ours = timed(work, before, TIMES)
        status = timed(lambda: git("status", "--porcelain"), before=nothing, times=TIMES)
        print(f"{files:>7,} files, {name:<28} {ours:>8.1f} ms, {ours / status:>5.2f} x git status")

    def edit() -> None:
        edited.write_text(str(next(serial)))

    def create() -> None:
        edited.with_name(f"new{next(serial)}").touch()

    def nothing() -> None:
        time.sleep(0.03)

    report("first ever, loose objects", first, delete_store)
    git("gc")
    report("first ever, packed objects", first, delete_store)
    report(
        "first ever, for an edit tool",
        lambda: Snapshots(root, store).take("0/0/0.py"),
        delete_store,
    )
    first()
    report("first of a session", first, nothing)
    snapshots.take()
    report("after a command's edit", snapshots.take, edit)
    report("after a command's new file", snapshots.take, create)
    report("after an edit tool", lambda: snapshots.take("0/0/0.py"), edit)


def main() -> None:
    for files in map(int, sys.argv[1:] or SIZES):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), files)


if __name__ == "__main__":
    main()
