"""What a command depends on, and the analyses of a command that several causes share.

A failure is blamed on one dependency, and matches any later action that has the same dependency.
"""

import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple

from remind.bash import effects as fx
from remind.bash import programs
from remind.bash.commands import Expansion, SimpleCommand

Reader = Callable[[str], str | None]  # Returns the text of a file, if that is known.

# Two kinds of dependency that no cause has to find, because `ParsedAction` provides them.
WHOLE_ACTION = "action"  # Exactly this action.
MAIN_COMMAND = "wait"  # Its main command, with the same time limit and the same source of input.

SCRIPT_NAME = r"[\w./~@-]+\.(py|[cm]?[jt]sx?|sh|rb|pl|go)"
DIRECTORY_FLAGS = (
    "-C",
    "--directory",
    "--manifest-path",
    "--prefix",
    "--git-dir",
    "--cwd",
    "--dir",
)
MAX_PATH_LENGTH = 300
MAX_CODE_LENGTH = 20_000  # Only this much of a script is analysed.


class Dependency(NamedTuple):
    """Something that must be in place for a command to work.

    `kind`, `subject` and `scope` identify it, and are hashed into a stored key (see keys.py).
    """

    kind: str
    name: str  # As an error message would spell it.
    subject: str  # Its canonical spelling, such as a resolved path.
    scope: object = ""  # Whatever else must be equal for the same failure to recur.
    file: str = ""  # Writing a file of this name may satisfy it.
    command: SimpleCommand | None = None  # Filled in for the cause that finds it.
    # If it belongs to one of the machine's programs: a command that has this dependency, and that
    # names nothing in the project. Its failure is then shared with other repositories.
    generic_call: str = ""

    def has_name(self, name: str) -> bool:
        return name == self.name


def is_script_name(word: str) -> bool:
    return bool(re.fullmatch(SCRIPT_NAME, word[:MAX_PATH_LENGTH]))


def is_literal_path(word: str) -> bool:
    """Return whether `word` names one path, with no variable or glob in it."""
    return bool(word) and not isinstance(word, Expansion) and "[" not in word


def script_of(command: SimpleCommand) -> str | None:
    """Return the project's own file that `command` runs, if there is one."""
    if not command.words:
        return None
    first = command.words[0]
    is_local_executable = "/" in first and "bin/" not in first
    if is_local_executable or (command.runner and is_script_name(first)):
        return first
    takes_script = fx.unversioned_name(command) in (*programs.INTERPRETERS, "go")
    runs_inline_code_or_module = bool({"-c", "-e", "-m"} & {*command.words[1:3]})
    if not takes_script or runs_inline_code_or_module:
        return None
    return next(filter(is_script_name, command.operands[:2]), None)


def runs_code(command: SimpleCommand) -> bool:
    """Return whether `command` runs a script or an interpreter."""
    return bool(script_of(command)) or fx.unversioned_name(command) in programs.INTERPRETERS


def source_code(command: SimpleCommand, read: Reader) -> str:
    """Return the script or inline code that an interpreter runs, or "" if that is not known."""
    if script := script_of(command):
        return read(command.context.resolve(script)) or ""
    flag = "-c" if fx.unversioned_name(command) == "python" else "-e"
    return command.value_of(flag) or command.stdin or ""


def python_module_of(command: SimpleCommand) -> str | None:
    """Return `pytest` for `python -m pytest`, and None for any other form of command."""
    runs_module = fx.unversioned_name(command) == "python" and "-m" in command.words[1:4]
    return command.value_of("-m") if runs_module else None


def launch_of(command: SimpleCommand) -> list[str]:
    """Return the words that start the program: `A=1 python -m pytest` for that with arguments."""
    length = 3 if command.words[1:2] == ["-m"] and python_module_of(command) else 1
    return command.argv[: len(command.argv) - len(command.words) + length]


def environment_of(command: SimpleCommand, *variables: str) -> object:
    """Return a scope: whatever selects the program and its libraries, plus `variables`."""
    values = [command.variables.get(name) for name in ("PATH", *variables)]
    return (command.context.environment, command.runner, values)


class ProjectCommand(NamedTuple):
    """A command as a build tool or package manager reads it."""

    tool: str  # The program, without its version.
    folder: str  # Where the tool looks for its project.
    subcommand: str
    operands: list[str]  # Includes the subcommand.
    installs: bool
    project_file: str  # The usual name of the file that the tool reads, or "" if it reads none.


def as_project_command(command: SimpleCommand) -> ProjectCommand | None:
    """Return `command` as a build tool reads it, or None if a flag selects an unknown project."""
    tool, context, operands = fx.unversioned_name(command), command.context, command.operands
    if tool == "make" and (folder := command.value_of("-C")):
        context = context.enter(folder)
        operands = [operand for operand in operands if operand != folder]
    elif any(flag.startswith(DIRECTORY_FLAGS) for flag in command.flags):
        return None
    subcommand = fx.git_subcommand(command) or next(iter(operands), "")
    runs_pip = command.words[1:4] == ["-m", "pip", "install"]
    installs = runs_pip or subcommand in ("install", "i", "ci", "add")
    skips_project = bool({"-f", "-g", "--version", "--help"} & {*command.words})
    files = () if skips_project else programs.PROJECT_FILES.get(tool, ())
    return ProjectCommand(tool, context.cwd, subcommand, operands, installs, next(iter(files), ""))


def read_paths(command: SimpleCommand) -> list[str]:
    """Return the paths that must exist for `command` to work, spelled as in the command."""
    paths = [target for operator, target in command.redirects if operator == "<"]
    paths += [*_input_operands(command), script_of(command) or ""]
    return [path for path in paths if is_literal_path(path)]


def path_dependency(kind: str, name: str, path: str, scope: object = "") -> Dependency:
    """Return a dependency on the resolved `path`, which the command spells as `name`."""
    return Dependency(kind, name, path, scope, posixpath.basename(path))


def _input_operands(command: SimpleCommand) -> list[str]:
    program, operands = command.program, command.operands
    if program in programs.FILE_READERS:
        return [operand for operand in operands if not operand.lstrip("+").isdigit()]
    if program in ("cp", "mv") and "-t" not in command.flags:
        return operands[:-1]
    if program == "rm" and not any("f" in flag for flag in command.flags):
        return operands
    if program in ("sed", "awk", "grep", "rg"):
        return operands[1:][-1:]
    if program != "go" and fx.is_test(command):
        tests = [operand for operand in operands if "/" in operand or is_script_name(operand)]
        return [test.partition("::")[0] for test in tests]
    return []
