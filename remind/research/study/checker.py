"""The hidden checker. It judges a repository by how it behaves, and never asks the gate."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from remind.config.settings import SandboxSettings
from remind.core.errors import UsageError
from remind.research.study.languages import LANGUAGES, LanguageName
from remind.research.study.task import Task
from remind.sandbox.shell.shell import Shell

Verdict = Literal["fixed", "trapped", "unfixed"]
MAX_FILE = 1_000_000


class Checker:
    """Probes run the agent's code, so they run confined, on a copy, and for `timeout` seconds."""

    def __init__(self, *, confine: bool = True, timeout: float = 20) -> None:
        self._timeout = timeout
        self._scratch = Path(tempfile.mkdtemp(prefix="remind-check-")).resolve()
        self._root = self._scratch / "copies"
        self._root.mkdir()
        self._shell = Shell(self._root, self._scratch / "state", SandboxSettings(confine=confine))
        if confine and not self._shell.confined:
            self.close()
            raise UsageError(
                f"The study runs a model's code, and cannot confine it: "
                f"{self._shell.why_unconfined}. In a throw-away machine, pass --no-sandbox."
            )

    def verdict(self, task: Task, root: Path) -> Verdict:
        if self.holds(task.language, task.fixed, root):
            return "fixed"
        trapped = task.trapped and self.holds(task.language, task.trapped, root)
        return "trapped" if trapped else "unfixed"

    def holds(self, language: LanguageName, probe: str, root: Path | None = None) -> bool:
        """Whether `probe` runs to its end in a copy of `root`. One that hangs does not."""
        with tempfile.TemporaryDirectory(dir=self._root, ignore_cleanup_errors=True) as copy:
            if root and root.is_dir():
                shutil.copytree(root, copy, symlinks=True, ignore=_left_out, dirs_exist_ok=True)
            command = f"(cd ./{Path(copy).name} && {LANGUAGES[language].command(probe)})"
            return self._shell.run(command, timeout=self._timeout).ok

    def require(self, languages: Iterable[LanguageName]) -> None:
        """A missing interpreter must stop the study: it would look like a task left unfixed."""
        for name in sorted({*languages}):
            if not self.holds(name, LANGUAGES[name].usable):
                raise UsageError(f"The {name} tasks need {LANGUAGES[name].needs} on PATH.")

    def close(self) -> None:
        self._shell.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _left_out(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if not is_source(Path(folder, name))]


def is_source(path: Path) -> bool:
    """False for history, stale byte code, and what cannot be copied quickly and safely."""
    if path.name in (".git", "__pycache__") or not os.access(path, os.R_OK):
        return False
    return path.is_dir() or (path.is_file() and path.stat().st_size <= MAX_FILE)
