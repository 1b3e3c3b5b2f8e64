"""Settings from every source. The hook loads this, so it must stay light."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

from remind.config import files, trust
from remind.config.settings import Provider, Settings
from remind.config.validate import flatten, validate
from remind.core.text import read_text


def load(
    root: Path, flags: Mapping[str, object] = MappingProxyType({}), file: Path | None = None
) -> Settings:
    """Later sources win: the user's file (or `file`), the repository's, the user's choices for
    this repository, the environment, and `flags`. Lists add up instead."""
    own = file or files.user_file()
    choices = files.choices_file(root)
    given = validate(flags.items(), "command line")
    values = merge(
        settings_in(read_text(file) if file else files.read(own), own),
        repository_settings(root),
        settings_in(files.read(choices), choices),
    )
    provider = merge(values, given).get("agent.provider", Settings().agent.provider)
    if "agent.base_url" not in given and (url := environment_url(provider)):
        values["agent.base_url"] = url
    return build(merge(values, given))


def environment_url(provider: Provider) -> str:
    variable, key = f"{provider.upper()}_BASE_URL", "agent.base_url"
    return str(validate([(key, os.environ.get(variable, ""))], variable)[key])


def settings_in(text: str, path: Path) -> dict[str, Any]:
    return validate(flatten(files.parse(text, path)), path)


def repository_settings(root: Path) -> dict[str, Any]:
    path = files.repository_file(root)
    text = trust.content(path)
    values = settings_in(text, path)
    if trust.guarded(values) and not trust.is_trusted(root, path, text):
        return {key: value for key, value in values.items() if key in trust.HARMLESS}
    return values


def merge(*layers: dict[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            if isinstance(value, tuple):
                value = tuple(dict.fromkeys((*merged.get(key, ()), *value)))
            merged[key] = value
    return merged


def build(values: dict[str, Any]) -> Settings:
    defaults = Settings()
    sections: dict[str, Any] = {}
    for key, value in values.items():
        section, _, name = key.partition(".")
        sections.setdefault(section, {})[name] = value
    for section in sections.keys() - {"mcp"}:
        sections[section] = replace(getattr(defaults, section), **sections[section])
    return Settings(**sections)
