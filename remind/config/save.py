"""Save one setting or API key, leaving the rest of its file as the user wrote it."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import tomli_w

from remind.config import files
from remind.config.keys import keys_file, saved_keys, validate_key
from remind.config.load import settings_in
from remind.config.validate import validate
from remind.core.encoding import DecodedText, decode
from remind.core.errors import UsageError
from remind.core.files import read_decoded, write_atomically


def save_setting(key: str, value: object, *, root: Path | None = None) -> None:
    """Save to the user's file, or with `root`, to their choices for that repository."""
    value = validate([(key, value)], "Not saved")[key]
    _edit(key, lambda _: list(value) if isinstance(value, tuple) else value, root)


def extend_setting(key: str, items: Iterable[object], *, root: Path | None = None) -> None:
    """Append the `items` that a list setting does not already contain."""

    def extended(old: list[object] | None) -> list[object]:
        values = [] if old is None else old  # Extended in place, to keep the comments inside it.
        values.extend(item for item in dict.fromkeys(items) if item not in values)
        return values

    _edit(key, extended, root)


def remove_from_setting(key: str, item: object, *, root: Path | None = None) -> None:
    """Delete `item` from a list setting."""

    def without_item(values: list[object]) -> list[object]:
        while item in values:
            values.remove(item)
        return values

    _edit(key, without_item, root)


def save_key(provider: str, key: str) -> None:
    keys = {"version": files.VERSION, **saved_keys(), provider: validate_key(key, "Not saved")}
    write_atomically(keys_file(), tomli_w.dumps(keys).encode(), private=True)


def _edit(key: str, change: Callable[[Any], object], root: Path | None) -> None:
    """Change one setting, preserving comments, encoding, line ends and every other setting."""
    import tomlkit

    path = files.choices_file(root) if root else files.user_file()
    exists = os.path.lexists(path)
    original = (
        read_decoded(path) if exists else DecodedText(data=b"", encoding="utf-8", verbatim="")
    )
    before = settings_in(original.text, path)
    section, _, name = key.partition(".")
    try:
        document: Any = tomlkit.parse(original.text or f"version = {files.VERSION}\n")
        document.setdefault(section, {})
        document[section][name] = change(document[section].get(name))
        edited = tomlkit.dumps(document)
        after = settings_in(edited, path)
        only_key_changed = key in after and after == before | {key: after[key]}
    except (tomlkit.exceptions.TOMLKitError, UsageError):
        only_key_changed = False
    if not only_key_changed:
        raise UsageError(f"Could not save {key} in {path}. Edit the file to set it.")
    # A new file is private, because settings such as an MCP server's `env` may hold secrets.
    write_atomically(path, _encode(edited, original), private=not exists)


def _encode(text: str, original: DecodedText) -> bytes:
    """Use the original encoding if `text` will be read back intact from it, otherwise UTF-8."""
    data = original.encode(text, errors="replace")
    if decode(data).text == text:
        return data
    return text.replace("\n", original.newline).encode()
