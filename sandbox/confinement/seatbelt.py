"""Build the profile for macOS's sandbox, Seatbelt. It has never been run on a Mac."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from remind.sandbox.confinement.access import WRITABLE, Rules

PROGRAM = "/usr/bin/sandbox-exec"
# The confstr(3) numbers of the user's temporary and cache folders, which Python has no names for.
USER_FOLDER_NUMBERS = (65537, 65538)
# Entries of /tmp that stay read-only: other sessions' folders, and the sockets of agents and tmux.
RESERVED_IN_TMP = ("remind-*", "com.apple.launchd.*", "ssh-*", "tmux-*")
DEVICES = '(regex #"^/dev/(null|zero|u?random|dtracehelper|ptmx|tty|ttys[0-9]+|fd/[0-9]+)$")'
DNS_SOCKET = Path("/private/var/run/mDNSResponder")


def shared_tmp_folders() -> Iterator[Path]:
    """Yield the folders that programs such as mktemp, bash and clang use whatever $TMPDIR says."""
    yield from (Path("/tmp"), Path("/var/tmp"))
    for number in USER_FOLDER_NUMBERS:
        with suppress(OSError):
            if folder := os.confstr(number):
                yield Path(folder)


def profile(rules: Rules, network: bool, closed_ports: Collection[int] = ()) -> str:
    """Return the profile that enforces `rules`, whose paths must have no symbolic links.

    Without `network`, only loopback is reachable, apart from its `closed_ports`.
    """
    start = Path(__file__).with_name("seatbelt.sb").read_text(encoding="utf-8")
    return start + "\n".join([*_file_rules(rules), *_network_rules(rules, network, closed_ports)])


def _file_rules(rules: Rules) -> Iterator[str]:
    for path, access in rules:
        yield f"({_verdict(access != 'hide')} file-read-data (subpath {_quote(path)}))"
        yield f"({_verdict(access in WRITABLE)} file-write* (subpath {_quote(path)}))"
        if access == "shared_tmp":
            # remind creates such folders at any time, and runs programs from some of them.
            yield f'(deny file-write* (regex #"^{re.escape(str(path))}/remind-"))'
    # Rules follow paths, so renaming a folder would take the files in it out of their rule.
    for pinned in sorted({each for path, _ in rules for each in (path, *path.parents)}):
        yield f"(deny file-write-unlink (literal {_quote(pinned)}))"
    yield f"(allow file-write* file-ioctl {DEVICES})"


def _network_rules(rules: Rules, network: bool, closed_ports: Collection[int]) -> Iterator[str]:
    # The shared temporary folders hold the sockets of key agents, tmux and databases.
    for path, access in rules:
        sockets = f"(subpath {_quote(path)})"
        verdict = _verdict(access == "write")
        yield f"({verdict} network-outbound (remote unix-socket {sockets}))"
        yield f"({verdict} network-bind network-inbound (local unix-socket {sockets}))"
    host = "*" if network else "localhost"
    yield f'(allow network-bind network-inbound (local ip "{host}:*"))'
    yield f'(allow network-outbound (remote ip "{host}:*"))'
    if network:
        yield f"(allow network-outbound (literal {_quote(DNS_SOCKET)}))"
        yield '(allow mach-lookup (global-name "com.apple.SystemConfiguration.DNSConfiguration"))'
    else:
        for port in sorted(closed_ports):
            yield f'(deny network-outbound (remote tcp "localhost:{port}"))'


def _verdict(allowed: bool) -> str:
    return "allow" if allowed else "deny"


def _quote(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)
