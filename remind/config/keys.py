"""API keys: from the provider's usual variable, else from a file that only the user can read."""

import os
from pathlib import Path

from remind.config import files
from remind.config.settings import Provider
from remind.core.errors import UsageError
from remind.core.paths import config_dir

VARIABLES: dict[Provider, tuple[str, ...]] = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "openai": ("OPENAI_API_KEY",),
}


def keys_file() -> Path:
    return config_dir() / "keys.toml"


def saved_keys() -> dict[str, object]:
    return files.parse(files.read(keys_file()), keys_file())


def find_key(provider: Provider) -> tuple[str, str]:
    """The key and where it was found, or two empty strings."""
    for source in VARIABLES[provider]:
        if key := os.environ.get(source, "").strip():
            return checked(key, source), source
    if key := str(saved_keys().get(provider, "")):
        return checked(key, str(keys_file())), str(keys_file())
    return "", ""


def checked(key: str, source: str) -> str:
    """An HTTP library would refuse a malformed key by quoting it, so refuse it first."""
    key = key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise UsageError(f"{source}: an API key is one line of plain ASCII. Copy it again.")
    return key
