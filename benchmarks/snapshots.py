"""Measure a snapshot against `git add -A` and `git write-tree` on a separate index.

Usage: python benchmarks/snapshots.py [FILES ...]
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from remind.sandbox.snapshots.snapshots import Snapshots

SIZES = (100, 1000, 10_000)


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
    root, spare = scratch / "repo", scratch / "spare"
    fill(root, files)
    environ = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*arguments: str | Path) -> None:
        subprocess.run(["git", *arguments], cwd=root, env=environ, check=True, capture_output=True)

    def baseline() -> None:
        git(f"--git-dir={spare}", "--work-tree=.", "add", "-A")
        git(f"--git-dir={spare}", "write-tree")

    git("init")
    git("init", "--bare", spare)
    snapshots, edited, serial = Snapshots(root, scratch / "shadow"), root / "0/0/0.py", count()

    def edit() -> None:
        edited.write_text(str(next(serial)))

    def create() -> None:
        edited.with_name(f"new{next(serial)}").touch()

    def nothing() -> None:
        time.sleep(0.03)

    for name, work, before, times in (
        ("first ever", snapshots.take, nothing, 1),
        ("first of a session", lambda: Snapshots(root, scratch / "shadow").take(), nothing, 1),
        ("no change", snapshots.take, nothing, 7),
        ("one edit", snapshots.take, edit, 7),
        ("one edit, path known", lambda: snapshots.take([edited]), edit, 7),
        ("one new file", snapshots.take, create, 7),
    ):
        ours, theirs = timed(work, before, times), timed(baseline, before, times)
        print(f"{files:>7,} files, {name:<21} {ours:>9.1f} ms   git {theirs:>9.1f} ms")


def main() -> None:
    for files in map(int, sys.argv[1:] or SIZES):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), files)


if __name__ == "__main__":
    main()
