"""Accept connections and copy bytes between sockets, with one thread for each direction."""

import os
import selectors
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

CHUNK_BYTES = 1 << 20
UNLIMITED = sys.maxsize


class Server:
    """Passes each connection of a bound socket to `handle`, on a new thread, until closed.

    The connection is closed when `handle` returns or raises OSError.
    """

    def __init__(self, listener: socket.socket, handle: Callable[[socket.socket], None]) -> None:
        self._listener, self._handle = listener, handle
        self._connections: set[socket.socket] = set()
        self._stop_sender, self._stop_receiver = socket.socketpair()
        listener.listen(socket.SOMAXCONN)
        listener.setblocking(False)
        self._thread = Thread(target=self._accept, name="accept", daemon=True)
        self._thread.start()

    def close(self, *, end_connections: bool = True) -> None:
        """Free the address before returning."""
        self._stop_sender.close()
        self._thread.join()
        for connection in list(self._connections) if end_connections else ():
            shut_down(connection)

    def _accept(self) -> None:
        with self._listener, self._stop_receiver, selectors.DefaultSelector() as selector:
            selector.register(self._listener, selectors.EVENT_READ)
            selector.register(self._stop_receiver, selectors.EVENT_READ)
            while all(key.fileobj is self._listener for key, _ in selector.select()):
                with suppress(OSError):
                    connection, _ = self._listener.accept()
                    connection.setblocking(True)
                    self._connections.add(connection)
                    Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with connection, suppress(OSError):
            self._handle(connection)
        self._connections.discard(connection)


def relay(client: socket.socket, server: socket.socket, upload_limit: int = UNLIMITED) -> None:
    """Copy in both directions until both have ended, and close `server`."""
    with server:
        for connection in (client, server):
            connection.settimeout(None)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        upload = Thread(target=_forward, args=[client, server, upload_limit], daemon=True)
        upload.start()
        _forward(server, client, UNLIMITED)
        upload.join()


def shut_down(connection: socket.socket) -> None:
    """End a connection, which wakes the threads that are reading it."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _forward(source: socket.socket, target: socket.socket, limit: int) -> None:
    """Copy up to `limit` bytes. The end of `source`, or an error, is passed on."""
    try:
        if _copy(source, target, limit) < limit:
            target.shutdown(socket.SHUT_WR)
    except OSError:
        shut_down(source)
        shut_down(target)


if sys.platform == "linux":

    def _copy(source: socket.socket, target: socket.socket, limit: int) -> int:
        """Return how many bytes were copied. They pass through a pipe, and stay in the kernel."""
        import fcntl

        copied, (reader, writer) = 0, os.pipe()
        try:
            with suppress(PermissionError):  # The user's quota of pipe memory is used up.
                fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, CHUNK_BYTES)
            while size := os.splice(source.fileno(), writer, min(CHUNK_BYTES, limit - copied)):
                copied += size
                while size:
                    size -= os.splice(reader, target.fileno(), size)
        finally:
            os.close(reader)
            os.close(writer)
        return copied

else:

    def _copy(source: socket.socket, target: socket.socket, limit: int) -> int:
        """Return how many bytes were copied."""
        copied = 0
        while data := source.recv(min(CHUNK_BYTES, limit - copied)):
            target.sendall(data)
            copied += len(data)
        return copied
