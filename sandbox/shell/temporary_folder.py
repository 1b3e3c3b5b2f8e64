"""The temporary folder of one shell, which also holds the full text of long outputs."""

import itertools
import shutil
import sys
import tempfile
from pathlib import Path

# The usual folder on macOS has so long a path that a socket in it can exceed 104 bytes.
PARENT = "/tmp" if sys.platform == "darwin" else None
PREFIX = "remind-"


class TemporaryFolder:
    """A folder that is created on first use, and again if a command deletes it."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._log_numbers = itertools.count(1)

    def path(self) -> Path:
        """Return the folder as seen from outside the sandbox."""
        if self._path is None:
            self._path = Path(tempfile.mkdtemp(prefix=PREFIX, dir=PARENT)).resolve()
        self._path.mkdir(mode=0o700, exist_ok=True)
        return self._path

    def new_log_path(self) -> Path:
        return self.path() / f"remind-output-{next(self._log_numbers)}.log"

    def delete(self) -> None:
        if self._path:
            shutil.rmtree(self._path, ignore_errors=True)
            self._path = None
