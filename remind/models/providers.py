"""The table of providers, built from the modules in `remind/models/` that define `PROVIDER`.

Reading the table imports each of those modules, so none of them may import its SDK at the top.
"""

from __future__ import annotations

import os
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

import remind.models
from remind.config.settings import AgentSettings
from remind.models.catalog import UNKNOWN_MODEL, ModelSpec
from remind.models.known_models import find_spec

if TYPE_CHECKING:
    from remind.models.endpoint import Endpoint
    from remind.models.remote import RemoteModel


@dataclass(frozen=True, kw_only=True)
class Provider:
    """What the rest of remind needs to know about one wire format."""

    name: str
    """The value of `--provider`, and the name of the provider's entry in `keys.toml`."""
    api_name: str
    """The API's name on the setup screen."""
    create_model: Callable[[str, Endpoint, ModelSpec], RemoteModel]
    """Usually a subclass of `RemoteModel`, which builds the requests and reads the streams."""
    sdk_module: str
    """The module to import at the first request. The extra that installs it has the same name."""
    key_variables: tuple[str, ...]
    """Variables that may hold the API key, in order."""
    requires_key: bool = True
    """False if the SDK can find credentials of its own."""
    base_url_variable: str
    variable_prefixes: tuple[str, ...]
    """The prefixes of all the environment variables that configure this provider or its SDK."""
    default_url: str
    local_url: str = ""
    """The usual address of a local server. Without one, the setup screen omits this provider."""
    normalize_url: Callable[[str], str] = str
    """Converts a base URL as a user typed it to the form that the SDK expects."""
    models: Mapping[str, ModelSpec] = field(default_factory=dict)
    """The known models at `default_url`, with the most commonly used first."""
    default_model: str = AgentSettings.model
    """The acting model at `default_url`, if the user has not chosen one."""
    memory_model: str = ""
    """The memory agent's default model at `default_url`. Empty means the acting model."""


@cache
def providers() -> Mapping[str, Provider]:
    """Return every provider by name."""
    modules = pkgutil.iter_modules(remind.models.__path__, "remind.models.")
    declared = (getattr(import_module(module.name), "PROVIDER", None) for module in modules)
    return {provider.name: provider for provider in declared if provider}


def model_spec(name: str) -> ModelSpec:
    """Return a model's limits and price. Any provider may match, since gateways mix them."""
    listed = (provider.models.get(name) for provider in providers().values())
    return next(filter(None, listed), None) or find_spec(name) or UNKNOWN_MODEL


def key_variables() -> list[str]:
    """Return the name of every environment variable that may hold an API key."""
    names = (name for provider in providers().values() for name in provider.key_variables)
    return list(dict.fromkeys(names))


def clear_provider_variables() -> None:
    """Remove every provider's keys, endpoints and SDK options from this process's environment."""
    prefixes = tuple(prefix for each in providers().values() for prefix in each.variable_prefixes)
    for name in [name for name in os.environ if name.startswith(prefixes)]:
        del os.environ[name]
