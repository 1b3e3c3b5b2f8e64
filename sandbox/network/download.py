"""Download a URL from remind's own process, under the same rules as a confined command.

Every request, and so every redirect, goes through a private instance of the sandbox's proxy.
"""

import socket
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass, field
from threading import Event, Thread

import httpx2

from remind.core.errors import RemindError
from remind.sandbox.grants import Grant, Grants
from remind.sandbox.network.ports import connect_to_loopback
from remind.sandbox.network.proxy import LOOPBACK_HOSTS, Proxy, Refusal
from remind.sandbox.network.relay import Server

MAX_BYTES = 5_000_000
MAX_REDIRECTS = 10
TIMEOUT = 60  # Seconds, not counting the wait for the user's answer.
POLL_SECONDS = 0.05
HEADERS = {
    "User-Agent": "remind",
    "Accept": "text/markdown, text/html;q=0.9, */*;q=0.5",
}


@dataclass(frozen=True)
class Page:
    response: httpx2.Response  # The last response, after any redirects.
    body: bytes
    truncated: bool = False


@dataclass
class Download:
    """One download. With `any_host`, no grant is needed, but restricted addresses stay so."""

    url: str
    grants: Grants
    any_host: bool
    _proxy_errors: list[Exception] = field(default_factory=list)

    def run(self, stop: Event) -> Page | None:
        """Return the page, or None if `stop` was set. Raises Refusal or RemindError."""
        proxy = Proxy(self.grants.allows, self._require, self._connect_to_port, self._report)
        listener = socket.create_server(("127.0.0.1", 0))
        page: Future[Page] = Future()
        deadline = self.grants.clock() + TIMEOUT
        # Closing the proxy ends its connections, and with them the thread.
        with closing(Server(listener, proxy.handle)):
            Thread(
                target=self._get_into, args=(page, listener.getsockname()[1]), daemon=True
            ).start()
            while not wait([page], POLL_SECONDS).done and not stop.is_set():
                if self.grants.clock() > deadline:
                    raise RemindError(f"{self.url} did not arrive within {TIMEOUT} seconds.")
        if stop.is_set():
            return None
        if self._proxy_errors:
            raise self._proxy_errors[0]
        try:
            return page.result()
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            raise RemindError(f"Cannot fetch {self.url}: {error}") from error

    def _get_into(self, page: Future[Page], proxy_port: int) -> None:
        try:
            page.set_result(self._get(proxy_port))
        except Exception as error:  # The caller's thread raises it.
            page.set_exception(error)

    def _get(self, proxy_port: int) -> Page:
        with httpx2.Client(
            proxy=f"http://127.0.0.1:{proxy_port}",
            headers=HEADERS,
            timeout=None,
            limits=httpx2.Limits(max_keepalive_connections=0),  # The proxy judges connections.
        ) as client:
            request = client.build_request("GET", self.url)
            # `follow_redirects` would read the body of each redirect, with no limit.
            for _ in range(MAX_REDIRECTS + 1):
                with closing(client.send(request, stream=True)) as response:
                    if not response.next_request:
                        return _read(response)
                    request = response.next_request
        raise RemindError(f"{self.url} redirects more than {MAX_REDIRECTS} times.")

    def _require(self, grant: Grant) -> None:
        if self.any_host:
            return
        decision = self.grants.request(grant, reason=f"fetch {self.url}")
        if decision != "allowed":
            raise Refusal(grant.refusal(decision))

    def _connect_to_port(self, port: int) -> socket.socket:
        if not any(self.grants.allows(Grant.for_host(host, port)) for host in LOOPBACK_HOSTS):
            self._require(Grant("port", str(port)))
        return connect_to_loopback(port)

    def _report(self, error: str, is_refusal: bool) -> None:
        self._proxy_errors.append(Refusal(error) if is_refusal else RemindError(error))


def _read(response: httpx2.Response) -> Page:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            return Page(response, bytes(body[:MAX_BYTES]), truncated=True)
    return Page(response, bytes(body))
