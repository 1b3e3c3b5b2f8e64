"""Choose the proxy for a URL from the environment.

The HTTP library would prepare every proxy and every `NO_PROXY` entry, and fail on any that it
cannot parse, even one that does not apply to the URL.
"""

import re
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit


def proxy_for(url: str) -> str | None:
    """Return the URL of the proxy to use, or None to connect directly."""
    from urllib.request import getproxies  # Slow to load.

    proxies, target = getproxies(), urlsplit(url)
    proxy = proxies.get(target.scheme) or proxies.get("all")
    port = target.port or (443 if target.scheme == "https" else 80)
    exemptions = re.findall(r"[^\s,;]+", proxies.get("no", "").lower())
    if not proxy or any(_matches(entry, target.hostname or "", port) for entry in exemptions):
        return None
    # Desktop settings write `socks://` for SOCKS 5.
    return re.sub("^socks://", "socks5://", proxy) if "://" in proxy else f"http://{proxy}"


def _matches(entry: str, host: str, port: int) -> bool:
    """Return whether a `NO_PROXY` entry (a domain, an address or a range) covers the host."""
    entry = entry.rpartition("://")[2].rstrip("/")
    if entry.count(":") == 1 or entry.startswith("["):
        entry = entry.removesuffix(f":{port}")
    entry = re.sub(r"[\[\]]", "", entry)
    try:
        return ip_address(host) in ip_network(entry, strict=False)
    except ValueError:
        domain = entry.lstrip("*.")
        return entry == "*" or host == domain or host.endswith(f".{domain}")
