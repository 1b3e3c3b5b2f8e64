"""Create sockets inside a Linux sandbox's network namespace, and see what happens on its ports.

A socket stays in the namespace where it was created. A process with threads cannot join one, so a
helper process does, and passes sockets back. Confined commands cannot see or signal the helper.
"""

import ctypes
import errno
import os
import socket
import struct
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Lock

from remind.core.text import one_line

SO_ATTACH_FILTER = 26
# A classic BPF program that keeps the packets with which the kernel refuses a connection.
REFUSAL_FILTER = (
    (0x20, 0, 0, 24),  # Load the TCP sequence number.
    (0x15, 0, 3, 0),  # Drop the packet unless that is 0.
    (0x30, 0, 0, 33),  # Load the TCP flags.
    (0x15, 0, 1, 0x14),  # Drop the packet unless they are RST and ACK.
    (0x06, 0, 0, 22),  # Keep the IPv4 header and the source port.
    (0x06, 0, 0, 0),
)


class NetworkNamespace:
    """Create it early, so that the helper starts while the sandbox does. Then call `join`."""

    def __init__(self) -> None:
        self._channel, helper_end = socket.socketpair()
        with helper_end:
            script = Path(__file__).with_name("namespace_helper.py")
            self._helper = subprocess.Popen(
                [sys.executable, "-I", "-S", script],
                stdin=helper_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd="/",
                env={},
                start_new_session=True,
            )
        self._lock = Lock()
        self._resources = ExitStack()

    def join(self, pid: int) -> None:
        """Enter the network namespace of process `pid`, or raise OSError."""
        try:
            self._channel.send(pid.to_bytes(4))
            self._refusals = self.open(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_TCP)
        except OSError as error:
            self._channel.close()
            assert self._helper.stderr
            output = self._helper.stderr.read().decode("utf-8", "replace").strip()
            raise OSError(one_line(output.rpartition("\n")[2], 200) or error) from error
        self._resources.enter_context(self._refusals)
        code = b"".join(struct.pack("HBBI", *instruction) for instruction in REFUSAL_FILTER)
        buffer = ctypes.create_string_buffer(code)
        program = struct.pack("HP", len(REFUSAL_FILTER), ctypes.addressof(buffer))
        self._refusals.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, program)
        self._refusals.setblocking(False)

    def open(self, family: int, type: int = socket.SOCK_STREAM, protocol: int = 0) -> socket.socket:
        """Return a new socket in the namespace."""
        with self._lock:
            self._channel.send(bytes([family, type, protocol]))
            reply, descriptors, _, _ = socket.recv_fds(self._channel, 1, 1)
        if not descriptors:
            number = reply[0] if reply else errno.EPIPE
            raise OSError(number, os.strerror(number))
        os.set_inheritable(descriptors[0], False)
        return socket.socket(fileno=descriptors[0])

    def take_refused_ports(self) -> set[int]:
        """Return the ports that have refused an IPv4 connection since the last call."""
        ports = set()
        with suppress(BlockingIOError):
            while packet := self._refusals.recv(22):
                ports.add(int.from_bytes(packet[20:]))
        return ports

    def close(self) -> None:
        self._resources.close()
        self._channel.close()
        self._helper.kill()
        self._helper.communicate()
