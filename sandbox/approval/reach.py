"""What a plain command can reach from the shell as it stands: which programs, and which files."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from remind.bash.read_only import BUILTINS, Reader, has_flag
from remind.bash.strict_parser import UnsupportedSyntax, Word
from remind.sandbox.confinement.places import Places, within
from remind.sandbox.confinement.rules import real
from remind.sandbox.shell.shell import Shell

MAX_FOLDERS = 16
MAX_PATHS = 5000
# Variables through which a program that only reads can be made to do more.
STEERING = re.compile(
    r"(LD|DYLD)_\w+|GCONV_PATH|HOME|XDG_CONFIG_HOME|RIPGREP_CONFIG_PATH|(GIT_)?PAGER"
    r"|GIT_(CONFIG\w*|(COMMON_)?DIR|WORK_TREE|INDEX_FILE|EXEC_PATH|EXTERNAL_DIFF|TRACE\w*)"
)


class Reach:
    """Follows one command from call to call. A `cd` may fail, so every folder so far counts."""

    def __init__(self, places: Places, shell: Shell) -> None:
        self._places, self._shell = places, shell
        self._folders = {shell.cwd}
        self._budget = MAX_PATHS

    def enter(self, target: Word) -> None:
        if target.glob or target.text.startswith("-") or self._shell.environ.get("CDPATH"):
            raise UnsupportedSyntax("it is unclear which folder it changes to")
        joined = [folder / target.text for folder in self._folders]
        self._folders |= {*map(real, joined), *(Path(os.path.normpath(path)) for path in joined)}
        if len(self._folders) > MAX_FOLDERS:
            raise UnsupportedSyntax("it is unclear which folder it changes to")

    def doubt(self, name: str) -> str:
        """Why `name` may not behave as the table of readers says, or nothing."""
        if name in BUILTINS:
            return ""
        for variable, value in self._shell.environ.items():
            if STEERING.fullmatch(variable) and value not in (os.environ.get(variable), "cat"):
                return f"{variable} was changed, so `{name}` may do more than read"
        if not self._installed(name):
            return f"`{name}` may not be the installed program of that name"
        if name == "git" and any(map(self._foreign, self._folders)):
            return "another repository's settings can make git run programs"
        return ""

    def _installed(self, name: str) -> bool:
        """Whether the shell finds it on the user's own PATH, where the agent cannot write."""
        for folder in self._shell.environ.get("PATH", "").split(os.pathsep):
            if not os.path.isabs(folder):
                return False
            program = self._shell.host_path(Path(folder, name))
            if os.path.lexists(program):
                if folder not in os.get_exec_path() or program != Path(folder, name):
                    return False
                if within([real(folder), real(program)], self._places.writable):
                    return False
                if os.path.isfile(program) and os.access(program, os.X_OK):
                    return True
        return True  # There is no such program, so nothing will run.

    def _foreign(self, folder: Path) -> bool:
        """Whether git, started there, would use another repository. It takes bare ones too."""
        folder = real(self._shell.host_path(folder))
        for place in (folder, *folder.parents):
            if os.path.lexists(place / ".git"):
                return place != self._places.root
            if os.path.lexists(place / "HEAD"):
                return True
        return False

    def exposes(self, reader: Reader, arguments: Sequence[Word]) -> str:
        """Why these arguments may show private files to the model, or nothing."""
        if has_flag([word.text for word in arguments], reader.strays):
            return "it follows links or lists, which may lead to private files"
        paths = [real(folder) for folder in self._folders]
        for word in arguments:
            paths += self._meanings(word)
        private = self._places.private(paths, reader.deep)
        return f"it may read {private}, which is private" if private else ""

    def _meanings(self, word: Word) -> list[Path]:
        """Every file that a word may name, also as the value of a flag: `-fFILE`, `--file=FILE`."""
        names = {word.text, word.text.partition("=")[2]}
        if cluster := re.match(r"-\w+", word.text):
            self._spend(cluster.end() * 10)
            names |= {word.text[at:] for at in range(2, cluster.end() + 1)}
        paths: list[Path] = []
        for name in names - {""}:
            self._spend(len(self._folders) * (1 + name.count("/") // 2))
            for folder in self._folders:
                paths += self._matches(folder, name) if word.glob else [folder / name]
        return [real(path) for path in paths]

    def _matches(self, folder: Path, pattern: str) -> list[Path]:
        """At least what bash would match, whatever its options."""
        found = [folder]
        for part in Path(pattern).parts:
            if "**" in part:
                raise UnsupportedSyntax("it is unclear which files it reads")
            wider = re.sub(r"\[.*", "*", part)
            found = [
                parent / name
                for parent in found
                for name in (
                    *glob.glob(wider, root_dir=parent, include_hidden=True),
                    *([".", ".."] if part.startswith(".") and glob.has_magic(part) else []),
                )
            ]
            self._spend(len(found))
        return [*found, folder / pattern]

    def _spend(self, paths: int) -> None:
        self._budget -= paths
        if self._budget < 0:
            raise UnsupportedSyntax("it names too many files to check")
