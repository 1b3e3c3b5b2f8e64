"""Translate path rules into arguments for bubblewrap (Linux) or sandbox-exec (macOS, untested)."""

import shutil
import subprocess
import sys
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from remind.core.text import one_line
from remind.sandbox.confinement import seatbelt
from remind.sandbox.confinement.access import Rules
from remind.sandbox.confinement.layers import Layer

HAS_SEPARATE_TMP = sys.platform == "linux"  # Replacing /tmp needs mount namespaces.
TMP = Path("/tmp")
NOT_INSTALLED = "bubblewrap is not installed"


def bubblewrap(rules: Rules, tmp: Path, network: bool, layers: Mapping[Path, Layer]) -> list[str]:
    """Return the `bwrap` arguments that enforce `rules`. The command is to be appended."""
    # --new-session is omitted: the shell has its own terminal, and programs need access to it.
    argv = ["bwrap", "--unshare-user", "--unshare-pid", "--unshare-ipc", "--as-pid-1"]
    argv += ["--cap-drop", "ALL", *([] if network else ["--unshare-net"])]
    remounts: list[str] = []
    for path, access in rules:
        target = str(path)
        match access:
            case "read":
                argv += ["--ro-bind-try", target, target]
            case "layer":
                argv += ["--overlay-src", target, "--overlay", *map(str, layers[path]), target]
            case "write" | "shared_tmp":
                argv += ["--bind", target, target]
            case "sandbox_tmp":
                argv += ["--bind", str(tmp), target]
            case "hide" if path.is_dir():
                argv += ["--tmpfs", target]
                # Deferred until the paths inside it are mounted.
                remounts += ["--remount-ro", target]
            case "hide":
                argv += ["--ro-bind", "/dev/null", target]
        if target == "/":
            argv += ["--dev", "/dev", "--proc", "/proc"]
    return [*argv, *remounts, "--"]


def wrapper_argv(
    rules: Rules,
    tmp: Path,
    network: bool,
    layers: Mapping[Path, Layer],
    closed_ports: Collection[int] = (),
) -> list[str]:
    """Return the arguments that confine a command on this system. It is to be appended."""
    if sys.platform == "darwin":
        return [seatbelt.PROGRAM, "-p", seatbelt.profile(rules, network, closed_ports)]
    return bubblewrap(rules, tmp, network, layers)


def can_mount(store: Path, layer: Layer) -> bool:
    """Return whether this bubblewrap, the kernel and the file systems support the layer."""
    rules: Rules = [(Path("/"), "read"), (store, "layer")]
    return not _test_backend(*bubblewrap(rules, TMP, network=True, layers={store: layer}))


def unavailable() -> str:
    """Return why commands cannot be confined on this machine, or "" if they can."""
    name, *arguments = wrapper_argv([(Path("/"), "read")], TMP, network=False, layers={})
    if program := shutil.which(name):
        return _test_backend(program, *arguments)
    return NOT_INSTALLED if name == "bwrap" else f"{name} is missing"


@cache
def _test_backend(*argv: str) -> str:
    """Run an empty command in the sandbox. Return why that failed, or "" if it worked."""
    try:
        result = subprocess.run(
            [*argv, "/bin/sh", "-c", ":"], stdin=subprocess.DEVNULL, capture_output=True, cwd="/"
        )
    except OSError as error:
        return f"{argv[0]} does not start: {error.strerror}"
    error_output = one_line(result.stderr.decode("utf-8", "replace"), 200)
    return f"{Path(argv[0]).name} does not work here: {error_output}" if result.returncode else ""
