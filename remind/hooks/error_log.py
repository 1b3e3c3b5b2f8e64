"""The log of errors in hooks. A hook cannot show an error itself, so `remind doctor` does."""

import os
import time
from contextlib import suppress
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.paths import find_root, state_dir

LOG_NAME = "hook-faults.log"
LOG_LIMIT = 1_000_000  # Bytes. A larger log is emptied before the next entry.


def log_error(root: Path | None, error: Exception | str) -> None:
    """Append one line to the log of `root`, or of the current repository. This never raises."""
    with suppress(Exception):
        from remind.core.redact import redact
        from remind.core.text import one_line

        kind = "" if isinstance(error, RemindError | str) else f"{type(error).__name__}: "
        line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {one_line(redact(f'{kind}{error}'), 600)}\n"
        folder = state_dir(root or find_root(Path.cwd()))
        os.makedirs(folder, 0o700, exist_ok=True)
        with open(folder / LOG_NAME, "ab") as log:
            if log.tell() > LOG_LIMIT:
                log.truncate(0)
            log.write(line.encode())
