"""Convert a server's error to a `ModelError` whose one-line message says what to do."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from remind.core.text import one_line
from remind.models import (
    ContextOverflow,
    ModelError,
    RequestRejected,
    StaleThinking,
    TransientError,
)
from remind.models.endpoint import Endpoint, host_of
from remind.models.providers import providers

CONTEXT_OVERFLOW = re.compile(
    r"(prompt|input) (is )?too long|context[ _](length|size|window|limit)"
    r"|maximum (model|prompt|allowed input) len|(input|prompt) token count.* exceeds"
    r"|model token limit|prompt exceeds max|range of input length|reduce the length of the mess",
    re.IGNORECASE,
)
STALE_THINKING = re.compile(
    r"bound to a different conversation|thinking`? block|thinking\.signature"
    r"|encrypted content.* could not be|required (following|'reasoning') item|are not persisted"
    r"|(corrupted|invalid) thought.signature|thought.signature is not valid",
    re.IGNORECASE,
)
# Servers report this with any status: llama.cpp with 500, and OpenRouter with 404.
NO_IMAGE_SUPPORT = re.compile(
    r"support (image|vision)|image\w* (input )?(is|are) (not|only) supported|not a multimodal"
    r"|unknown variant .image_url|missing data required for image",
    re.IGNORECASE,
)
# OpenRouter reports this with 403, which otherwise concerns the key.
FLAGGED_INPUT = re.compile(r"input was flagged", re.IGNORECASE)
# Google, xAI and several gateways report these with 400, which otherwise concerns the history.
INVALID_KEY = re.compile(r"API key (not valid|expired)|(valid|incorrect) API key", re.IGNORECASE)
NO_SUCH_MODEL = re.compile(
    r"not a valid model|invalid model( name|:)|model identifier is invalid|model not exist",
    re.IGNORECASE,
)
NO_TOOL_SUPPORT = re.compile(r"not support tools|that support tool use|--enable-auto-tool-choice")
NEEDS_RESPONSES_API = re.compile(r"(use|only supported in) /?v1/responses")
SPENDING_LIMIT = re.compile(
    r"spend(ing)? (cap|limit)|usage (cap|limit)|credit balance|insufficient_quota", re.IGNORECASE
)
# Gateways and local servers use these types and codes whichever API they serve.
COMMON_ERROR_STATUSES = {
    "invalid_request_error": 400,
    "exceed_context_size_error": 400,
    "invalid_prompt": 400,
    "invalid_image": 400,
    "image_parse_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "misalignment_policy_violation": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
}


class AuthenticationError(ModelError):
    """The server rejected the credentials, or requires some."""


class WorkspaceRequired(ModelError):
    """The API key can act in several workspaces, and none was chosen."""


class ResponsesRequired(ModelError):
    """The model accepts tools only through OpenAI's Responses API."""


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
        if isinstance(body, list) and body:  # Google's APIs wrap the error in a list.
            body = body[0]
        if isinstance(body, dict):
            body = body.get("error") or body
        fields = body if isinstance(body, dict) else {"message": body}
        message = str(fields.get("message") or fields.get("detail") or "no reason given")
        match fields:
            case {"metadata": {"raw": upstream_error}}:  # OpenRouter's own message is generic.
                message += f": {upstream_error}"
            case {"param": str(parameter)} if parameter not in message:
                message = f"{parameter}: {message}"
        if message.lstrip().startswith("<"):
            message = re.sub(r"<[^<>]*>", " ", message[:2000])
        if status == 200:
            status = _status_in_stream(str(fields.get("type")), str(fields.get("code")))
        kind = f"{fields.get('type')} {fields.get('code')}"
        return cls(status, one_line(message, 1000), kind, retry_after(headers))


