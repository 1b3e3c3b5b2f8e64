"""A connection to a model server whose request can be aborted at any moment."""

import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from remind.models import Interrupted

POLL_SECONDS = 0.05  # How often to check `stop` while the server sends nothing.


class Connection:
    """Runs one request at a time, and reuses its SDK client and socket for the next.

    The request runs on its own thread, because a DNS lookup, a connect and an SDK import cannot be
    interrupted. Aborting shuts down the socket, so that the server stops generating.
    """

    def __init__(self, open_client: Callable[[Callable[[Any], None]], Any]) -> None:
        self._open_client = open_client
        self._client: Any = None
        self._socket: socket.socket | None = None
        self.aborted = False

    def stream(
        self, send: Callable[[Any], Iterable[Any]], stop: threading.Event | None
    ) -> Iterator[Any]:
        """Yield what `send(client)` yields. Stopping early or an error aborts the connection."""
        queue: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(
            target=self._read_into_queue, args=(send, queue), name="model", daemon=True
        ).start()
        try:
            while not (stop and stop.is_set()):
                try:
                    item = queue.get(timeout=POLL_SECONDS)
                except Empty:
                    continue
                if item is StopIteration:
                    return
                if isinstance(item, Exception):
                    raise item
                yield item
            raise Interrupted
        except BaseException:
            self._abort()
            raise

    def _read_into_queue(
        self, send: Callable[[Any], Iterable[Any]], queue: SimpleQueue[Any]
    ) -> None:
        try:
            self._client = self._client or self._open_client(self._trace_request)
            for item in send(self._client):
                queue.put(item)
            queue.put(StopIteration)
        except Exception as error:  # The caller's thread raises it.
            queue.put(error)
            if self._client:
                self._client.close()

    def _trace_request(self, request: Any) -> None:
        """Attach a trace callback, which is the only way to get the socket before a response."""
        request.extensions["trace"] = self._record_socket

    def _record_socket(self, step: str, info: dict[str, Any]) -> None:
        if step.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")
            if self.aborted:
                self._abort()

    def _abort(self) -> None:
        self.aborted = True
        if self._socket:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # Bypasses the TLS layer.
