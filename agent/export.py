"""A session in a form to pass on. Secrets are redacted, so it cannot be resumed from this."""

import json
import re
from collections.abc import Callable
from dataclasses import is_dataclass, replace
from typing import Any

from remind.agent.atif import Timeline, trajectory
from remind.agent.codec import encode
from remind.agent.markdown_export import narrate
from remind.agent.session_log import VERSION
from remind.core.actions import Image
from remind.core.redact import MASK, NAME, redact
from remind.core.text import printable


def as_markdown(timeline: Timeline) -> str:
    return printable(narrate(event for _, event in redacted(timeline)))


def as_json(timeline: Timeline) -> str:
    events = [json.loads(encode(event, at)) for at, event in redacted(timeline)]
    return json.dumps({"version": VERSION, "events": events}, indent=2) + "\n"


def as_atif(timeline: Timeline) -> str:
    return json.dumps(trajectory(redacted(timeline)), indent=2) + "\n"


def redacted(timeline: Timeline) -> Timeline:
    return [(at, _scrub(event)) for at, event in timeline]


def _scrub(value: Any, key: str = "") -> Any:
    match value:
        case Image():
            return value
        case str():
            return MASK if re.search(f"(?i){NAME}$", key) else redact(value)
        case tuple() | list():
            return type(value)(map(_scrub, value))
        case dict():
            return {key: _scrub(item, key) for key, item in value.items()}
    is_record = is_dataclass(value) and not isinstance(value, type)
    return replace(value, **_scrub(vars(value))) if is_record else value


FORMATS: dict[str, Callable[[Timeline], str]] = {
    "markdown": as_markdown,
    "json": as_json,
    "atif": as_atif,
}
