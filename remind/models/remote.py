"""One attempt at a reply from a server: everything that the providers have in common."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from threading import Event
from typing import Any, ClassVar

from remind.core.errors import MissingExtra
from remind.models import Block, ModelError, OnDelta, Reply, Request, TransientError
from remind.models.catalog import look_up, priced
from remind.models.connection import Line
from remind.models.endpoint import Endpoint
from remind.models.errors import OVERFLOW, STALE, Complaint, explain, lost

Body = dict[str, Any]

CUT_SHORT = ("max_tokens", "model_context_window_exceeded")
OUTPUT_LIMIT = re.compile(r"max_(completion_|output_|new_)?tokens")
CONTEXT_SIZE = re.compile(r"(?:context length (?:is|of)|max_model_len=|\d >) ?(\d+)")


class RemoteModel(ABC):
    """A `Model` behind a provider's SDK.

    Requests go through the SDK's `post`, as bytes, and events come back as plain dicts. Its typed
    methods would walk the whole history before each request and build an object for each event.
    """

    path: ClassVar[str]
    optional: ClassVar[dict[str, str]]  # Fields that can be left out, by a word that names each.

    def __init__(self, name: str, endpoint: Endpoint, context_tokens: int = 0) -> None:
        self.name = name
        self.endpoint = endpoint
        self.spec = look_up(name)
        self.context_tokens = context_tokens or self.spec.context
        self._output_limit = self.spec.output
        self._refused: set[str] = set()
        self._idle: list[Line] = []
        self._ever_answered = False

    @abstractmethod
    def client(self, sdk: Any, **options: Any) -> Any: ...

    @abstractmethod
    def body(self, request: Request) -> Body: ...

    @abstractmethod
    def gather(self, events: Iterator[Body], request: Request, on_delta: OnDelta) -> Reply:
        """The reply as far as it came. A call's input may still be JSON text."""

    def reply(
        self, request: Request, on_delta: OnDelta | None = None, stop: Event | None = None
    ) -> Reply:
        while True:
            limit = min(request.max_tokens, self._output_limit, self.context_tokens // 4 + 1)
            body = self.body(replace(request, max_tokens=limit))
            body = {field: value for field, value in body.items() if field not in self._refused}
            try:
                with closing(self._events(body, stop)) as events:
                    reply = self.gather(events, request, on_delta or (lambda kind, text: None))
                return finished(replace(reply, usage=priced(reply.usage, self.spec.price)))
            except Refused as refused:
                if not self._concede(refused.complaint, body, limit):
                    raise explain(refused.complaint, self.endpoint, self.name) from refused

    def sdk(self) -> Any:
        try:
            return import_module(self.endpoint.provider)
        except ModuleNotFoundError:
            raise MissingExtra(self.endpoint.provider) from None

    def _events(self, body: Body, stop: Event | None) -> Generator[Body, None, None]:
        text = json.dumps(body, ensure_ascii=False, separators=(",", ":"), check_circular=False)
        data = text.encode("utf-8", "replace")
        try:
            line = self._idle.pop()
        except IndexError:
            line = Line(self._open)
        yield from line.stream(lambda client: self._send(client, data), stop)
        self._idle.append(line)

    def _open(self, on_request: Callable[[Any], None]) -> Any:
        import ssl

        endpoint = self.endpoint
        key, sdk, local = endpoint.key(), self.sdk(), endpoint.local
        plain = local and endpoint.url.startswith("http:")
        try:
            return self.client(
                sdk,
                api_key=key,
                base_url=endpoint.url,
                max_retries=0,  # The SDK would wait in silence.
                timeout=sdk.Timeout(3600 if local else 600, connect=10),
                http_client=sdk.DefaultHttpxClient(
                    event_hooks={"request": [on_request]},
                    trust_env=not local,  # A proxy cannot reach this machine's loopback.
                    # Loading certificates takes 40 ms, so trust none where none is needed.
                    verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain else True,
                ),
            )
        except (ImportError, OSError, ValueError, import_module("httpx2").InvalidURL) as error:
            raise ModelError(
                f"Cannot prepare a connection to {endpoint.host} ({type(error).__name__}). "
                "Check --base-url, and the proxy and certificate variables."
            ) from error

    def _send(self, client: Any, data: bytes) -> Iterator[Body]:
        sdk = self.sdk()
        try:
            stream = client.post(
                self.path, content=data, cast_to=object, stream=True, stream_cls=sdk.Stream[object]
            )
            self._ever_answered = True
            if "html" in stream.response.headers.get("content-type", ""):
                raise ModelError(f"{self.endpoint.host} sent a web page. Check --base-url.")
            yield from (event for event in stream if isinstance(event, dict))
        except (sdk.APIConnectionError, import_module("httpx2").RequestError) as error:
            raise lost(error, self.endpoint, ever_answered=self._ever_answered) from error
        except sdk.APIError as error:
            response = getattr(error, "response", None)
            status, headers = (response.status_code, response.headers) if response else (200, {})
            raise Refused(Complaint.read(status, error.body, headers)) from error
        except ValueError as error:
            raise TransientError(f"{self.endpoint.host} sent a garbled stream.") from error

    def _concede(self, complaint: Complaint, body: Body, limit: int) -> bool:
        """Give up, for good, what the server objects to, if a request can do without it."""
        message = complaint.message
        if complaint.status not in (400, 422) or STALE.search(message):
            return False
        if OVERFLOW.search(message):  # Some servers count the room asked for the reply.
            size = CONTEXT_SIZE.search(message)
            if size and re.search(rf"\b{limit}\b", message) and int(size[1]) // 4 + 1 < limit:
                self.context_tokens = int(size[1])
                return True
            return False
        if OUTPUT_LIMIT.search(message):
            lower = [n for n in map(int, re.findall(r"\b\d{3,7}\b", message)) if 512 <= n < limit]
            if lower:
                self._output_limit = max(lower)
                return True
        named = {field for word, field in self.optional.items() if word in message} & body.keys()
        self._refused |= named
        return bool(named)


class Refused(Exception):
    def __init__(self, complaint: Complaint) -> None:
        self.complaint = complaint


def finished(reply: Reply) -> Reply:
    """The reply with its calls parsed, less what cannot be sent back. A cut call has no input."""
    if not reply.stop_reason:
        raise TransientError("The reply was cut off.")
    blocks = list(reply.content)
    if reply.stop_reason in CUT_SHORT and blocks and blocks[-1]["type"] != "text":
        cut = blocks.pop()
        blocks += [cut | {"input": {}}] if cut["type"] == "tool_use" else []
    if reply.stop_reason in ("refusal", "schema_enforcement_failed"):
        blocks = [block for block in blocks if block["type"] != "tool_use"]
    content = [parsed(b) for b in blocks if b["type"] != "text" or b["text"].strip()]
    reply = replace(reply, content=tuple(content))
    if reply.calls and reply.stop_reason == "end_turn":  # As some local servers report it.
        return replace(reply, stop_reason="tool_use")
    return reply


def parsed(block: Block) -> Block:
    if not isinstance(text := block.get("input"), str):
        return block
    try:
        value = json.loads(text.strip() or "{}", strict=False)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise TransientError("The model wrote a malformed tool call.", retry_after=0, attempts=3)
    return block | {"input": value}
