"""Work out which programs and files a strictly parsed command would reach from the shell."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from remind.bash.read_only_forms import ReadOnlyForm, has_flag
from remind.bash.strict_parser import ShellWord, UnsupportedSyntax
from remind.sandbox.confinement.path_rules import PathRules, any_within
from remind.sandbox.confinement.rules import real_path
from remind.sandbox.shell.shell import Shell
from remind.sandbox.shell.state import BUILTINS

MAX_FOLDERS = 16
MAX_PATHS = 5000  # The work allowed for one command line, in paths resolved.
COST_PER_FLAG_LETTER = 10
HARMLESS_PAGER = "cat"  # The value that remind's shell gives to PAGER and GIT_PAGER.
# Variables that can make a read-only program load code, run a program or write a file.
UNSAFE_VARIABLE = re.compile(
    r"(LD|DYLD)_\w+|GCONV_PATH|HOME|XDG_CONFIG_HOME|RIPGREP_CONFIG_PATH|(GIT_)?PAGER"
    r"|GIT_(CONFIG\w*|(COMMON_)?DIR|WORK_TREE|INDEX_FILE|EXEC_PATH|EXTERNAL_DIFF|TRACE\w*)"
)


class PathAnalysis:
    """Follows one command line from command to command.

    A `cd` may fail, so every folder visited so far is treated as a possible working directory.
    Methods raise UnsupportedSyntax when there are too many possibilities to check.
    """

    def __init__(self, path_rules: PathRules, shell: Shell) -> None:
        self._path_rules, self._shell = path_rules, shell
        self._folders = {shell.cwd}
        self._budget = MAX_PATHS

    def enter(self, target: ShellWord) -> None:
        """Add the folders that `cd target` may lead to."""
        if target.has_glob or target.text.startswith("-") or self._shell.environ.get("CDPATH"):
            raise UnsupportedSyntax("it is unclear which folder it changes to")
        joined = [folder / target.text for folder in self._folders]
        self._folders |= {
            *map(real_path, joined),
            *(Path(os.path.normpath(path)) for path in joined),
        }
        if len(self._folders) > MAX_FOLDERS:
            raise UnsupportedSyntax("it is unclear which folder it changes to")

    def program_objection(self, name: str) -> str:
        """Return why running `name` may do more than read, or an empty string.

        `remind.bash.programs` lists programs as read-only by name. That holds only for the
        installed program, in an environment that does not make it run other code.
        """
        if name in BUILTINS:
            return ""
        for variable, value in self._shell.environ.items():
            changed = value not in (self._shell.initial_environ.get(variable), HARMLESS_PAGER)
            if changed and UNSAFE_VARIABLE.fullmatch(variable):
                return f"{variable} was changed, so `{name}` may do more than read"
        if not self._is_installed_program(name):
            return f"`{name}` may not be the installed program of that name"
        if name == "git" and any(map(self._is_in_other_repository, self._folders)):
            return "another repository's settings can make git run programs"
        return ""

    def _is_installed_program(self, name: str) -> bool:
        """Return whether `name` resolves on the user's own PATH, where the agent cannot write."""
        for folder in self._shell.environ.get("PATH", "").split(os.pathsep):
            if not os.path.isabs(folder):
                return False
            program = self._shell.path_outside_sandbox(Path(folder, name))
            if os.path.lexists(program):
                if folder not in os.get_exec_path() or program != Path(folder, name):
                    return False
                if any_within([real_path(folder), real_path(program)], self._path_rules.writable):
                    return False
                if os.path.isfile(program) and os.access(program, os.X_OK):
                    return True
        return True  # There is no such program, so nothing will run.

    def _is_in_other_repository(self, folder: Path) -> bool:
        """Return whether git, run in `folder`, would use another repository, even a bare one."""
        folder = real_path(self._shell.path_outside_sandbox(folder))
        for ancestor in (folder, *folder.parents):
            if os.path.lexists(ancestor / ".git"):
                return ancestor != self._path_rules.root
            if os.path.lexists(ancestor / "HEAD"):
                return True
        return False

    def privacy_objection(
        self, read_only_usage: ReadOnlyForm, arguments: Sequence[ShellWord]
    ) -> str:
        """Return why these arguments may expose a private file, or an empty string.

        `read_only_usage` says whether the program recurses, and which flags make it follow links.
        """
        if has_flag([word.text for word in arguments], read_only_usage.indirect_flags):
            return "it follows links or a list of file names, which may lead to private files"
        paths = [real_path(folder) for folder in self._folders]
        for word in arguments:
            paths += self._candidate_paths(word)
        private_path = self._path_rules.find_private(paths, read_only_usage.recursive)
        return f"it may read {private_path}, which is private" if private_path else ""

    def _candidate_paths(self, word: ShellWord) -> list[Path]:
        """Return every path that `word` may name, also as a value: `-fFILE`, `--file=FILE`."""
        names = {word.text, word.text.partition("=")[2]}
        if cluster := re.match(r"-\w+", word.text):
            self._charge(cluster.end() * COST_PER_FLAG_LETTER)
            names |= {word.text[start:] for start in range(2, cluster.end() + 1)}
        paths: list[Path] = []
        for name in names - {""}:
            self._charge(len(self._folders) * (1 + name.count("/") // 2))
            for folder in self._folders:
                paths += self._expand_glob(folder, name) if word.has_glob else [folder / name]
        return [real_path(path) for path in paths]

    def _expand_glob(self, folder: Path, pattern: str) -> list[Path]:
        """Return at least the paths that bash would match, whatever its options are."""
        found = [folder]
        for part in Path(pattern).parts:
            if "**" in part:
                raise UnsupportedSyntax("it is unclear which files it reads")
            # Python and bash read brackets differently, so match anything from the first one on.
            wider = re.sub(r"\[.*", "*", part)
            may_match_dots = part.startswith(".") and glob.escape(part) != part
            found = [
                parent / name
                for parent in found
                for name in (
                    *glob.glob(wider, root_dir=parent, include_hidden=True),
                    *([".", ".."] if may_match_dots else []),
                )
            ]
            self._charge(len(found))
        return [*found, folder / pattern]

    def _charge(self, paths: int) -> None:
        self._budget -= paths
        if self._budget < 0:
            raise UnsupportedSyntax("it names too many files to check")