def _status_in_stream(error_type: str, code: str) -> int:
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    return COMMON_ERROR_STATUSES.get(code) or COMMON_ERROR_STATUSES.get(error_type, 500)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that the server asks the client to wait, if it gives a plausible time."""
    from email.utils import mktime_tz, parsedate_tz  # Slow to load, and needed only on an error.

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        date = parsedate_tz(headers.get("retry-after", ""))
        return max(mktime_tz(date) - time.time(), 0) if date else None
    except (ValueError, OverflowError):
        return None


def classify_error(error: ApiError, endpoint: Endpoint, model: str) -> ModelError:
    """Return the exception for `error`. Its message never contains the API key."""
    key, key_source = endpoint.find_key()
    message = error.message
    for secret in (key, *endpoint.headers.values()):
        message = message.replace(secret, "…") if len(secret) > 8 else message
    error = replace(error, message=message, status=_usual_status(error))
    reason = f"({one_line(message, 300).rstrip('.')})"
    if error.status == 401:
        return _authentication_error(endpoint, key_source, reason)
    return _error_by_message(error, endpoint.host, model, reason) or _error_by_status(
        error, endpoint.host, model, reason
    )


def _usual_status(error: ApiError) -> int:
    """Return the status with which most servers report this error."""
    if error.status == 403 and FLAGGED_INPUT.search(error.message):
        return 400
    if error.status == 400 and INVALID_KEY.search(error.message):
        return 401
    if error.status == 400 and NO_SUCH_MODEL.search(error.message):
        return 404
    return error.status


def _error_by_message(error: ApiError, host: str, model: str, reason: str) -> ModelError | None:
    """Recognise the errors whose status does not identify them."""
    details = f"{error.message} {error.kind}"
    if error.status == 402 or (error.retry_after is None and SPENDING_LIMIT.search(details)):
        return ModelError(
            f"The account at {host} has reached its spending limit {reason}. Check its billing."
        )
    if error.status in (403, 429):
        return None
    if "anthropic-workspace-id" in details:
        return WorkspaceRequired(
            f"{host} needs a workspace for this key {reason}. Set anthropic.workspace_id."
        )
    if NEEDS_RESPONSES_API.search(details):
        return ResponsesRequired(f"{model} needs the Responses API {reason}.")
    if error.status == 413 or CONTEXT_OVERFLOW.search(details):
        return ContextOverflow(f"The conversation is too long for {model} {reason}.")
    if STALE_THINKING.search(details):
        return StaleThinking(f"{host} rejected the earlier thinking blocks {reason}.")
    if NO_TOOL_SUPPORT.search(details):
        return ModelError(
            f"{model} cannot call tools {reason}. Choose a model that can, or turn on the "
            "server's support for tool calls."
        )
    if NO_IMAGE_SUPPORT.search(details):
        return RequestRejected(f"{model} cannot read images {reason}.", error.message)
    return None


def _error_by_status(error: ApiError, host: str, model: str, reason: str) -> ModelError:
    status = error.status
    if status == 403:
        return ModelError(f"{host} denied access to {model} {reason}. Check the key's permissions.")
    if status == 404:
        return ModelError(
            f"{host} has no model {model!r} {reason}. Check --model, --provider and --base-url."
        )
    if status == 429:
        return TransientError(f"Rate limited by {host} {reason}.", error.retry_after)
    if status in (408, 409) or status >= 500:
        problem = "is overloaded" if status in (503, 529) else f"failed with {status}"
        return TransientError(f"{host} {problem} {reason}.", error.retry_after)
    message = f"{host} rejected the request to {model} with {status} {reason}."
    return RequestRejected(message, error.message) if status in (400, 422) else ModelError(message)


def _authentication_error(endpoint: Endpoint, key_source: str, reason: str) -> ModelError:
    host = endpoint.host
    if key_source:
        message = f"{host} rejected the API key in {key_source} {reason}. Set a valid key."
    elif providers()[endpoint.provider].requires_key:
        message = f"{host} requires an API key. Set {endpoint.key_variable}."
    else:
        message = f"{host} rejected the credentials {reason}."
    return AuthenticationError(message)


def connection_error(error: BaseException, endpoint: Endpoint, has_responded: bool) -> ModelError:
    """Describe a network error.

    A server that has never responded is probably misconfigured, so it gets fewer attempts.
    """
    while error.__cause__:
        error = error.__cause__
    host, reason = endpoint.host, describe_cause(error)
    if "CERTIFICATE_VERIFY_FAILED" in reason or type(error).__name__ == "SSLCertVerificationError":
        return ModelError(
            f"The certificate of {host} is not trusted ({reason}). If your network inspects TLS, "
            "set SSL_CERT_FILE to a file that holds its certificate authority."
        )
    if has_responded:
        return TransientError(f"Lost the connection to {host} ({reason}).")
    if endpoint.proxy:
        fix = f"Check the proxy at {host_of(endpoint.proxy)}"
    else:
        fix = "Check the network" if endpoint.official else "Start the server, or check --base-url"
    return TransientError(f"Cannot reach {host} ({reason}). {fix}.", attempts=3)


def describe_cause(error: BaseException) -> str:
    """Return a library's error as part of a sentence, without the password of any URL in it."""
    text = re.sub(r"^\[Errno -?\d+\] |(?<=://)\S*@", "", str(error))
    return one_line(text or type(error).__name__, 250).rstrip(".")
