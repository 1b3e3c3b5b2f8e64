"""The base class of every wire format: send one request through an SDK and read its stream."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from threading import Event
from typing import Any, ClassVar

from remind.core.errors import MissingExtra, RemindError
from remind.models import ModelError, OnDelta, Reply, Request, TransientError
from remind.models.catalog import ModelSpec, with_cost
from remind.models.connection import Connection
from remind.models.endpoint import Endpoint
from remind.models.errors import (
    CONTEXT_OVERFLOW,
    NEEDS_RESPONSES_API,
    STALE_THINKING,
    ApiError,
    classify_error,
    connection_error,
    describe_cause,
)
from remind.models.finalize import finalize
from remind.models.providers import providers
from remind.models.workarounds import Workaround

Body = dict[str, Any]

OUTPUT_LIMIT = re.compile(r"max_(completion_|output_|new_)?tokens")
CONTEXT_SIZE = re.compile(r"(?:context length (?:is only|is|of)|max_model_len=|\d >) ?(\d+)")
# What reading JSON of the wrong shape raises.
SHAPE_ERRORS = (AttributeError, LookupError, TypeError, ValueError, RecursionError)
LIST_SECONDS = 10


class RemoteModel(ABC):
    """A `Model` that is reached through an SDK with the interface of Anthropic's and OpenAI's.

    A wire format implements the four abstract methods, and may override `as_events` and
    `read_error`.
    """

    workarounds: ClassVar[Sequence[Workaround]] = ()
    list_query: ClassVar[Body] = {}  # The query parameters of a request for the list of models.

    def __init__(self, name: str, endpoint: Endpoint, spec: ModelSpec) -> None:
        self.name = name
        self.endpoint = endpoint
        self.spec = spec
        self.context_tokens = spec.context_tokens
        self._output_limit = spec.output_tokens
        self._active_workarounds: set[Workaround] = set()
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

    def as_events(self, reply: Body) -> list[Body]:
        """Return the events of a stream that is equivalent to a reply in one JSON body."""
        return [reply]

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
            active = [each for each in self.workarounds if each in self._active_workarounds]
            for workaround in active:
                body = workaround.apply(body)
            try:
                with closing(self._stream(body, stop)) as events:
                    reply = self.read_stream(events, request, on_delta or (lambda kind, text: None))
                usage = with_cost(reply.usage, self.spec.price)
                return finalize(replace(reply, usage=usage), request)
            except ApiError as error:
                if not self._adapt_to_rejection(error, body, limit, active):
                    raise self.read_error(error) from error
            except SHAPE_ERRORS as error:
                raise TransientError(
                    f"{self.endpoint.host} sent a malformed reply ({describe_cause(error)}). "
                    "If this repeats, check --provider and --base-url.",
                    attempts=3,
                ) from error

    def list_models(self, stop: Event | None = None) -> list[str]:
        """Return the names of the models that the server offers. Raises a `ModelError`."""

        def fetch(client: Any) -> Iterator[Any]:
            with closing(client), self._translating_errors():
                response = client.models.with_raw_response.list(
                    extra_query=self.list_query, timeout=LIST_SECONDS
                )
                yield response.http_response.json()

        try:
            [listing] = Connection(self._open_client).stream(fetch, stop)
            return [model["id"] for model in listing["data"] if model["id"].isprintable()]
        except ApiError as error:
            if error.status == 404:
                raise ModelError(f"{self.endpoint.host} does not list its models.") from error
            raise self.read_error(error) from error
        except SHAPE_ERRORS as error:
            raise ModelError(f"{self.endpoint.host} sent a malformed list of models.") from error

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
        try:
            # Loading certificates takes 40 ms, so plain HTTP gets an empty trust store.
            unencrypted = local and endpoint.url.startswith("http:")
            tls = (
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                if unencrypted
                else httpx2.create_ssl_context()
            )
            return self.create_client(
                sdk,
                api_key=key,
                base_url=endpoint.url,
                default_headers=endpoint.headers,
                max_retries=0,  # The SDK's own retries would be invisible to the user.
                timeout=sdk.Timeout(3600 if local else 600, connect=10),
                http_client=sdk.DefaultHttpxClient(
                    event_hooks={"request": [on_request]},
                    trust_env=False,
                    proxy=endpoint.proxy,
                    verify=tls,
                ),
            )
        except RemindError:
            raise
        except Exception as error:  # A cloud's credential library raises its own types.
            raise ModelError(
                f"Cannot prepare a connection to {endpoint.host} ({describe_cause(error)}). "
                "Check --base-url, the credentials, and the proxy and certificate variables."
            ) from error

    def _request_events(self, client: Any, body: Body) -> Iterator[Body]:
        """Yield events as dicts, since local servers omit fields that the SDKs' types require."""
        with self._translating_errors(), self.send(client, body) as response:
            self._has_responded = True
            content_type = response.headers.get("content-type", "")
            if "html" in content_type:
                raise ModelError(f"{self.endpoint.host} sent a web page. Check --base-url.")
            whole = None
            if "json" in content_type:
                with suppress(ValueError):  # Some servers give a stream this content type.
                    whole = json.loads(response.read())
            if whole is None:
                events = response.parse(to=self.sdk().Stream[object])
                yield from (event for event in events if isinstance(event, dict))
            elif whole.get("error"):
                raise ApiError.parse(200, whole, response.headers)
            else:
                yield from self.as_events(whole)

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        """Convert the errors of the SDK and its libraries to `ApiError` or `ModelError`."""
        import httpx2

        sdk = self.sdk()
        try:
            yield
        except (sdk.APIConnectionError, httpx2.RequestError) as error:
            raise connection_error(error, self.endpoint, self._has_responded) from error
        except sdk.APIError as error:
            failed = getattr(error, "response", None)
            status, headers = (failed.status_code, failed.headers) if failed else (200, {})
            raise ApiError.parse(status, error.body, headers) from error
        except (RemindError, ApiError, *SHAPE_ERRORS):
            raise
        except Exception as error:  # A cloud's credential library raises its own types.
            cause = describe_cause(error)
            raise ModelError(f"Cannot send a request to {self.endpoint.host} ({cause}).") from error

    def _adapt_to_rejection(
        self, error: ApiError, body: Body, limit: int, applied: Sequence[Workaround]
    ) -> bool:
        """Change this and later requests to avoid `error`. Return whether that was possible."""
        message = error.message
        if error.status not in (400, 422):
            return False
        if STALE_THINKING.search(message) or NEEDS_RESPONSES_API.search(message):
            return False
        if CONTEXT_OVERFLOW.search(message):
            return self._lower_context_size(message, limit)
        if self._lower_output_limit(message, limit):
            return True
        for workaround in self.workarounds:
            if workaround not in applied and workaround.fixes(message, body):
                self._active_workarounds.add(workaround)
                return True
        return False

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
