"""The loopback server: it checks each request, and answers with the script's next entry."""

import json
import re
import socket
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlsplit

from remind.models import Block
from remind.testing import wire
from remind.testing.dialects import Dialect
from remind.testing.rules import check_chat, check_messages, check_responses
from remind.testing.script import Body, Entry, ErrorReply, Turn, resolve

# By the end of the path. Vertex AI and Bedrock serve the Messages API under their own paths.
RESPONSE_TYPES: dict[str, type[wire.Response]] = {
    "/v1/messages": wire.MessagesResponse,
    ":streamRawPredict": wire.MessagesResponse,
    "/v1/chat/completions": wire.ChatResponse,
    "/v1/responses": wire.ResponsesResponse,
}


class ScriptedServer(ThreadingHTTPServer):
    """Serves while in a `with` block. A request that offers `update_notes` is a review.

    Each agent has a queue of entries; once it is empty, `respond` or `respond_review` answers.
    `respond_suggestions` answers every request that offers `suggest_rules`.
    """

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.dialect = Dialect()  # The further rules of one service, from `DIALECTS`.
        self.models: list[str] | None = None  # What it lists. None: it has no list.
        self.respond: Entry = "Done."
        self.respond_review: Entry = Turn()
        self.respond_suggestions: Entry = Turn()
        self.requests: list[Body] = []
        self.review_requests: list[Body] = []
        self.suggestion_requests: list[Body] = []
        self.rejections: list[str] = []
        self.keys: set[str] = set()  # Every API key that was received.
        self.last_headers: dict[str, str] = {}
        self.paused: list[Block] | None = None
        self.closing = threading.Event()
        self._turns: deque[Entry] = deque()
        self._reviews: deque[Entry] = deque()
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._serve, name="scripted-server", daemon=True)

    def script(self, *turns: Entry) -> None:
        self._turns.extend(turns)

    def script_reviews(self, *turns: Entry) -> None:
        self._reviews.extend(turns)

    def next_entry(self, body: Body, rejection: str | None) -> Entry:
        """Record a request and return the entry that answers it. A rejection consumes none."""
        offered = [tool.get("function", tool).get("name") for tool in body.get("tools", [])]
        log, queue, fallback = (
            (self.review_requests, self._reviews, self.respond_review)
            if "update_notes" in offered
            else (self.requests, self._turns, self.respond)
        )
        if "suggest_rules" in offered:
            log, queue, fallback = self.suggestion_requests, deque(), self.respond_suggestions
        with self._lock:
            if log:
                share_history(log[-1], body)
            log.append(body)
            if rejection:
                self.rejections.append(rejection)
                return ErrorReply(400, rejection)
            return queue.popleft() if queue else fallback

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        socket.create_connection(self.socket.getsockname()).close()  # Wakes the thread.
        self._thread.join()
        self.server_close()

    def _serve(self) -> None:
        while not self.closing.is_set():
            self.handle_request()

    def server_bind(self) -> None:
        """Skip the base class's lookup of a host name, which can take seconds."""
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A client may disconnect at any time.
            super().handle_error(request, client_address)


def share_history(earlier: Body, later: Body) -> None:
    """Keep one copy of the messages that two requests share, or the log grows quadratically."""
    pairs = zip(earlier.get("messages", ()), later.get("messages", ()), strict=False)
    for index, (old, new) in enumerate(pairs):
        if old == new:
            later["messages"][index] = old


class Handler(BaseHTTPRequestHandler):
    server: ScriptedServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_GET(self) -> None:
        if self.server.models is None or urlsplit(self.path).path != "/v1/models":
            return self.send_api_error(ErrorReply(404, "Not found"))
        if error := self.check_credentials():
            return self.send_api_error(error)
        return self.send_json(200, {"data": [{"id": name} for name in self.server.models]})

    def check_credentials(self) -> ErrorReply | None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.last_headers = headers
        bearer = headers.get("authorization", "").removeprefix("Bearer").strip()
        if not (key := headers.get("x-api-key") or bearer):
            return ErrorReply(401, "An API key is required.")
        self.server.keys.add(key)
        return self.server.dialect.check_headers(headers)

    def do_POST(self) -> None:
        size = int(self.headers.get("content-length", 0))
        raw = self.rfile.read(size)
        if len(raw) < size or self.server.closing.is_set():
            raise ConnectionAbortedError
        path = urlsplit(self.path).path
        if denial := self.check_credentials():
            return self.send_api_error(denial)
        if path == "/v1/messages/count_tokens":
            return self.send_json(200, {"input_tokens": size // 4})
        kind = next((kind for end, kind in RESPONSE_TYPES.items() if path.endswith(end)), None)
        if kind is None:
            return self.send_api_error(ErrorReply(404, "Not found"))
        body, entry = self.validate_request(kind, raw)
        turn = resolve(entry, body)
        error = turn if isinstance(turn, ErrorReply) else None
        if error and error.cut is not None:
            turn = resolve(error.turn, body)
        if isinstance(turn, ErrorReply):
            return self.send_api_error(turn)
        self.pause(turn.delay)
        response = kind(turn, body, size, self.server.dialect)
        if turn.stop_reason == "pause_turn":
            self.server.paused = response.blocks
        if body.get("stream"):
            return self.send_stream(list(response.events()), turn.pace, error)
        return self.send_json(200, response.as_json())

    def validate_request(self, kind: type[wire.Response], raw: bytes) -> tuple[Body, Entry]:
        try:
            body = json.loads(raw)
            if in_path := re.search(r"/models/(.+):streamRawPredict", self.path):
                body["model"] = in_path[1]
            return body, self.server.next_entry(body, next(self.problems(kind, body), None))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return {}, self.server.next_entry({}, f"Malformed request: {error!r}")

    def problems(self, kind: type[wire.Response], body: Body) -> Iterator[str]:
        if kind is wire.MessagesResponse:
            version = self.headers.get("anthropic-version", "")
            yield from check_messages(body, version, self.server.paused)
        else:
            yield from check_chat(body) if kind is wire.ChatResponse else check_responses(body)
        yield from self.server.dialect.check(body)

    def pause(self, delay: float | threading.Event) -> None:
        closing = self.server.closing
        if isinstance(delay, threading.Event):
            while not delay.wait(0.05) and not closing.is_set():
                pass
        elif delay:
            closing.wait(delay)
        if closing.is_set():
            raise ConnectionAbortedError

    def send_stream(self, events: list[str], pace: float, error: ErrorReply | None) -> None:
        if error:
            events = events[: error.cut]
            if error.ending == "error":
                events.append(wire.event(**wire.error(error.status, error.message)))
        self.send_headers(
            200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"}
        )
        for event in events:
            self.wfile.write(f"{len(event):x}\r\n{event}\r\n".encode("ascii"))
            if pace:
                self.wfile.flush()
                self.pause(pace)
        if error and error.ending == "reset":
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def send_api_error(self, error: ErrorReply) -> None:
        wait = {} if error.retry_after is None else {"retry-after": f"{error.retry_after:g}"}
        body = wire.error(error.status, error.message)
        self.send_json(error.status, [body] if self.server.dialect.errors_in_list else body, wait)

    def send_json(self, status: int, body: object, headers: dict[str, str] | None = None) -> None:
        data = json.dumps(body).encode()
        content_headers = {"content-type": "application/json", "content-length": str(len(data))}
        self.send_headers(status, content_headers | (headers or {}))
        self.wfile.write(data)

    def send_headers(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def finish(self) -> None:
        with suppress(ConnectionError):
            super().finish()

    def log_message(self, format: str, *args: Any) -> None:
        pass
