"""Find the ports on which processes listen."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from remind.sandbox.network.namespace import listening_sockets


def listening_ports(processes: list[psutil.Process]) -> list[int]:
    """Return the TCP ports on which `processes` listen, in whichever network namespace."""
    ports: set[int] = set()
    for process in processes:
        with suppress(OSError, psutil.Error):
            ports |= _ports_of(process)
    return sorted(ports)


def _ports_of(process: psutil.Process) -> set[int]:
    if sys.platform != "linux":
        connections = process.net_connections("tcp")
        return {each.laddr[1] for each in connections if each.status == psutil.CONN_LISTEN}
    # psutil would read the table of remind's own namespace.
    targets = set()
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            targets.add(os.readlink(link))
    if not any(target.startswith("socket:") for target in targets):
        return set()
    return {port for name, port in listening_sockets(process.pid).items() if name in targets}
