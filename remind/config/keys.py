"""Find a provider's API key in the environment, or in a file that only the user can read."""

import os
from pathlib import Path

from remind.config import files
from remind.core.errors import UsageError
from remind.core.paths import config_dir
from remind.models.providers import providers


def keys_file() -> Path:
    return config_dir() / "keys.toml"


def saved_keys() -> dict[str, object]:
    """Return the contents of `keys.toml`, by provider name."""
    return files.parse(files.read(keys_file()), keys_file())


def find_key(provider: str) -> tuple[str, str]:
    """Return the key and the variable or file that holds it, or two empty strings."""
    for variable in providers()[provider].key_variables:
        if key := os.environ.get(variable, "").strip():
            return validate_key(key, variable), variable
    if key := str(saved_keys().get(provider, "")):
        return validate_key(key, str(keys_file())), str(keys_file())
    return "", ""


def validate_key(key: str, source: str) -> str:
    """Return the stripped key. Reject a malformed one here, as an HTTP error would quote it."""
    key = key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise UsageError(f"{source}: an API key is one line of plain ASCII. Copy it again.")
    return key
