"""The kinds of access that a confined command can have to a path."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

Access = Literal[
    "read",
    "write",
    "hide",
    "sandbox_tmp",  # Linux: replaced by the sandbox's own temporary folder.
    "layer",  # Linux: writes go to a private copy.
    "shared_tmp",  # macOS: a temporary folder that the user's programs write to as well.
]
Rules = Sequence[tuple[Path, Access]]  # Parents come before their children.

WRITABLE: tuple[Access, ...] = ("write", "shared_tmp")  # A write changes the real file.
