"""Decide which IP addresses a connection from the sandbox may reach."""

import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

Address = IPv4Address | IPv6Address

# Clouds serve a machine's credentials here. Most use a link-local address, which needs no entry.
METADATA_ADDRESSES = frozenset(
    map(ip_address, ("100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254"))
) | {ip_address("fd20:ce::254")}
NAT64 = ip_network("64:ff9b::/96")
THIS_NETWORK = ip_network("0.0.0.0/8")


def restriction(text: str, own: Collection[Address] = ()) -> str:
    """Return why an allowed name must not lead to the IP address `text`, or "" if it may.

    `own` holds this machine's addresses. Private ranges are not restricted: intranets use them.
    """
    address = _parse(text)
    if address in METADATA_ADDRESSES:
        return "a cloud metadata address"
    if address.is_link_local:
        return "a link-local address"
    if address.is_multicast:
        return "a multicast address"
    is_unspecified = address.is_unspecified or address in THIS_NETWORK
    if address.is_loopback or is_unspecified or address in own:
        return "an address of this machine"
    return ""


def is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def own_addresses() -> set[Address]:
    import psutil

    return {
        _parse(entry.address)
        for entries in psutil.net_if_addrs().values()
        for entry in entries
        if entry.family in (socket.AF_INET, socket.AF_INET6)
    }


def _parse(text: str) -> Address:
    """Parse an address without its zone. One that embeds an IPv4 address is that address."""
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
