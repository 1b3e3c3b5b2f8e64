"""Checking settings against the types in `settings.py`. They travel as `{dotted key: value}`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin

from remind.config.settings import McpServer, Settings
from remind.core.errors import UsageError
from remind.core.text import one_line

TYPES: dict[str, Any] = {
    f"{section.name}.{setting.name}": setting.type
    for section in fields(Settings)
    if is_dataclass(section.type)
    for setting in fields(section.type)
}
SERVER_TYPES: dict[str, Any] = {setting.name: setting.type for setting in fields(McpServer)}
SECTIONS = [section.name for section in fields(Settings)]
NOUNS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    tuple: 'a list of text, like ["a", "b"]',
    dict: 'a table of text, like { NAME = "value" }',
}
# A number that is not listed may be anything from 0 up.
RANGES = {
    "agent.max_steps": (1, 10**9),
    "sandbox.timeout": (1, 10**6),
    "memory.budget_share": (0, 100),
}


def flatten(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for section, settings in table.items():
        if isinstance(settings, dict):
            yield from ((f"{section}.{name}", value) for name, value in settings.items())
        else:
            yield section, settings


def validate(settings: Iterable[tuple[str, Any]], source: object) -> dict[str, Any]:
    """The settings in their proper types, or an error that names `source` and the key."""
    try:
        return {key: check(key, value) for key, value in settings}
    except ValueError as error:
        raise UsageError(f"{source}: {one_line(str(error), 300)}") from None


def check(key: str, value: Any) -> Any:
    if key in SECTIONS:
        raise ValueError(f"{key} should be a section, written [{key}]")
    if key.startswith("mcp."):
        return check_server(key, value)
    if key not in TYPES:
        raise unknown(key, list(TYPES))
    value = convert(key, value, TYPES[key])
    if key == "agent.model" and not value:
        raise ValueError("agent.model cannot be empty")
    return value


def check_server(key: str, table: Any) -> McpServer:
    if not isinstance(table, dict):
        raise ValueError(f"{key} should be a server's section, written [mcp.NAME]")
    values = {}
    for name, value in table.items():
        if name not in SERVER_TYPES:
            raise unknown(f"{key}.{name}", [f"{key}.{known}" for known in SERVER_TYPES])
        values[name] = convert(f"{key}.{name}", value, SERVER_TYPES[name])
    server = McpServer(**values)
    if bool(server.command) == bool(server.url):
        raise ValueError(f"{key} needs either a command or a url")
    return server


def convert(key: str, value: Any, annotation: Any) -> Any:
    kind = get_origin(annotation) or annotation
    if kind not in NOUNS:
        if value not in (allowed := choices(annotation)):
            listing = ", ".join(f'"{choice}"' for choice in allowed)
            raise ValueError(f"{key} should be one of {listing}, not {value!r}")
        return value
    if not fits(value, kind):
        shown = "" if kind is dict else f", not {value!r}"  # An environment may hold secrets.
        raise ValueError(f"{key} should be {NOUNS[kind]}{shown}")
    if kind in (int, float):
        low, high = RANGES.get(key, (0, 10**9))
        if not low <= value <= high:
            raise ValueError(f"{key} should be from {low:,} to {high:,}, not {value}")
    if kind is str:
        value = value.strip()
        if value and key.endswith("url") and not is_url(value):
            raise ValueError(f"{key} should be a URL like http://localhost:11434, not {value!r}")
    return kind(value)


def fits(value: Any, kind: type) -> bool:
    if kind is tuple:
        return isinstance(value, list | tuple) and all(fits(item, str) for item in value)
    if kind is dict:
        return isinstance(value, dict) and fits([*value, *value.values()], tuple)
    if kind is str:  # No path, argument or variable can hold a NUL.
        return isinstance(value, str) and "\0" not in value
    return type(value) is kind or (kind is float and type(value) is int)


def choices(annotation: Any) -> list[str]:
    """The strings in a `Literal`, or in a union of them."""
    if isinstance(annotation, str):
        return [annotation]
    return [choice for part in get_args(annotation) for choice in choices(part)]


def is_url(text: str) -> bool:
    from urllib.parse import urlsplit

    try:
        url = urlsplit(text)
        has_host = bool((url.hostname or "").encode("idna")) and url.port != 0
    except ValueError:
        return False
    return has_host and url.scheme in ("http", "https") and text.isprintable() and " " not in text


def unknown(key: str, known: list[str]) -> ValueError:
    from difflib import SequenceMatcher

    name = key.rpartition(".")[2].lower()
    if name.endswith(("api_key", "api-key", "apikey")) or name == "key":
        return ValueError(f"{key} is not a setting. Set ANTHROPIC_API_KEY or OPENAI_API_KEY.")

    def likeness(other: str) -> tuple[float, float]:
        whole = SequenceMatcher(None, key.lower()[:100], other).ratio()
        return SequenceMatcher(None, name[:100], other.rpartition(".")[2]).ratio(), whole

    nearest = max(known, key=likeness)
    return ValueError(f"{key} is not a setting. The nearest is {nearest}.")
