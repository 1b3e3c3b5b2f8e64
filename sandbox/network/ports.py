"""Relay loopback ports between a sandbox with its own network namespace and the user's machine."""

import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from threading import Event, Lock, Thread

from remind.sandbox.network.namespace import NetworkNamespace
from remind.sandbox.network.relay import Server, relay
from remind.sandbox.network.servers import OpenSocket, listening_sockets

LOOPBACK = {socket.AF_INET: "127.0.0.1", socket.AF_INET6: "::1"}
POLL_INTERVAL = 0.2  # Seconds between two searches for new servers.


def connect_to_loopback(port: int, open_socket: OpenSocket = socket.socket) -> socket.socket:
    """Connect to `port` over IPv4, or else IPv6."""
    for family, address in LOOPBACK.items():
        with suppress(OSError), open_socket(family) as connection:
            connection.connect((address, port))
            return connection.dup()
    raise ConnectionRefusedError(f"nothing is listening on port {port}")


def serve_on_loopback(
    port: int, handle: Callable[[socket.socket], None], open_socket: OpenSocket = socket.socket
) -> list[Server]:
    """Return a server on `port` for each loopback address where that is possible."""
    servers = []
    for family, address in LOOPBACK.items():
        with suppress(OSError), open_socket(family) as listener:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
            listener.bind((address, port))
            servers.append(Server(listener.dup(), handle))
    return servers


class PortRelays:
    """Publishes the sandbox's servers on the user's loopback, and imports the user's servers.

    An imported port is taken inside the sandbox, so only those that are needed are imported.
    `may_connect` is asked about each connection to one, and may block.
    """

    def __init__(
        self, namespace: NetworkNamespace, proxy_port: int, may_connect: Callable[[int], bool]
    ) -> None:
        self._namespace, self._proxy_port, self._may_connect = namespace, proxy_port, may_connect
        self._published: dict[int, list[Server]] = {}
        self._imported: dict[int, list[Server]] = {}
        self._wanted: frozenset[int] = frozenset()
        self._lock, self._closed = Lock(), Event()
        self._poller = Thread(target=self._poll, name="ports", daemon=True)
        self._poller.start()

    def import_ports(self, ports: Iterable[int]) -> None:
        """From now on import exactly these ports, whenever a server of the user's is on them."""
        self._wanted = frozenset(ports)
        if self._wanted or self._imported:
            self.update()

    def published(self, ports: list[int]) -> list[int]:
        """Return those of the sandbox's `ports` that are open on the user's loopback now."""
        self.update()
        return [port for port in ports if port in self._published]

    def user_ports(self) -> set[int]:
        """Return the ports of the user's own servers."""
        return set(listening_sockets().values()) - self._published.keys()

    def sandbox_ports(self) -> set[int]:
        """Return the ports of the servers that confined commands run."""
        listening = set(listening_sockets(self._namespace.open).values())
        return listening - self._imported.keys() - {self._proxy_port}

    def update(self) -> None:
        """Open and close relays to match the servers that are listening now."""
        with self._lock:
            if self._closed.is_set():
                return
            inside, outside = self.sandbox_ports(), self.user_ports()
            _match(self._published, inside - outside, self._publish)
            _match(self._imported, (outside - inside) & self._wanted, self._import)

    def close(self) -> None:
        self._closed.set()
        self._poller.join()
        with self._lock:
            for servers in (*self._published.values(), *self._imported.values()):
                for server in servers:
                    server.close()

    def _poll(self) -> None:
        while not self._closed.wait(POLL_INTERVAL):
            self.update()

    def _publish(self, port: int) -> list[Server]:
        return serve_on_loopback(port, partial(self._relay_inward, port))

    def _import(self, port: int) -> list[Server]:
        return serve_on_loopback(port, partial(self._relay_outward, port), self._namespace.open)

    def _relay_inward(self, port: int, client: socket.socket) -> None:
        relay(client, connect_to_loopback(port, self._namespace.open))

    def _relay_outward(self, port: int, client: socket.socket) -> None:
        if self._may_connect(port):
            relay(client, connect_to_loopback(port))


def _match(
    relays: dict[int, list[Server]], ports: set[int], start: Callable[[int], list[Server]]
) -> None:
    """Make `relays` cover exactly `ports`. Connections that are open run to their end."""
    for port in relays.keys() - ports:
        for server in relays.pop(port):
            server.close(end_connections=False)
    for port in ports - relays.keys():
        if servers := start(port):
            relays[port] = servers
