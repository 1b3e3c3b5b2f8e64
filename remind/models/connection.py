"""A connection to a model server that can be hung up at any moment, from any thread."""

import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from remind.models import Interrupted

POLL = 0.05  # Seconds between looks at `stop` while the server is silent.


class Line:
    """Carries one request at a time, and keeps its SDK client, and so its socket, for the next.

    The request runs on its own thread, because a name look-up, a connect or the import of an SDK
    cannot be interrupted. Hanging up shuts the socket, which tells the server to stop working.
    """

    def __init__(self, open_client: Callable[[Callable[[Any], None]], Any]) -> None:
        self._open_client = open_client
        self._client: Any = None
        self._socket: socket.socket | None = None
        self.dead = False

    def stream(
        self, send: Callable[[Any], Iterable[Any]], stop: threading.Event | None
    ) -> Iterator[Any]:
        """Yield what `send(client)` yields. Unless that is read to its end, the line is dead."""
        queue: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._pump, args=(send, queue), name="model", daemon=True).start()
        try:
            while not (stop and stop.is_set()):
                try:
                    item = queue.get(timeout=POLL)
                except Empty:
                    continue
                if item is StopIteration:
                    return
                if isinstance(item, Exception):
                    raise item
                yield item
            raise Interrupted
        except BaseException:
            self._hang_up()
            raise

    def _pump(self, send: Callable[[Any], Iterable[Any]], queue: SimpleQueue[Any]) -> None:
        try:
            self._client = self._client or self._open_client(self._watch)
            for item in send(self._client):
                queue.put(item)
            queue.put(StopIteration)
        except Exception as error:  # The caller's thread raises it.
            queue.put(error)
            if self._client:
                self._client.close()

    def _watch(self, request: Any) -> None:
        """The HTTP client's request hook: its trace is the only way to a socket before a reply."""
        request.extensions["trace"] = self._trace

    def _trace(self, step: str, info: dict[str, Any]) -> None:
        if step.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")
            if self.dead:
                self._hang_up()

    def _hang_up(self) -> None:
        self.dead = True
        if self._socket:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # Beneath any TLS.
