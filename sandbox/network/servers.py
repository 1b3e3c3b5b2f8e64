"""Find the TCP ports on which servers listen, on the machine or in a sandbox."""

import os
import socket
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

OpenSocket = Callable[..., socket.socket]  # Like `socket.socket`, perhaps in another namespace.

# See sock_diag(7). /proc/net/tcp has the same facts, but takes milliseconds to read.
AF_NETLINK = 16  # The socket module has this name only on Linux.
NETLINK_SOCK_DIAG = 4
SOCK_DIAG_BY_FAMILY = 20
DUMP_REQUEST = 0x301
LISTENING_STATE = 1 << 10
HEADER = struct.Struct("=IHH8x")  # Length, type and flags.
QUERY = struct.Struct("=BB2xI48x")  # Family, protocol and states.
SOCKET_INFO = struct.Struct("=4x2s62xI")  # Port and inode.


def listening_sockets(open_socket: OpenSocket = socket.socket) -> dict[int, int]:
    """Return the port of each listening TCP socket, by its inode. Linux only."""
    header = HEADER.pack(HEADER.size + QUERY.size, SOCK_DIAG_BY_FAMILY, DUMP_REQUEST)
    ports: dict[int, int] = {}
    with (
        suppress(OSError),
        open_socket(AF_NETLINK, socket.SOCK_DGRAM, NETLINK_SOCK_DIAG) as kernel,
    ):
        for family in (socket.AF_INET, socket.AF_INET6):
            kernel.send(header + QUERY.pack(family, socket.IPPROTO_TCP, LISTENING_STATE))
            ports |= {inode: int.from_bytes(port) for port, inode in _replies(kernel)}
    return ports


def listening_ports(
    processes: list[psutil.Process], open_socket: OpenSocket = socket.socket
) -> list[int]:
    """Return the ports on which `processes` listen, in the namespace of `open_socket`."""
    ports: set[int] = set()
    for process in processes:
        with suppress(OSError, psutil.Error):
            ports |= _ports_of(process, open_socket)
    return sorted(ports)


def _ports_of(process: psutil.Process, open_socket: OpenSocket) -> set[int]:
    if sys.platform != "linux":
        connections = process.net_connections("tcp")
        return {each.laddr[1] for each in connections if each.status == psutil.CONN_LISTEN}
    # psutil would see only remind's own namespace.
    targets = set()
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            targets.add(os.readlink(link))
    sockets = listening_sockets(open_socket)
    return {port for inode, port in sockets.items() if f"socket:[{inode}]" in targets}


def _replies(kernel: socket.socket) -> Iterator[tuple[bytes, int]]:
    while True:
        data = kernel.recv(1 << 16)
        while data:
            length, kind, _ = HEADER.unpack_from(data)
            if kind != SOCK_DIAG_BY_FAMILY:  # The end of the list, or an error.
                return
            yield SOCKET_INFO.unpack_from(data, HEADER.size)
            data = data[length:]
