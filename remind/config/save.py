"""Saving one setting or key, and leaving the rest of its file as the user wrote it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import tomli_w

from remind.config import files
from remind.config.keys import checked, keys_file, saved_keys
from remind.config.load import settings_in
from remind.config.settings import Provider
from remind.config.validate import validate
from remind.core.errors import UsageError
from remind.core.text import sniff


def save_setting(key: str, value: object, *, root: Path | None = None) -> None:
    """Save to the user's file, or with `root`, to their choices for that repository."""
    value = validate([(key, value)], "Not saved")[key]
    edit(key, lambda _: list(value) if isinstance(value, tuple) else value, root)


def extend_setting(key: str, items: Iterable[str], *, root: Path | None = None) -> None:
    """Add to a list those of `items` that it lacks."""

    def extended(old: list[str] | None) -> list[str]:
        values = [] if old is None else old  # Extended in place, to keep the comments inside it.
        values.extend(item for item in dict.fromkeys(items) if item not in values)
        return values

    edit(key, extended, root)


def save_key(provider: Provider, key: str) -> None:
    keys = {"version": files.VERSION, **saved_keys(), provider: checked(key, "Not saved")}
    files.write(keys_file(), tomli_w.dumps(keys).encode(), private=True)


def edit(key: str, change: Callable[[Any], object], root: Path | None) -> None:
    """Comments, links, encoding and line ends survive, and no other setting changes."""
    import tomlkit

    path = files.choices_file(root) if root else files.user_file()
    text = files.read(path)
    before = settings_in(text, path)
    section, _, name = key.partition(".")
    try:
        document: Any = tomlkit.parse(text or f"version = {files.VERSION}\n")
        document.setdefault(section, {})
        document[section][name] = change(document[section].get(name))
        edited = tomlkit.dumps(document)
        after = settings_in(edited, path)
        faithful = key in after and after == before | {key: after[key]}
    except (tomlkit.exceptions.TOMLKitError, UsageError):
        faithful = False
    if not faithful:
        raise UsageError(f"Could not save {key} in {path}. Set it there by hand.")
    files.write(path, encode_like(path.read_bytes() if text else b"", edited))


def encode_like(original: bytes, text: str) -> bytes:
    mark, encoding = sniff(original)
    if "\r\n".encode(encoding) in original:
        text = text.replace("\n", "\r\n")
    try:
        return mark + text.encode(encoding)
    except UnicodeEncodeError:  # The new value does not fit the file's code page.
        return text.encode()
