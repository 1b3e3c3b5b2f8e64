"""What installing hooks has in common, whatever the format of the host agent's file."""

from contextlib import suppress
from pathlib import Path

# Seconds after which the host agent continues without the hook's reply.
HOOK_TIMEOUT = 10
FINISH_TIMEOUT = 30  # The hook at the end of a turn may wait for a review.
SETTINGS_DEPTH = 3  # The most folders from a hidden folder down to a file of hooks.


def delete(file: Path) -> None:
    """Delete a file, and the folders that this leaves empty, up to the nearest hidden one."""
    file.resolve().unlink()
    folders = file.parents[:SETTINGS_DEPTH]
    last = next((n for n, folder in enumerate(folders) if folder.name.startswith(".")), 0)
    with suppress(OSError):
        for folder in folders[: last + 1]:
            folder.rmdir()
