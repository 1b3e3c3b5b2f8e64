"""Rules for paths, as the command line of bubblewrap (Linux) or sandbox-exec (macOS, untested)."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from remind.core.text import one_line

Access = Literal["read", "write", "hide", "private"]
Rules = Sequence[tuple[Path, Access]]  # Parents come before their children.

PRIVATE_TMP = sys.platform == "linux"  # Only mounts can put another folder in the place of /tmp.
TMP = Path("/tmp")


def bubblewrap(rules: Rules, tmp: Path, network: bool) -> list[str]:
    # Not --new-session: the terminal is the shell's own, and programs must find it.
    argv = ["bwrap", "--unshare-user", "--unshare-pid", "--unshare-ipc", "--as-pid-1"]
    argv += ["--cap-drop", "ALL", *([] if network else ["--unshare-net"])]
    last: list[str] = []
    for path, access in rules:
        place = str(path)
        match access:
            case "read":
                argv += ["--ro-bind", place, place]
            case "write":
                argv += ["--bind", place, place]
            case "private":
                argv += ["--bind", str(tmp), place]
            case "hide" if path.is_dir():
                argv += ["--tmpfs", place]
                last += ["--remount-ro", place]  # Once what lies inside it is mounted.
            case "hide":
                argv += ["--ro-bind", "/dev/null", place]
        if place == "/":
            argv += ["--dev", "/dev", "--proc", "/proc"]
    return [*argv, *last, "--"]


def seatbelt(rules: Rules, tmp: Path, network: bool) -> list[str]:
    # Of the rules that match, the last one wins.
    profile = ["(version 1)", "(allow default)", "(deny appleevent-send lsopen job-creation)"]
    for path, access in rules:
        place = f"(subpath {json.dumps(str(path), ensure_ascii=False)})"
        profile.append(f"({'deny' if access == 'hide' else 'allow'} file-read-data {place})")
        profile.append(f"({'allow' if access == 'write' else 'deny'} file-write* {place})")
        profile.append(f"(deny file-write-unlink {place.replace('subpath', 'literal', 1)})")
    profile.append('(allow file-write-data (regex #"^/dev/(null|zero|ptmx|tty.*|fd/.*)$"))')
    profile.append("(deny network-outbound)")
    profile.append(f"(allow network-outbound (subpath {json.dumps(str(tmp), ensure_ascii=False)}))")
    if network:
        profile.append(
            '(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))'
        )
    else:
        profile.append('(allow network-outbound (remote ip "localhost:*"))')
    return ["/usr/bin/sandbox-exec", "-p", "\n".join(profile)]


def wrapper(rules: Rules, tmp: Path, network: bool) -> list[str]:
    return (seatbelt if sys.platform == "darwin" else bubblewrap)(rules, tmp, network)


def unavailable() -> str:
    """Why commands cannot be confined on this machine, or nothing if they can."""
    name, *arguments = wrapper([(Path("/"), "read")], TMP, network=False)
    if program := shutil.which(name):
        return _trial(program, *arguments)
    return "bubblewrap is not installed" if name == "bwrap" else f"{name} is missing"


@cache
def _trial(*argv: str) -> str:
    try:
        trial = subprocess.run(
            [*argv, "/bin/sh", "-c", ":"], stdin=subprocess.DEVNULL, capture_output=True, cwd="/"
        )
    except OSError as error:
        return f"{argv[0]} does not start: {error.strerror}"
    said = one_line(trial.stderr.decode("utf-8", "replace"), 200)
    return f"{Path(argv[0]).name} does not work here: {said}" if trial.returncode else ""
