"""Export a session for sharing. Secrets are redacted, so an export cannot be resumed."""

import json
import re
from collections.abc import Callable
from dataclasses import is_dataclass, replace
from typing import Any

from remind.agent.atif import Timeline, trajectory
from remind.agent.codec import encode
from remind.agent.markdown_export import to_markdown
from remind.core.actions import Image
from remind.core.redact import MASK, SECRET_NAME, redact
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
            return MASK if re.search(f"(?i){SECRET_NAME}$", key) else redact(value)
        case tuple() | list():
            return type(value)(map(_redact_value, value))
        case dict():
            return {key: _redact_value(item, key) for key, item in value.items()}
    is_record = is_dataclass(value) and not isinstance(value, type)
    return replace(value, **_redact_value(vars(value))) if is_record else value


FORMATS: dict[str, Callable[[Timeline], str]] = {
    "markdown": as_markdown,
    "json": as_json,
    "atif": as_atif,
}
