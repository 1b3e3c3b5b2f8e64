"""The base class of every wire format: send one request through an SDK and read its stream."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from threading import Event
from typing import Any, ClassVar

from remind.core.errors import MissingExtra
from remind.models import Block, ModelError, OnDelta, Reply, Request, TransientError
from remind.models.catalog import with_cost
from remind.models.connection import Connection
from remind.models.endpoint import Endpoint
from remind.models.errors import (
    CONTEXT_OVERFLOW,
    STALE_THINKING,
    ApiError,
    classify_error,
    connection_error,
)
from remind.models.providers import model_spec, providers

Body = dict[str, Any]

TRUNCATED_STOP_REASONS = ("max_tokens", "model_context_window_exceeded")
OUTPUT_LIMIT = re.compile(r"max_(completion_|output_|new_)?tokens")
CONTEXT_SIZE = re.compile(r"(?:context length (?:is|of)|max_model_len=|\d >) ?(\d+)")


class RemoteModel(ABC):
    """A `Model` that is reached through an SDK with the interface of Anthropic's and OpenAI's.

    A wire format implements the four abstract methods, and may override `read_error`.
    """

    droppable_fields_by_error_word: ClassVar[Mapping[str, str]] = {}
    """Maps a word in a server's error message to the request field to omit from then on."""

    def __init__(self, name: str, endpoint: Endpoint, context_tokens: int = 0) -> None:
        self.name = name
        self.endpoint = endpoint
        self.spec = model_spec(name)
        self.context_tokens = context_tokens or self.spec.context_tokens
        self._output_limit = self.spec.output_tokens
        self._rejected_fields: set[str] = set()
        self._idle_connections: list[Connection] = []
        self._has_responded = False

    @abstractmethod
    def create_client(self, sdk: Any, **options: Any) -> Any:
        """Return the SDK's client. `options` holds the key, URL, timeouts and HTTP client."""

    @abstractmethod
    def build_body(self, request: Request) -> Body:
        """Return the JSON body of a streaming request."""

    @abstractmethod
    def send(self, client: Any, body: Body) -> Any:
        """Return the result of calling one of the client's `with_streaming_response` methods.

        Pass the history as `extra_body`: an SDK walks every typed argument on each request, which
        is slow for a long conversation.
        """

    @abstractmethod
    def read_stream(self, events: Iterator[Body], request: Request, on_delta: OnDelta) -> Reply:
        """Assemble as much of the reply as arrived. A tool call's input may still be JSON text."""

    def read_error(self, error: ApiError) -> ModelError:
        """Return the exception to raise for an error that the server reported."""
        return classify_error(error, self.endpoint, self.name)

    def reply(
        self, request: Request, on_delta: OnDelta | None = None, stop: Event | None = None
    ) -> Reply:
        """Make one attempt, adjusting the request if the server rejects a limit or an option."""
        while True:
            limit = min(request.max_tokens, self._output_limit, self.context_tokens // 4 + 1)
            body = self.build_body(replace(request, max_tokens=limit))
            body = {key: value for key, value in body.items() if key not in self._rejected_fields}
            try:
                with closing(self._stream(body, stop)) as events:
                    reply = self.read_stream(events, request, on_delta or (lambda kind, text: None))
                return finalize(replace(reply, usage=with_cost(reply.usage, self.spec.price)))
            except ApiError as error:
                if not self._adapt_to_rejection(error, body, limit):
                    raise self.read_error(error) from error

    def sdk(self) -> Any:
        """Import the provider's SDK. Raises MissingExtra if it is not installed."""
        module = providers()[self.endpoint.provider].sdk_module
        try:
            return import_module(module)
        except ModuleNotFoundError:
            raise MissingExtra(module) from None

    def _stream(self, body: Body, stop: Event | None) -> Generator[Body, None, None]:
        try:
            connection = self._idle_connections.pop()
        except IndexError:
            connection = Connection(self._open_client)
        try:
            yield from connection.stream(lambda client: self._request_events(client, body), stop)
        except UnicodeEncodeError:
            # Lone surrogates are rare, and searching every request for them would be slow.
            encodable = json.dumps(body, ensure_ascii=False).encode(errors="replace")
            if (cleaned := json.loads(encodable)) == body:
                raise ModelError("The request contains text that cannot be sent.") from None
            yield from self._stream(cleaned, stop)
        else:
            self._idle_connections.append(connection)

    def _open_client(self, on_request: Callable[[Any], None]) -> Any:
        import ssl

        import httpx2

        endpoint = self.endpoint
        key, sdk, local = endpoint.key(), self.sdk(), endpoint.local
        unencrypted = local and endpoint.url.startswith("http:")
        try:
            return self.create_client(
                sdk,
                api_key=key,
                base_url=endpoint.url,
                max_retries=0,  # The SDK's own retries would be invisible to the user.
                timeout=sdk.Timeout(3600 if local else 600, connect=10),
                http_client=sdk.DefaultHttpxClient(
                    event_hooks={"request": [on_request]},
                    trust_env=not local,  # A proxy cannot reach this machine's loopback.
                    # Loading certificates takes 40 ms, so plain HTTP gets an empty trust store.
                    verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if unencrypted else True,
                ),
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            raise ModelError(
                f"Cannot prepare a connection to {endpoint.host} ({type(error).__name__}). "
                "Check --base-url, and the proxy and certificate variables."
            ) from error

    def _request_events(self, client: Any, body: Body) -> Iterator[Body]:
        """Yield events as dicts, since local servers omit fields that the SDKs' types require."""
        import httpx2

        sdk = self.sdk()
        try:
            with self.send(client, body) as response:
                self._has_responded = True
                if "html" in response.headers.get("content-type", ""):
                    raise ModelError(f"{self.endpoint.host} sent a web page. Check --base-url.")
                events = response.parse(to=sdk.Stream[object])
                yield from (event for event in events if isinstance(event, dict))
        except (sdk.APIConnectionError, httpx2.RequestError) as error:
            raise connection_error(error, self.endpoint, self._has_responded) from error
        except sdk.APIError as error:
            failed = getattr(error, "response", None)
            status, headers = (failed.status_code, failed.headers) if failed else (200, {})
            raise ApiError.parse(status, error.body, headers) from error
        except UnicodeEncodeError:
            raise  # This is about the request, not the stream; `_stream` handles it.
        except ValueError as error:
            raise TransientError(
                f"{self.endpoint.host} sent a malformed stream. "
                "If this repeats, check --provider and --base-url."
            ) from error

    def _adapt_to_rejection(self, error: ApiError, body: Body, limit: int) -> bool:
        """Change this and later requests to avoid `error`. Return whether that was possible."""
        message = error.message
        if error.status not in (400, 422) or STALE_THINKING.search(message):
            return False
        if CONTEXT_OVERFLOW.search(message):
            return self._lower_context_size(message, limit)
        return self._lower_output_limit(message, limit) or self._drop_rejected_fields(message, body)

    def _lower_context_size(self, message: str, limit: int) -> bool:
        """Handle a server that counts the requested output against a smaller context."""
        size = CONTEXT_SIZE.search(message)
        if size and re.search(rf"\b{limit}\b", message) and int(size[1]) // 4 + 1 < limit:
            self.context_tokens = int(size[1])
            return True
        return False

    def _lower_output_limit(self, message: str, limit: int) -> bool:
        numbers = map(int, re.findall(r"\b\d{3,7}\b", message))
        lower_limits = [number for number in numbers if 512 <= number < limit]
        if lower_limits and OUTPUT_LIMIT.search(message):
            self._output_limit = max(lower_limits)
            return True
        return False

    def _drop_rejected_fields(self, message: str, body: Body) -> bool:
        mentioned = {
            field for word, field in self.droppable_fields_by_error_word.items() if word in message
        }
        rejected = mentioned & body.keys()
        self._rejected_fields |= rejected
        return bool(rejected)


def finalize(reply: Reply) -> Reply:
    """Parse the reply's tool calls, and drop the blocks that the API would not accept back.

    A call that the output limit truncated gets an empty input.
    """
    if not reply.stop_reason:
        raise TransientError("The reply was cut off.")
    blocks = list(reply.content)
    if reply.stop_reason in TRUNCATED_STOP_REASONS and blocks and blocks[-1]["type"] != "text":
        truncated = blocks.pop()
        if truncated["type"] == "tool_use":
            blocks.append(truncated | {"input": {}})
    if reply.stop_reason in ("refusal", "schema_enforcement_failed"):
        blocks = [block for block in blocks if block["type"] != "tool_use"]
    blocks = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
    reply = replace(reply, content=tuple(map(parse_tool_input, blocks)))
    if reply.calls and reply.stop_reason == "end_turn":  # Some local servers report it this way.
        return replace(reply, stop_reason="tool_use")
    return reply


def parse_tool_input(block: Block) -> Block:
    """Return `block` with its input parsed, if the input is still JSON text."""
    if not isinstance(text := block.get("input"), str):
        return block
    try:
        value = json.loads(text.strip() or "{}", strict=False)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise TransientError("The model wrote a malformed tool call.", retry_after=0, attempts=3)
    return block | {"input": value}
