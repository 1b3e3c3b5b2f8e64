"""A hook has no screen, so its faults go to a log that `remind doctor` shows."""

import os
import time
from contextlib import suppress
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.paths import find_root, state_dir

LOG_NAME = "hook-faults.log"
LOG_LIMIT = 1_000_000  # Bytes, after which it starts afresh.


def log_fault(root: Path | None, fault: Exception | str) -> None:
    """Never raises."""
    with suppress(Exception):
        from remind.core.redact import redact
        from remind.core.text import one_line

        kind = "" if isinstance(fault, RemindError | str) else f"{type(fault).__name__}: "
        line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {one_line(redact(f'{kind}{fault}'), 600)}\n"
        folder = state_dir(root or find_root(Path.cwd()))
        os.makedirs(folder, 0o700, exist_ok=True)
        with open(folder / LOG_NAME, "ab") as log:
            if log.tell() > LOG_LIMIT:
                log.truncate(0)
            log.write(line.encode())
