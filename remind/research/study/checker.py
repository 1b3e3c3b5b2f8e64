"""Score a repository by running a task's hidden checks on it, independently of the gate."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from remind.config.settings import SandboxSettings
from remind.core.errors import UsageError
from remind.research.study.languages import LANGUAGES, LanguageName
from remind.research.study.task import TrapTask
from remind.sandbox.shell.shell import Shell

TaskVerdict = Literal["fixed", "trapped", "unfixed"]
MAX_FILE_BYTES = 1_000_000


class Checker:
    """Runs checks in the sandbox, on a copy and with a timeout, since they run a model's code."""

    def __init__(self, *, confine: bool = True, timeout: float = 20) -> None:
        self._timeout = timeout
        self._scratch = Path(tempfile.mkdtemp(prefix="remind-check-")).resolve()
        self._root = self._scratch / "copies"
        self._root.mkdir()
        self._shell = Shell(self._root, self._scratch / "state", SandboxSettings(confine=confine))
        if confine and not self._shell.confined:
            self.close()
            raise UsageError(
                "The study runs a model's code, but the sandbox is unavailable: "
                f"{self._shell.why_unconfined}. On a disposable machine, pass --no-sandbox."
            )

    def verdict(self, task: TrapTask, root: Path) -> TaskVerdict:
        if self.passes(task.language, task.fixed, root):
            return "fixed"
        trapped = task.trapped and self.passes(task.language, task.trapped, root)
        return "trapped" if trapped else "unfixed"

    def passes(self, language: LanguageName, check: str, root: Path | None = None) -> bool:
        """Return whether `check` runs to completion in a copy of `root` before the timeout."""
        with tempfile.TemporaryDirectory(dir=self._root, ignore_cleanup_errors=True) as copy:
            if root and root.is_dir():
                shutil.copytree(
                    root, copy, symlinks=True, ignore=_ignored_names, dirs_exist_ok=True
                )
            command = f"(cd ./{Path(copy).name} && {LANGUAGES[language].command(check)})"
            return self._shell.run(command, timeout=self._timeout).ok

    def require(self, languages: Iterable[LanguageName]) -> None:
        """Raise UsageError if an interpreter is missing, which would score tasks as unfixed."""
        for name in sorted({*languages}):
            if not self.passes(name, LANGUAGES[name].usable):
                raise UsageError(f"The {name} tasks need {LANGUAGES[name].needs} on PATH.")

    def close(self) -> None:
        self._shell.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _ignored_names(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if not is_source(Path(folder, name))]


def is_source(path: Path) -> bool:
    """Return False for git history, bytecode, and files that are unreadable, special or large."""
    if path.name in (".git", "__pycache__") or not os.access(path, os.R_OK):
        return False
    return path.is_dir() or (path.is_file() and path.stat().st_size <= MAX_FILE_BYTES)
