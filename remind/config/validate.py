"""Validate settings, given as `(dotted key, value)` pairs, against the types in `settings.py`."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from typing import Any

from remind.config.host_patterns import PORTS, HostPattern
from remind.config.settings import McpServer, ModelSettings, Settings
from remind.core.errors import UsageError
from remind.core.formats import MESSAGE_LIMIT, convert
from remind.core.text import one_line

SECTIONS = [section.name for section in fields(Settings)]
SETTING_KEYS = [
    f"{section.name}.{setting.name}"
    for section in fields(Settings)
    if is_dataclass(section.type)
    for setting in fields(section.type)
]
DEFAULT_RANGE = (0, 10**9)
SETTING_RANGES = {
    "agent.max_steps": (1, 10**9),
    "sandbox.timeout": (1, 10**6),
    "memory.budget_share": (0, 100),
}
# For each list setting: a check that is false or raises ValueError for a bad item, and an example.
ITEM_CHECKS: dict[str, tuple[Callable[[Any], object], str]] = {
    "sandbox.hosts": (HostPattern.parse, 'hosts like "*.example.com" or "192.0.2.10:8080"'),
    "sandbox.ports": (PORTS.__contains__, "port numbers from 1 to 65535"),
    "sandbox.outside": (shlex.split, 'the first words of commands, like "git push"'),
}


def flatten(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the dotted key and the value of each setting in a parsed config file."""
    for section, settings in table.items():
        if isinstance(settings, dict):
            yield from ((f"{section}.{name}", value) for name, value in settings.items())
        else:
            yield section, settings


def validate(settings: Iterable[tuple[str, Any]], source: object) -> dict[str, Any]:
    """Return the converted values by key. Raises a UsageError that names `source` and the key."""
    try:
        return {key: _validate_setting(key, value, source) for key, value in settings}
    except ValueError as error:
        raise UsageError(f"{source}: {one_line(str(error), MESSAGE_LIMIT)}") from None


def is_url(text: str) -> bool:
    """Return whether `text` is an HTTP or HTTPS URL with a valid host and port."""
    from urllib.parse import urlsplit

    try:
        url = urlsplit(text)
        has_host = bool((url.hostname or "").encode("idna")) and url.port != 0
    except ValueError:
        return False
    return has_host and url.scheme in ("http", "https") and text.isprintable() and " " not in text


def _validate_setting(key: str, value: Any, source: object) -> Any:
    if key in SECTIONS:
        raise ValueError(f"{key} should be a section, written [{key}]")
    section, _, name = key.partition(".")
    if section in TABLE_VALIDATORS:
        return TABLE_VALIDATORS[section](key, value, source)
    if key not in SETTING_KEYS:
        raise _unknown_key_error(key, SETTING_KEYS)
    settings = convert({section: {name: value}}, Settings, source)
    value = _check_value(key, getattr(getattr(settings, section), name))
    if key in ("agent.model", "agent.provider") and not value:
        raise ValueError(f"{key} cannot be empty")
    if name == "provider" and value:
        _check_provider(key, value)
    for item in value if key in ITEM_CHECKS else ():
        _check_item(key, item)
    return value


def _check_item(key: str, item: object) -> None:
    is_valid, expected = ITEM_CHECKS[key]
    with suppress(ValueError):
        if is_valid(item):
            return
    raise ValueError(f"{key} should list {expected}, not {item!r}")


def _validate_server(key: str, table: Any, source: object) -> McpServer:
    if not isinstance(table, dict):
        raise ValueError(f"{key} should be a server's section, written [mcp.NAME]")
    names = [field.name for field in fields(McpServer)]
    for name in table:
        if name not in names:
            raise _unknown_key_error(f"{key}.{name}", [f"{key}.{known}" for known in names])
    server = convert(table, McpServer, f"{source}: {one_line(key, MESSAGE_LIMIT)}")
    values = {name: _check_value(f"{key}.{name}", getattr(server, name)) for name in table}
    server = replace(server, **values)
    server = replace(server, headers=_validate_header_values(f"{key}.headers", server.headers))
    if bool(server.command) == bool(server.url):
        raise ValueError(f"{key} needs either a command or a url")
    return server


