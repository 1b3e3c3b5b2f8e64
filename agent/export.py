"""Export a session for sharing. Secrets are redacted, so an export cannot be resumed."""

import json
from collections.abc import Callable
from dataclasses import is_dataclass, replace
from typing import Any

from remind.agent.atif import Timeline, trajectory
from remind.agent.codec import encode
from remind.agent.markdown_export import to_markdown
from remind.core.actions import Image
from remind.core.named_secrets import name_kind
from remind.core.redact import MASK, redact
from remind.core.text import printable

JSON_VERSION = 1  # New event types and fields do not change it: readers ignore unknown ones.


def as_markdown(timeline: Timeline) -> str:
    return printable(to_markdown(event for _, event in redacted(timeline)))


def as_json(timeline: Timeline) -> str:
    events = [json.loads(encode(event, at)) for at, event in redacted(timeline)]
    return json.dumps({"version": JSON_VERSION, "events": events}, indent=2) + "\n"


def as_atif(timeline: Timeline) -> str:
    return json.dumps(trajectory(redacted(timeline)), indent=2) + "\n"


def redacted(timeline: Timeline) -> Timeline:
    return [(at, _redact_value(event)) for at, event in timeline]


def _redact_value(value: Any, key: str = "") -> Any:
    match value:
        case Image():
            return value
        case str():
            # A thinking block's signature is not a secret.
            return MASK if name_kind(key) and key != "signature" else redact(value)
        case tuple() | list():
            return type(value)(map(_redact_value, value))
        case {"name": str(name), "value": str()} if name_kind(name):
            return _redact_value({**value, "value": None}) | {"value": MASK}
        case dict():
            return {key: _redact_value(item, key) for key, item in value.items()}
    is_record = is_dataclass(value) and not isinstance(value, type)
    return replace(value, **_redact_value(vars(value))) if is_record else value


FORMATS: dict[str, Callable[[Timeline], str]] = {
    "markdown": as_markdown,
    "json": as_json,
    "atif": as_atif,
}
