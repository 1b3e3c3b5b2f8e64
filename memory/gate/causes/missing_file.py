"""A file or folder that the action reads or runs does not exist."""

import os
import re
import time
from collections.abc import Iterator

from remind.bash import programs
from remind.bash.commands import ShellContext, SimpleCommand
from remind.memory.gate.action_result import ActionResult
from remind.memory.gate.cause import ANY_CHANGE, QUOTE, WORD, Cause
from remind.memory.gate.dependencies import (
    Dependency,
    path_dependency,
    read_paths,
    script_of,
)
from remind.memory.gate.failures import Failure
from remind.memory.gate.fix_candidate import (
    MIN_SIMILARITY,
    FixCandidate,
    normalise,
    similarity,
)
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.workspace import Workspace

DAY = 86_400


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    resolve, program = command.context.resolve, command.words[0]
    if "/" in program:
        yield path_dependency("file", program, resolve(program))
    scope = "cd" if command.program == "cd" else ""
    for name in read_paths(command):
        yield path_dependency("file", name, resolve(name), scope)


def read_tool_dependencies(parsed: ParsedAction) -> Iterator[Dependency]:
    if parsed.action.kind == "read" and parsed.action.path:
        path = parsed.action.path
        yield path_dependency("file", path, parsed.context.resolve(path))


def detect_read_tool_error(result: ActionResult) -> str | None:
    """Each host words its read tool's error differently, and may not name the file."""
    action = result.parsed.action
    if action.kind != "read" or not action.path:
        return None
    is_missing = re.search(r"(?i)no such file|not exist|not found", result.output[:300])
    return result.error if is_missing else None


def is_named(dependency: Dependency, name: str) -> bool:
    """An interpreter may report its script by an absolute path."""
    is_script = dependency.command is not None and dependency.name == script_of(dependency.command)
    is_full_path = name.endswith(f"/{dependency.name.removeprefix('./')}")
    return name == dependency.name or (is_script and is_full_path)


def probe(workspace: Workspace, dependency: Dependency, error: str) -> str | None:
    is_unknown = dependency.subject.startswith("$")
    return None if is_unknown or os.path.exists(workspace.path(dependency.subject)) else ""


def is_fix(candidate: FixCandidate) -> bool:
    """The same command with a file of a similar name."""
    name = normalise(candidate.name)
    has_similar = any(similarity(name, word) > MIN_SIMILARITY for word in candidate.new_words)
    was_the_program = candidate.name == candidate.old.words[0]
    return has_similar and (was_the_program or candidate.old_program == candidate.new_program)


def is_obsolete(failure: Failure, workspace: Workspace) -> bool:
    """The file exists now, or a single attempt to read it was made over a day ago."""
    if os.path.exists(workspace.path(ShellContext(failure.cwd).resolve(failure.name))):
        return True
    program = failure.call.partition(" ")[0]
    only_read = not program or program in programs.READ_ONLY_PROGRAMS
    return only_read and failure.streak == 1 and failure.at < time.time() - DAY


MISSING_FILE = Cause(
    name="file",
    priority=120,
    blames="file",
    reason="{name} still does not exist.",
    dependencies=dependencies,
    action_dependencies=read_tool_dependencies,
    patterns=(
        rf"(?<![^\s'\"`‘]){WORD}{QUOTE}?: (?:\[Errno 2\] )?No such file or directory",
        rf"no such file or directory: {WORD}",
        rf"file or directory not found: {WORD}",
        rf"can't cd to {WORD}",
        rf"cannot open {QUOTE}?{WORD}{QUOTE}?(?: for reading)?: No such file",
        rf"Cannot find module {QUOTE}{WORD}{QUOTE}",
        rf"(?m): {WORD}: not found$",
    ),
    is_named=is_named,
    detect=detect_read_tool_error,
    probe=probe,
    invalidated_by=ANY_CHANGE,
    is_fix=is_fix,
    awaitable=True,
    is_obsolete=is_obsolete,
)
CAUSES = [MISSING_FILE]
