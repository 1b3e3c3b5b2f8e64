"""A path is written relative to the repository's root, but the shell is in a folder below it."""

import posixpath
from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.memory.gate.cause import QUOTE, WORD, Cause
from remind.memory.gate.causes import missing_file
from remind.memory.gate.dependencies import MAX_PATH_LENGTH, Dependency, is_literal_path
from remind.memory.gate.parsed_action import ParsedAction


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    """A path is suspect if it begins with the name of a folder that the shell is already in."""
    is_cd = command.program == "cd"
    # A host may keep the directory between actions, whatever `action.context` assumes.
    context = action.last_context if is_cd and command is action.commands[0] else command.context
    folders = {*context.cwd.split("/")} - {"", ".", ".."}
    scope = (command.program, fx.git_subcommand(command))
    for word in [command.words[0], *command.operands]:
        is_path = (is_cd or "/" in word) and is_literal_path(word) and len(word) < MAX_PATH_LENGTH
        if is_path and word.removeprefix("./").partition("/")[0] in folders:
            path = word.partition("::")[0].removesuffix("/...")
            # Writing a file under a folder of that name is what the agent does all the time.
            name = posixpath.basename(path)
            file = name if "." in name else ""
            yield Dependency("misplaced", path, context.resolve(word), scope, file)


def is_named(dependency: Dependency, name: str) -> bool:
    """A program may report the path as it was given, or as an absolute path."""
    given = dependency.name.removeprefix("./").rstrip("/")
    return f"/{name.removesuffix('/...').rstrip('/')}".endswith(f"/{given}")


MISPLACED_PATH = Cause(
    name="misplaced path",
    priority=115,
    blames="misplaced",
    reason="The shell is again in a subfolder, and {name} is not relative to that folder.",
    dependencies=dependencies,
    patterns=(
        *missing_file.MISSING_FILE.patterns,
        rf"(?:pathspec|ambiguous argument) {QUOTE}{WORD}{QUOTE}",
        rf"(?:stat|pattern) {WORD}: (?:directory not found|lstat|no such file)",
    ),
    is_named=is_named,
    supersedes=(missing_file.MISSING_FILE.name,),
    probe=missing_file.probe,
    invalidated_by=(fx.PROJECT_CREATED,),
    is_fix=missing_file.is_fix,
    awaitable=True,
)
CAUSES = [MISPLACED_PATH]
