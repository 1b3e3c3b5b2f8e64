"""Track which of a repository's config, notes and MCP files the user has trusted.

An untrusted file cannot change security-related settings, add notes or start a server. Trust
applies to a file's exact content, so any change to the file revokes it.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from remind.config import files
from remind.config.validate import flatten
from remind.core.errors import UsageError
from remind.core.files import read_text, write_atomically
from remind.core.paths import state_dir
from remind.core.text import one_line

# An allowlist, so that a newly added setting requires trust by default.
SAFE_WITHOUT_TRUST = frozenset(
    {
        "agent.model",
        "agent.effort",
        "agent.context_tokens",
        "memory.model",
        "memory.schedule",
        "sandbox.timeout",
        "app.theme",
        "app.countdown",
        "app.bell",
    }
)
PLACE = Path("place")  # Keeps the digest of a path apart from the digest of any file's text.
MCP_FILE = ".mcp.json"
TRUSTABLE_FILES = (".remind/config.toml", ".remind/notes.toml", MCP_FILE)
SIZE_LIMITS = {"config.toml": 1_000_000, "notes.toml": 20_000_000, MCP_FILE: 500_000}


def keys_needing_trust(keys: Iterable[str]) -> list[str]:
    return [key for key in keys if key not in SAFE_WITHOUT_TRUST]


def content(path: Path) -> str:
    """Return the text of a repository's file, or "" if it is not a regular file."""
    if not os.path.isfile(path) or path == files.user_file():
        return ""
    return read_text(path, SIZE_LIMITS[path.name])


def is_trusted(root: Path, path: Path, text: str | None = None) -> bool:
    """Return whether the user has trusted `text` as the content of `path`.

    By default the file is read now. A caller that will use the content must pass the text that it
    read, because the file could change between this check and a second read.
    """
    return digest(path, text) in trusted_digests(root)


def trust(root: Path, path: Path, text: str | None = None) -> None:
    """Record `text` as trusted content of `path`. The default is the file's current text."""
    import tomli_w

    record = {
        "version": files.VERSION,
        "sha256": sorted({*trusted_digests(root), digest(path, text)}),
    }
    write_atomically(record_file(root), tomli_w.dumps(record).encode(), private=True)


def trust_place(root: Path, place: Path) -> None:
    """Let the repository's links and imports lead to a file or a folder outside it."""
    trust(root, PLACE, ascii(str(place)))


def is_trusted_place(root: Path, path: Path) -> bool:
    digests = trusted_digests(root)
    return any(digest(PLACE, ascii(str(place))) in digests for place in (path, *path.parents))


def pending(root: Path) -> list[Path]:
    """Return the repository's files that are wholly or partly ignored until they are trusted."""
    paths = [root / name for name in TRUSTABLE_FILES]
    return [path for path in paths if describe_restricted(path) and not is_trusted(root, path)]


def warnings(root: Path) -> list[str]:
    """Return a one-line warning for each file that is not yet trusted."""
    return [
        f"Ignoring {describe_restricted(path)} in {path.relative_to(root)}: "
        "run `remind trust` to review it."
        for path in pending(root)
    ]


def describe_restricted(path: Path) -> str:
    """Describe the parts of the file that require trust, or return "" if there are none."""
    if path.name == MCP_FILE:
        return _describe_servers(path)
    text = content(path)
    if path.name == "notes.toml":
        return "the notes" if text.strip() else ""
    keys = keys_needing_trust(key for key, _ in flatten(files.parse(text, path)))
    return one_line(", ".join(keys), 200)


def _describe_servers(path: Path) -> str:
    """A malformed file defines no server. The session that reads it reports the problem."""
    import json

    with suppress(UsageError, ValueError, RecursionError, LookupError, TypeError):
        if names := ", ".join(json.loads(content(path))["mcpServers"]):
            return one_line(f"the MCP servers ({names})", 200)
    return ""


def digest(path: Path, text: str | None) -> str:
    text = content(path) if text is None else text
    return hashlib.sha256(f"{path.name}\n{text}".encode()).hexdigest()


def trusted_digests(root: Path) -> list[str]:
    path = record_file(root)
    return list(files.parse(files.read(path), path).get("sha256", ()))


def record_file(root: Path) -> Path:
    return state_dir(root) / "trusted.toml"
