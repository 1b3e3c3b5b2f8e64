"""Load and merge settings from every source. Hooks import this module, so keep it fast."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

from remind.config import files, trust
from remind.config.settings import Settings
from remind.config.validate import flatten, validate
from remind.core.files import read_text


def load(
    root: Path,
    flags: Mapping[str, object] = MappingProxyType({}),
    file: Path | None = None,
    *,
    use_environment: bool = True,
) -> Settings:
    """Return the settings for the repository at `root`.

    Later sources override earlier ones: the user's file (or `file`), the repository's file, the
    user's choices for this repository, the environment, and `flags`. Lists are concatenated.
    A hook passes `use_environment=False`, because its environment belongs to the host agent.
    """
    user_file = file or files.user_file()
    choices = files.choices_file(root)
    overrides = validate(flags.items(), "command line")
    values = merge(
        settings_in(read_text(file) if file else files.read(user_file), user_file),
        repository_settings(root),
        settings_in(files.read(choices), choices),
    )
    if use_environment and "agent.base_url" not in overrides:
        provider = merge(values, overrides).get("agent.provider", Settings().agent.provider)
        if url := environment_url(provider):
            values["agent.base_url"] = url
    return build(merge(values, overrides))


def environment_url(provider: str) -> str:
    """Return the base URL that the environment sets for `provider`, or ""."""
    from remind.models.providers import providers  # Hooks do not need the table.

    variable, key = providers()[provider].base_url_variable, "agent.base_url"
    url = os.environ.get(variable, "")
    return url and str(validate([(key, url)], variable)[key])


def settings_in(text: str, path: Path) -> dict[str, Any]:
    """Return the validated settings in the text of a config file, by dotted key."""
    return validate(flatten(files.parse(text, path)), path)


def repository_settings(root: Path) -> dict[str, Any]:
    """Return the repository's settings, without those that need trust if it is not trusted."""
    path = files.repository_file(root)
    text = trust.content(path)
    values = settings_in(text, path)
    if trust.keys_needing_trust(values) and not trust.is_trusted(root, path, text):
        return {key: value for key, value in values.items() if key in trust.SAFE_WITHOUT_TRUST}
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
    for section in sections.keys() - {"mcp", "models", "headers"}:
        sections[section] = replace(getattr(defaults, section), **sections[section])
    return Settings(**sections)
