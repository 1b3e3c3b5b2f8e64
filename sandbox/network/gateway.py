"""The only way in or out of a running sandbox that does not have the whole network."""

import re
import socket
import sys
from collections import deque
from contextlib import ExitStack

import psutil

from remind.config.host_patterns import HostPattern
from remind.core.text import one_line
from remind.sandbox.grants import Grant, Grants
from remind.sandbox.network.closed_ports import ClosedPorts
from remind.sandbox.network.namespace import NetworkNamespace
from remind.sandbox.network.ports import PortRelays, connect_to_loopback, serve_on_loopback
from remind.sandbox.network.proxy import LOOPBACK_HOSTS, Proxy, Refusal
from remind.sandbox.network.relay import Server
from remind.sandbox.network.servers import listening_ports

HAS_NAMESPACE = sys.platform == "linux"  # Elsewhere the sandbox shares the user's loopback.
NAMESPACE_PROXY_PORT = 61_080  # Above the ports that the kernel assigns.
NAMED_PORT = re.compile(r"(?:(?:localhost|127\.0\.0\.1|\[::1\])\W{1,3}|\s-p\s?)([0-9]{2,5})\b")
MAX_NOTICES = 8


class Gateway:
    """The proxy and the port relays of one sandbox, and the record of what they refused.

    Create it before the sandbox, which needs `proxy_port` and `closed_ports`, and `attach` it once
    the sandbox runs.
    """

    def __init__(self, grants: Grants, has_namespace: bool = HAS_NAMESPACE) -> None:
        self._grants = grants
        self._proxy = Proxy(grants.allows, self._require, self._connect_to_port, self._report)
        self._resources = ExitStack()
        self._namespace = NetworkNamespace() if has_namespace else None
        self._closed = None if has_namespace else ClosedPorts(self._granted_ports)
        self._relays: PortRelays | None = None
        self._notices: deque[str] = deque(maxlen=MAX_NOTICES)
        self._missed_ports: set[int] = set()  # The user's ports that a command failed to reach.
        self._was_refused = False
        self._reason = ""
        self.proxy_port = NAMESPACE_PROXY_PORT
        if self._namespace:
            self._resources.callback(self._namespace.close)
        else:
            listener = socket.create_server(("127.0.0.1", 0))
            self.proxy_port = listener.getsockname()[1]
            self._resources.callback(Server(listener, self._proxy.handle).close)

    @property
    def closed_ports(self) -> set[int]:
        """The loopback ports that the sandbox's own rules must block."""
        return self._closed.ports if self._closed else set()

    @property
    def needs_restart(self) -> bool:
        """Whether `closed_ports` no longer agrees with the grants."""
        return bool(self._closed and self._closed.is_outdated)

    def request_closed_ports(self, command: str) -> list[str]:
        """Ask for each closed port that `command` names. Return a notice for each refusal."""
        refusals = []
        for port in sorted(self.closed_ports.intersection(_named_ports(command))):
            self._reason = f"$ {command}\n\nThe sandbox will restart, which ends its jobs."
            try:
                self._require_port(port)
            except Refusal as refusal:
                refusals.append(str(refusal))
        return refusals

    def attach(self, pid: int) -> None:
        """Start serving the sandbox in which process `pid` runs."""
        if not (namespace := self._namespace):
            return
        try:
            namespace.join(pid)
        except OSError as error:
            self._report(f"The sandbox has no network: its proxy did not start ({error}).")
            return
        for server in serve_on_loopback(self.proxy_port, self._proxy.handle, namespace.open):
            self._resources.callback(server.close)
        self._relays = PortRelays(namespace, self.proxy_port, self._may_connect)
        self._resources.callback(self._relays.close)

    def begin_command(self, command: str, *, background: bool = False) -> None:
        """Import the user's ports that `command` may need. A job is likelier to serve a port."""
        self._reason = "A background job" if background else f"$ {command}"
        if self._relays:
            named = () if background else _named_ports(command)
            self._relays.import_ports({*named, *self._granted_ports(), *self._missed_ports})

    def end_command(self) -> tuple[list[str], bool]:
        """Return the notices since the last command ended, and whether any is of a refusal."""
        self._reason = "A background job"
        if self._namespace and self._relays:
            if missed := self._namespace.take_refused_ports():
                missed &= self._relays.user_ports() - self._relays.sandbox_ports()
            for port in sorted(missed):
                self._missed_ports.add(port)
                self._report(
                    f"The server on port {port} is outside the sandbox. Run the command again "
                    "to reach it: that asks the user, unless the port is in sandbox.ports."
                )
        was_refused, self._was_refused = self._was_refused, False
        return [self._notices.popleft() for _ in range(len(self._notices))], was_refused

    def reachable_ports(self, processes: list[psutil.Process]) -> list[int]:
        """Return the ports on which the user can reach these confined processes."""
        if not self._namespace:
            return listening_ports(processes)
        ports = listening_ports(processes, self._namespace.open)
        return self._relays.published(ports) if self._relays else []

    def close(self) -> None:
        self._resources.close()

    def _report(self, notice: str, is_refusal: bool = False) -> None:
        self._was_refused |= is_refusal
        if notice not in list(self._notices):
            self._notices.append(notice)

    def _require(self, grant: Grant) -> None:
        decision = self._grants.request(grant, reason=one_line(self._reason, 400))
        if decision != "allowed":
            raise Refusal(grant.refusal(decision))

    def _granted_ports(self) -> set[int]:
        """Return `sandbox.ports`, and the loopback ports in `sandbox.hosts`."""
        hosts = map(HostPattern.parse, self._grants.values("host"))
        in_hosts = {each.port for each in hosts if each.host in LOOPBACK_HOSTS and each.port}
        return in_hosts.union(map(int, self._grants.values("port")))

    def _require_port(self, port: int) -> None:
        if port not in self._granted_ports():
            self._require(Grant("port", str(port)))

    def _may_connect(self, port: int) -> bool:
        try:
            self._require_port(port)
        except Refusal as refusal:
            self._report(str(refusal), is_refusal=True)
            return False
        return True

    def _connect_to_port(self, port: int) -> socket.socket:
        """Connect to the sandbox's own server on `port`, or else to the user's."""
        if self._namespace and self._relays and port in self._relays.sandbox_ports():
            return connect_to_loopback(port, self._namespace.open)
        self._require_port(port)
        return connect_to_loopback(port)


def _named_ports(command: str) -> list[int]:
    return [int(port) for port in NAMED_PORT.findall(command)]
