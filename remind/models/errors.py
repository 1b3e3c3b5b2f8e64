"""From a server's complaint to one of our errors, in one line that says what to do."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from remind.config.keys import find_key
from remind.core.text import one_line
from remind.models import ContextOverflow, ModelError, StaleThinking, TransientError
from remind.models.endpoint import Endpoint

OVERFLOW = re.compile(
    r"(prompt|input) is too long|context[ _](length|size|window|limit)|maximum (model|prompt) len",
    re.IGNORECASE,
)
STALE = re.compile(r"bound to a different conversation|thinking`? block|thinking\.signature")
SPEND = re.compile(
    r"spend(ing)? (cap|limit)|usage (cap|limit)|credit balance|insufficient_quota", re.IGNORECASE
)
# An error inside a stream has no status of its own.
STATUS_OF_TYPE = {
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


@dataclass(frozen=True)
class Complaint:
    """What a server said. Servers agree on little, so `kind` is whatever it gave as a type."""

    status: int
    message: str
    kind: str = ""
    retry_after: float | None = None

    @classmethod
    def read(cls, status: int, body: Any, headers: Mapping[str, str]) -> "Complaint":
        if isinstance(body, dict):
            body = body.get("error") or body
        fields = body if isinstance(body, dict) else {"message": body}
        message = str(fields.get("message") or fields.get("detail") or "no reason given")
        if message.lstrip().startswith("<"):
            message = re.sub(r"<[^<>]*>", " ", message[:2000])
        if status == 200:
            status = STATUS_OF_TYPE.get(str(fields.get("type")), 500)
        kind = f"{fields.get('type')} {fields.get('code')}"
        return cls(status, one_line(message, 1000), kind, retry_after(headers))


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    date = parsedate_tz(headers.get("retry-after", ""))
    return max(mktime_tz(date) - time.time(), 0) if date else None


def explain(complaint: Complaint, endpoint: Endpoint, model: str) -> ModelError:
    status, host = complaint.status, endpoint.host
    key, source = find_key(endpoint.provider)
    message = complaint.message.replace(key, "…") if len(key) > 8 else complaint.message
    said = f"({one_line(message, 300).rstrip('.')})"
    told = f"{message} {complaint.kind}"
    if status == 401 and key:
        return ModelError(f"{host} refused the API key in {source} {said}. Put a valid key there.")
    if status == 401:
        return ModelError(f"{host} wants an API key. Set {endpoint.variable}.")
    if status == 402 or (complaint.retry_after is None and SPEND.search(told)):
        return ModelError(f"The account at {host} may spend no more {said}. Check its billing.")
    if status == 403:
        return ModelError(f"{host} denied access to {model} {said}. Check what the key may use.")
    if status == 404:
        return ModelError(
            f"{host} has no model {model!r} {said}. Check --model, --provider and --base-url."
        )
    if status == 429:
        return TransientError(f"Rate limited by {host} {said}.", complaint.retry_after)
    if status == 413 or OVERFLOW.search(told):
        return ContextOverflow(f"The conversation is too long for {model} {said}.")
    if status in (408, 409) or status >= 500:
        trouble = "is overloaded" if status in (503, 529) else f"failed with {status}"
        return TransientError(f"{host} {trouble} {said}.", complaint.retry_after)
    if STALE.search(message):
        return StaleThinking(f"{host} refused earlier thinking {said}.")
    return ModelError(f"{host} refused the request to {model} with {status} {said}.")


def lost(error: BaseException, endpoint: Endpoint, *, ever_answered: bool) -> TransientError:
    """A server that has never answered is more likely wrong than down, so give up on it sooner."""
    while error.__cause__:
        error = error.__cause__
    cause = re.sub(r"^\[Errno -?\d+\] ", "", str(error)) or type(error).__name__
    why = one_line(cause, 120).rstrip(".")
    if ever_answered:
        return TransientError(f"Lost the connection to {endpoint.host} ({why}).")
    mend = "Check the network" if endpoint.official else "Start the server, or check --base-url"
    return TransientError(f"Cannot reach {endpoint.host} ({why}). {mend}.", attempts=3)
