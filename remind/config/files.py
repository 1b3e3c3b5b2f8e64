"""Locate, read and parse the config files."""

import os
import re
from pathlib import Path
from typing import Any

from remind.core.errors import UsageError
from remind.core.files import read_text
from remind.core.formats import check_version
from remind.core.paths import config_dir, state_dir

VERSION = 1
# A pattern for the line at which the TOML parser stopped, and the likely fix.
TOML_ERROR_HINTS = (
    (r"[“”‘’]", 'Use straight quotes (").'),
    (r"[\xa0\u200b\u3000\ufeff]", "That line contains an unusual space character; retype it."),
    (r'".*\\', "Put text that has backslashes in 'single quotes'."),
    (r"=\s*[A-Za-z~/]", 'Text needs "quotes", and true and false are in lower case.'),
)


def user_file() -> Path:
    return config_dir() / "config.toml"


def repository_file(root: Path) -> Path:
    return root / ".remind" / "config.toml"


def choices_file(root: Path) -> Path:
    """Return the file of the user's choices for a repository, which no commit can change."""
    return state_dir(root) / "config.toml"


def read(path: Path) -> str:
    """Return the file's text, or "" if it does not exist. A broken symlink is an error."""
    return read_text(path) if os.path.lexists(path) else ""


def parse(text: str, path: Path) -> dict[str, Any]:
    """Parse the TOML read from `path`, and check and remove its format version."""
    if not text:
        return {}
    import tomllib

    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply") from None
    except ValueError as error:
        raise UsageError(f"{path}: not valid TOML: {error}.{_hint(text, str(error))}") from None
    check_version(table.pop("version", VERSION), VERSION, path)
    return table


def _hint(text: str, error: str) -> str:
    """Return the likely fix for the line that a parser error names, or ""."""
    position = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(position[1]) - 1 if position else -1]
    return next((f" {fix}" for pattern, fix in TOML_ERROR_HINTS if re.search(pattern, line)), "")
