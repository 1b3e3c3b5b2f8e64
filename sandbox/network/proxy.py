"""An HTTP proxy that lets a connection through only if its host is granted.

It tunnels `CONNECT` requests without opening TLS, and forwards one plain request a connection.
"""

import base64
import re
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import SplitResult, unquote, urlsplit

from remind.config.host_patterns import HostPattern, canonical_host
from remind.sandbox.grants import Grant
from remind.sandbox.network import addresses
from remind.sandbox.network.relay import UNLIMITED, relay

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
FORBIDDEN = "403 Forbidden"
MAX_HEAD_BYTES = 64_000
CONNECT_TIMEOUT = 30  # Seconds.
REQUEST_LINE = re.compile(r"([A-Z-]+) ([!-~]+) (HTTP/1\.[01])")
HEADER_LINE = re.compile(r"([\w!#$%&'*+.^`|~-]+):([^\r\n\0]*)")
REPLACED_HEADERS = ("host", "connection", "keep-alive", "proxy-connection", "proxy-authorization")


class Refusal(Exception):
    """A connection is not allowed. The message tells the model why."""


@dataclass(frozen=True)
class Request:
    method: str
    host: str
    port: int
    path: str
    version: str
    headers: list[tuple[str, str]]

    @classmethod
    def parse(cls, head: str) -> "Request":
        """Raise ValueError if `head` is not a request for a proxy."""
        first, *rest = head.removesuffix("\r\n\r\n").split("\r\n")
        line = REQUEST_LINE.fullmatch(first)
        headers = [
            (match[1], match[2].strip()) for match in map(HEADER_LINE.fullmatch, rest) if match
        ]
        if not line or len(headers) < len(rest):
            raise ValueError("the request is not valid HTTP/1")
        method, target, version = line.groups()
        url = urlsplit(f"http://{target}" if method == "CONNECT" else target)
        if url.scheme != "http" or not url.hostname:
            raise ValueError("the request must be CONNECT, or name an http:// URL")
        path = re.sub(r"^[^/]*//[^/?#]*/?", "/", url.geturl())
        return cls(method, canonical_host(url.hostname), url.port or 80, path, version, headers)

    @property
    def is_tunnel(self) -> bool:
        return self.method == "CONNECT"

    @property
    def authority(self) -> str:
        is_default = self.port == 80 and not self.is_tunnel
        return str(HostPattern(self.host, None if is_default else self.port))

    def values(self, header: str) -> list[str]:
        return [value for name, value in self.headers if name.lower() == header]

    def body_length(self) -> int:
        """Raise ValueError unless the request states one length, or has no body."""
        length, *others = self.values("content-length") or ["0"]
        if others or not length.isdecimal() or self.values("transfer-encoding"):
            raise ValueError("a plain HTTP upload through your own proxy needs a Content-Length")
        return int(length)

    def head_for(self, upstream: SplitResult | None) -> bytes:
        """Return the head to send to the server, or to the user's own proxy."""
        target = f"http://{self.authority}{self.path}" if upstream else self.path
        headers = [each for each in self.headers if each[0].lower() not in REPLACED_HEADERS]
        if self.is_tunnel:
            target, headers = self.authority, []
        else:
            headers.append(("Connection", "upgrade" if self.values("upgrade") else "close"))
        if upstream and upstream.username:
            login = unquote(f"{upstream.username}:{upstream.password or ''}").encode()
            headers.append(("Proxy-Authorization", f"Basic {base64.b64encode(login).decode()}"))
        lines = [f"{self.method} {target} {self.version}", f"Host: {self.authority}"]
        lines += [f"{name}: {value}" for name, value in headers]
        return "\r\n".join([*lines, "", ""]).encode("latin-1")


