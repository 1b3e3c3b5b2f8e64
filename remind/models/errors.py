"""Convert a server's error to a `ModelError` whose one-line message says what to do."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from remind.config.keys import find_key
from remind.core.text import one_line
from remind.models import ContextOverflow, ModelError, StaleThinking, TransientError
from remind.models.endpoint import Endpoint

CONTEXT_OVERFLOW = re.compile(
    r"(prompt|input) is too long|context[ _](length|size|window|limit)|maximum (model|prompt) len",
    re.IGNORECASE,
)
STALE_THINKING = re.compile(
    r"bound to a different conversation|thinking`? block|thinking\.signature"
)
SPENDING_LIMIT = re.compile(
    r"spend(ing)? (cap|limit)|usage (cap|limit)|credit balance|insufficient_quota", re.IGNORECASE
)
# Gateways and local servers use these types whichever API they serve.
COMMON_ERROR_STATUSES = {
    "invalid_request_error": 400,
    "exceed_context_size_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


@dataclass
class ApiError(Exception):
    """An error as the server reported it. `kind` holds the type and code, which vary by server."""

    status: int
    message: str
    kind: str = ""
    retry_after: float | None = None

    @classmethod
    def parse(cls, status: int, body: Any, headers: Mapping[str, str]) -> Self:
        """Read an error body. An error inside a stream has status 200, so its type decides."""
        if isinstance(body, dict):
            body = body.get("error") or body
        fields = body if isinstance(body, dict) else {"message": body}
        message = str(fields.get("message") or fields.get("detail") or "no reason given")
        if message.lstrip().startswith("<"):
            message = re.sub(r"<[^<>]*>", " ", message[:2000])
        if status == 200:
            status = COMMON_ERROR_STATUSES.get(str(fields.get("type")), 500)
        kind = f"{fields.get('type')} {fields.get('code')}"
        return cls(status, one_line(message, 1000), kind, retry_after(headers))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that the server asks the client to wait, if it says."""
    from email.utils import mktime_tz, parsedate_tz  # Slow to load, and needed only on an error.

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    date = parsedate_tz(headers.get("retry-after", ""))
    return max(mktime_tz(date) - time.time(), 0) if date else None


def classify_error(error: ApiError, endpoint: Endpoint, model: str) -> ModelError:
    """Return the exception for `error`. Its message never contains the API key."""
    status, host = error.status, endpoint.host
    key, key_source = find_key(endpoint.provider)
    message = error.message.replace(key, "…") if len(key) > 8 else error.message
    reason = f"({one_line(message, 300).rstrip('.')})"
    details = f"{message} {error.kind}"
    if status == 401:
        return _authentication_error(endpoint, key_source, reason)
    if status == 402 or (error.retry_after is None and SPENDING_LIMIT.search(details)):
        return ModelError(
            f"The account at {host} has reached its spending limit {reason}. Check its billing."
        )
    if status == 403:
        return ModelError(f"{host} denied access to {model} {reason}. Check the key's permissions.")
    if status == 404:
        return ModelError(
            f"{host} has no model {model!r} {reason}. Check --model, --provider and --base-url."
        )
    if status == 429:
        return TransientError(f"Rate limited by {host} {reason}.", error.retry_after)
    if status == 413 or CONTEXT_OVERFLOW.search(details):
        return ContextOverflow(f"The conversation is too long for {model} {reason}.")
    if status in (408, 409) or status >= 500:
        problem = "is overloaded" if status in (503, 529) else f"failed with {status}"
        return TransientError(f"{host} {problem} {reason}.", error.retry_after)
    if STALE_THINKING.search(message):
        return StaleThinking(f"{host} rejected the earlier thinking blocks {reason}.")
    return ModelError(f"{host} rejected the request to {model} with {status} {reason}.")


def _authentication_error(endpoint: Endpoint, key_source: str, reason: str) -> ModelError:
    host = endpoint.host
    if key_source:
        return ModelError(f"{host} rejected the API key in {key_source} {reason}. Set a valid key.")
    if endpoint.key_variable:
        return ModelError(f"{host} requires an API key. Set {endpoint.key_variable}.")
    return ModelError(f"{host} rejected the credentials {reason}.")


def connection_error(
    error: BaseException, endpoint: Endpoint, has_responded: bool
) -> TransientError:
    """Describe a network error.

    A server that has never responded is probably misconfigured, so it gets fewer attempts.
    """
    while error.__cause__:
        error = error.__cause__
    cause = re.sub(r"^\[Errno -?\d+\] ", "", str(error)) or type(error).__name__
    reason = one_line(cause, 120).rstrip(".")
    if has_responded:
        return TransientError(f"Lost the connection to {endpoint.host} ({reason}).")
    fix = "Check the network" if endpoint.official else "Start the server, or check --base-url"
    return TransientError(f"Cannot reach {endpoint.host} ({reason}). {fix}.", attempts=3)
