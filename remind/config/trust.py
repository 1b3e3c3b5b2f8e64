"""A repository's own files have no say in anything that matters until the user trusts them.

Trust is given to a file's exact content, so a pull that changes the file withdraws it.
"""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from remind.config import files
from remind.config.validate import flatten
from remind.core.paths import state_dir
from remind.core.text import one_line, read_text

# Every other setting is guarded, so a new one is safe until someone decides otherwise.
HARMLESS = frozenset(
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
LIMITS = {"config.toml": 1_000_000, "notes.toml": 20_000_000}


def guarded(keys: Iterable[str]) -> list[str]:
    return [key for key in keys if key not in HARMLESS]


def content(path: Path) -> str:
    """The text of one of a repository's files. A link to a pipe or a device counts as no file."""
    if not os.path.isfile(path) or path == files.user_file():
        return ""
    return read_text(path, LIMITS[path.name])


def is_trusted(root: Path, path: Path, text: str | None = None) -> bool:
    """Pass the `text` that you will use, so that the file cannot change after the check."""
    return digest(path, text) in digests(root)


def trust(root: Path, path: Path, text: str | None = None) -> None:
    """Trust `text`, which is by default what the file holds now."""
    import tomli_w

    record = {"version": files.VERSION, "sha256": sorted({*digests(root), digest(path, text)})}
    files.write(record_file(root), tomli_w.dumps(record).encode(), private=True)


def pending(root: Path) -> list[Path]:
    """The repository's files that are ignored, wholly or in part, for want of trust."""
    paths = [root / ".remind" / name for name in LIMITS]
    return [path for path in paths if at_stake(path) and not is_trusted(root, path)]


def warnings(root: Path) -> list[str]:
    """A line for the user about each pending file."""
    return [
        f"Ignoring {at_stake(path)} in {path.relative_to(root)}: run `remind trust` to review it."
        for path in pending(root)
    ]


def at_stake(path: Path) -> str:
    """What in the file needs trust, in words; empty if nothing does."""
    text = content(path)
    if path.name == "notes.toml":
        return "the notes" if text.strip() else ""
    keys = guarded(key for key, _ in flatten(files.parse(text, path)))
    return one_line(", ".join(keys), 200)


def digest(path: Path, text: str | None) -> str:
    text = content(path) if text is None else text
    return hashlib.sha256(f"{path.name}\n{text}".encode()).hexdigest()


def digests(root: Path) -> list[str]:
    path = record_file(root)
    return list(files.parse(files.read(path), path).get("sha256", ()))


def record_file(root: Path) -> Path:
    return state_dir(root) / "trusted.toml"
