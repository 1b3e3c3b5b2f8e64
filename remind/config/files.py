"""Where the config files are, and how one is read and replaced."""

import os
import re
from pathlib import Path
from typing import Any

from remind.core.errors import UsageError
from remind.core.paths import config_dir, state_dir
from remind.core.text import read_text

VERSION = 1
HINTS = (
    (r"[“”‘’]", 'Use straight quotes (").'),
    (r"[\xa0\u200b\u3000\ufeff]", "That line has an unusual space in it; type it again."),
    (r'".*\\', "Put text that has backslashes in 'single quotes'."),
    (r"=\s*[A-Za-z~/]", 'Text needs "quotes", and true and false are in lower case.'),
)


def user_file() -> Path:
    return config_dir() / "config.toml"


def repository_file(root: Path) -> Path:
    return root / ".remind" / "config.toml"


def choices_file(root: Path) -> Path:
    """What the user chose for one repository. It lies outside it, so nobody else can write it."""
    return state_dir(root) / "config.toml"


def read(path: Path) -> str:
    """The file's text, which is empty if there is no such file. A broken link is an error."""
    return read_text(path) if os.path.lexists(path) else ""


def parse(text: str, path: Path) -> dict[str, Any]:
    """The table that `text` holds, less its format version."""
    if not text:
        return {}
    import tomllib

    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply") from None
    except ValueError as error:
        raise UsageError(f"{path}: not valid TOML: {error}.{hint(text, str(error))}") from None
    version = table.pop("version", VERSION)
    if type(version) is not int or version < 1:
        raise UsageError(f"{path}: version should be {VERSION}")
    if version > VERSION:
        raise UsageError(f"{path}: format version {version} needs a newer remind. Upgrade it.")
    return table


def hint(text: str, fault: str) -> str:
    """The likely mend for the line at which the parser stopped."""
    at = re.search(r"at line (\d+)", fault)
    line = text.split("\n")[int(at[1]) - 1 if at else -1]
    return next((f" {mend}" for pattern, mend in HINTS if re.search(pattern, line)), "")


def write(path: Path, data: bytes, *, private: bool = False) -> None:
    """Replace the file at once, through any links, keeping its mode unless it must be private."""
    import tempfile

    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
            raise UsageError(f"Could not save {target}: the file is read-only.")
        for folder in reversed(target.parents):
            if not folder.exists():
                folder.mkdir(0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".remind-") as scratch:
            draft = Path(scratch, target.name)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.chmod(target.stat().st_mode if target.exists() and not private else 0o600)
            draft.replace(target)
    except OSError as error:
        raise UsageError(f"Could not save {target}: {error.strerror}.") from error
