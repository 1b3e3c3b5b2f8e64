"""Parse and match the entries of `sandbox.hosts`: `HOST` or `*.HOST`, with an optional `:PORT`."""

import re
from contextlib import suppress
from typing import NamedTuple

PORTS = range(1, 65_536)
HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*(?!0x|\d+$)[a-z0-9_-]{1,63}")
HOST_AND_PORT = re.compile(r"(\*\.)?(?:\[([^]]+)\]|([^:]+))(?::([0-9]{1,5}))?")


class HostPattern(NamedTuple):
    host: str  # In the form that `canonical_host` returns.
    port: int | None = None  # None matches every port.
    subdomains: bool = False  # It matches the names below `host`, and not `host` itself.

    @classmethod
    def parse(cls, text: str) -> "HostPattern":
        """Raise ValueError if `text` is not a pattern."""
        match = HOST_AND_PORT.fullmatch(text.strip())
        if not match or (match[4] and int(match[4]) not in PORTS):
            raise ValueError(f"{text!r} is not a host with an optional port")
        wildcard, ipv6_address, host, port = match.groups()
        return cls(
            canonical_host(ipv6_address or host), int(port) if port else None, bool(wildcard)
        )

    def covers(self, other: "HostPattern") -> bool:
        """Return whether this pattern matches everything that `other` does."""
        if self.port not in (None, other.port):
            return False
        if self.subdomains and other.host.endswith(f".{self.host}"):
            return True
        return (self.host, self.subdomains) == (other.host, other.subdomains)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'*.' if self.subdomains else ''}{host}{f':{self.port}' if self.port else ''}"


def canonical_host(host: str) -> str:
    """Return the one spelling of an IP address or a name: ASCII, lower case, with no final dot.

    Raises ValueError for anything else, including addresses written like `0x7f.1`.
    """
    from ipaddress import ip_address

    with suppress(ValueError):
        address = ip_address(host.partition("%")[0])
        return str(getattr(address, "ipv4_mapped", None) or address)
    name = host.removesuffix(".").encode("idna").decode().lower()
    if len(name) > 253 or not HOST_NAME.fullmatch(name):
        raise ValueError(f"{host!r} is not a host name or an IP address")
    return name
