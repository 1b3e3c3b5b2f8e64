"""Helpers that run part of a test in a forked process, which avoids the cost of imports."""

import ctypes
import multiprocessing
import os
import subprocess
import sys
import warnings
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

import pytest

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
MS_RDONLY, MS_REMOUNT = 1, 32


def fork(work):
    if sys.platform != "linux":
        pytest.skip("a fork without an exec is safe only on Linux")
    import_module("anthropic")
    process = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        process.start()  # The child never uses the scripted server's threads.
    return process


class Disk:
    """A real file system of 4 MB over an empty folder."""

    def __init__(self, folder):
        self.folder = folder
        self._mount(0)

    @contextmanager
    def full(self):
        filler = self.folder / "filler"
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            while True:
                file.write(bytes(1 << 16))
        yield
        filler.unlink()

    @contextmanager
    def read_only(self):
        self._mount(MS_REMOUNT | MS_RDONLY)
        yield
        self._mount(MS_REMOUNT)

    def _mount(self, flags):
        _call_libc(
            "mount", b"tmpfs", bytes(self.folder), b"tmpfs", ctypes.c_ulong(flags), b"size=4m"
        )


def on_a_small_disk(folder, check):
    """Call `check(disk)` in a mount namespace that no other process sees."""
    probe = "unshare -rm mount -t tmpfs tmpfs".split()  # noqa: SIM905
    if sys.platform != "linux" or subprocess.run([*probe, folder], capture_output=True).returncode:
        pytest.skip("this user cannot make a mount namespace")

    def work():
        uid, gid = os.getuid(), os.getgid()
        _call_libc("unshare", CLONE_NEWUSER | CLONE_NEWNS)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
        check(Disk(folder))

    process = fork(work)
    process.join()
    assert process.exitcode == 0, "The child's traceback is in the captured stderr."


def _call_libc(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name} failed")