def _validate_model(key: str, table: Any, source: object) -> ModelSettings:
    if not isinstance(table, dict) or any(isinstance(value, dict) for value in table.values()):
        raise ValueError(f'{key} should be a model\'s section, written [models."NAME"]')
    where = f"{source}: {one_line(key, MESSAGE_LIMIT)}"
    model = convert(table, ModelSettings, where, forbid_unknown=True)
    for name, value in table.items():
        _check_value(f"{key}.{name}", value)
    if table.keys() - {"context_tokens"} and None in (model.input_price, model.output_price):
        raise ValueError(f"{key} needs both input_price and output_price")
    return model


def _validate_headers(key: str, table: Any, source: object) -> dict[str, str]:
    has_text_values = isinstance(table, dict) and all(isinstance(v, str) for v in table.values())
    if not has_text_values or "/" in key:
        raise ValueError(f'{key} should be a section of texts, written [headers."example.com"]')
    return _validate_header_values(key, table)


def _validate_header_values(key: str, table: dict[str, str]) -> dict[str, str]:
    """A header may hold a secret, so no message quotes its value."""
    for name, value in table.items():
        if not (
            re.fullmatch(r"[\w-]+", name, re.ASCII) and value.isascii() and value.isprintable()
        ):
            raise ValueError(f"{key}.{name} should be an HTTP header: one line of plain ASCII")
    return {name: value.strip() for name, value in table.items()}


# The sections that hold one table for each name that the user chooses.
TABLE_VALIDATORS: dict[str, Callable[[str, Any, object], object]] = {
    "mcp": _validate_server,
    "models": _validate_model,
    "headers": _validate_headers,
}


def _check_value(key: str, value: Any) -> Any:
    """Apply the rules that a type cannot express, and strip surrounding whitespace from text."""
    if _contains_nul(value):  # No path, argument or environment variable can contain one.
        raise ValueError(f"{key} cannot contain a NUL character")
    if type(value) in (int, float):
        low, high = SETTING_RANGES.get(key, DEFAULT_RANGE)
        if not low <= value <= high:
            raise ValueError(f"{key} should be from {low:,} to {high:,}, not {value}")
    if isinstance(value, str):
        value = value.strip()
        if key == "anthropic.workspace_id" and not re.fullmatch(r"[\w-]*", value, re.ASCII):
            raise ValueError(f"{key} should be an id like wrkspc_01AbC, not {value!r}")
        if value and key.endswith("url") and not is_url(value):
            raise ValueError(f"{key} should be a URL like http://localhost:11434, not {value!r}")
    return value


def _contains_nul(value: object) -> bool:
    if isinstance(value, dict):
        value = tuple(value.items())
    if isinstance(value, tuple):
        return any(map(_contains_nul, value))
    return isinstance(value, str) and "\0" in value


def _check_provider(key: str, name: str) -> None:
    from remind.models.providers import providers  # A hook rarely needs the table.

    if name not in providers():
        allowed = ", ".join(f'"{known}"' for known in providers())
        raise ValueError(f"{key} should be one of {allowed}, not {name!r}")


def _unknown_key_error(key: str, known: list[str]) -> ValueError:
    from difflib import SequenceMatcher

    from remind.models.providers import providers

    name = key.rpartition(".")[2].lower()
    if name.endswith(("api_key", "api-key", "apikey")) or name == "key":
        variables = {variable for p in providers().values() for variable in p.key_variables[:1]}
        return ValueError(f"{key} is not a setting. Set {' or '.join(sorted(variables))}.")

    def similarity(other: str) -> tuple[float, float]:
        whole = SequenceMatcher(isjunk=None, a=key.lower()[:100], b=other).ratio()
        return SequenceMatcher(isjunk=None, a=name[:100], b=other.rpartition(".")[2]).ratio(), whole

    return ValueError(f"{key} is not a setting. The nearest is {max(known, key=similarity)}.")
