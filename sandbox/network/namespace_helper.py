"""A script that joins a sandbox's network namespace, and creates sockets there.

Standard input is a Unix socket. Its first four bytes are the pid of a process in the sandbox. Each
request after that is three bytes: family, type and protocol. Each reply is an error number, with
the socket if that is 0.
"""

import ctypes
import fcntl
import os
import socket
import sys

NS_GET_USERNS = 0xB701  # The ioctl that opens the user namespace that owns a namespace.


def join_network_namespace(pid: int) -> None:
    libc = ctypes.CDLL(None, use_errno=True)  # `os.setns` needs Python 3.12.
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    for namespace in (fcntl.ioctl(network, NS_GET_USERNS), network):
        if libc.setns(namespace, 0):
            sys.exit(f"setns: {os.strerror(ctypes.get_errno())}")


def serve(channel: socket.socket) -> None:
    while request := channel.recv(3):
        try:
            with socket.socket(*request) as created:
                socket.send_fds(channel, [b"\0"], [created.fileno()])
        except OSError as error:
            channel.send(bytes([error.errno or 1]))


if __name__ == "__main__":
    stdin = socket.socket(fileno=0)
    join_network_namespace(int.from_bytes(stdin.recv(4)))
    serve(stdin)