@dataclass(frozen=True)
class Proxy:
    """`require` returns once a grant is given, and raises Refusal otherwise."""

    is_granted: Callable[[Grant], bool]
    require: Callable[[Grant], None]
    connect_to_port: Callable[[int], socket.socket]  # For a request to loopback.
    report: Callable[[str, bool], None]  # Receives each error, and whether it is a refusal.

    def handle(self, client: socket.socket) -> None:
        try:
            request = Request.parse(_read_head(client))
            self._forward(client, request)
        except ValueError as error:
            self._reject(client, "400 Bad Request", f"The sandbox's proxy failed: {error}.")
        except Refusal as refusal:
            self._reject(client, FORBIDDEN, str(refusal))

    def _forward(self, client: socket.socket, request: Request) -> None:
        is_local = request.host in LOOPBACK_HOSTS
        if not is_local:
            self._judge(request)
        upstream = None if is_local else upstream_proxy(request)
        # The user's proxy would accept a second request, for any host, on the same connection.
        limit = request.body_length() if upstream and not request.is_tunnel else UNLIMITED
        try:
            server = self._connect(request, upstream)
        except OSError as error:
            route = f" through your proxy {upstream.hostname}" if upstream else ""
            reason = f"{request.authority} is allowed, but cannot be reached{route}: {error}."
            self._reject(client, "502 Bad Gateway", reason)
            return
        with server:
            if request.is_tunnel:
                client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            else:
                server.sendall(request.head_for(upstream))
            relay(client, server, limit)

    def _judge(self, request: Request) -> None:
        """Ask before any name is resolved, because a DNS query can carry data out too."""
        grant = Grant.for_host(request.host, request.port)
        is_restricted = addresses.is_address(request.host) and addresses.restriction(request.host)
        if is_restricted and not self.is_granted(grant):
            raise Refusal(
                f"The sandbox refused {request.authority}, which is {is_restricted}. "
                "The user can add that address to sandbox.hosts."
            )
        self.require(grant)

    def _connect(self, request: Request, upstream: SplitResult | None) -> socket.socket:
        if request.host in LOOPBACK_HOSTS:
            return self.connect_to_port(request.port)
        if upstream:
            return _connect_upstream(request, upstream)
        *earlier, last = self._resolve(request)
        for address in earlier:
            with suppress(OSError):
                return socket.create_connection((address, request.port), CONNECT_TIMEOUT)
        return socket.create_connection((last, request.port), CONNECT_TIMEOUT)

    def _resolve(self, request: Request) -> list[str]:
        """Return the host's addresses that are not restricted, or are granted themselves."""
        results = socket.getaddrinfo(request.host, request.port, type=socket.SOCK_STREAM)
        own = addresses.own_addresses()
        found = {str(each[4][0]): addresses.restriction(str(each[4][0]), own) for each in results}
        usable = [
            address
            for address, restriction in found.items()
            if not restriction or self.is_granted(Grant.for_host(address, request.port))
        ]
        if not usable:
            address, restriction = next(iter(found.items()))
            raise Refusal(
                f"The sandbox refused {request.host}: it resolves to {address}, which is "
                f"{restriction}. The user can add that address to sandbox.hosts."
            )
        return usable

    def _reject(self, client: socket.socket, status: str, reason: str) -> None:
        self.report(reason, status == FORBIDDEN)
        body = f"{reason}\n".encode()
        head = f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
        client.sendall(head.encode() + body)


def upstream_proxy(request: Request) -> SplitResult | None:
    """Return the proxy that the user's own environment sets for this request, if any."""
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    url = proxies.get("https" if request.is_tunnel else "http") or proxies.get("all")
    if not url or proxy_bypass(request.authority):
        return None
    upstream = urlsplit(url if "://" in url else f"http://{url}")
    if upstream.scheme != "http":
        raise ValueError(
            f"it can chain only to an http:// proxy, and yours is {upstream.scheme}://. "
            "The user can set sandbox.network = true instead"
        )
    return upstream


def _connect_upstream(request: Request, upstream: SplitResult) -> socket.socket:
    """Connect to the user's proxy, and for a tunnel, through it."""
    address = (upstream.hostname, upstream.port or 80)
    with socket.create_connection(address, CONNECT_TIMEOUT) as server:
        if request.is_tunnel:
            server.sendall(request.head_for(upstream))
            status = _read_head(server).partition("\r\n")[0].partition(" ")[2]
            if not status.startswith("2"):
                raise ConnectionError(f"it answered {status[:100]!r}")
        return server.dup()


def _read_head(connection: socket.socket) -> str:
    """Read up to and including the first empty line, and nothing after it."""
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        if len(head) > MAX_HEAD_BYTES:
            raise ValueError("the HTTP headers are too long")
        if not (waiting := connection.recv(MAX_HEAD_BYTES, socket.MSG_PEEK)):
            raise ConnectionError("the connection was closed")
        before, separator, _ = (head + waiting).partition(b"\r\n\r\n")
        head += connection.recv(len(before + separator) - len(head))
    return head.decode("latin-1")
