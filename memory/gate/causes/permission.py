"""A file's permissions do not let the command read, write or run it."""

import os
from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.memory.gate.cause import QUOTE, WORD, Cause
from remind.memory.gate.dependencies import (
    Dependency,
    is_literal_path,
    path_dependency,
    read_paths,
)
from remind.memory.gate.fix_candidate import (
    FixCandidate,
)
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.workspace import Workspace


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    resolve, program = command.context.resolve, command.words[0]
    if "/" in program:
        scope = ("run", command.runner)
        yield Dependency("access", program, resolve(program), scope, command.program)
    written = [path for path in fx.written_paths(command) if is_literal_path(path)]
    for access, names in (("read", read_paths(command)), ("write", written)):
        for name in names:
            if name != program:
                yield path_dependency("access", name, resolve(name), (access, command.runner))


def probe(workspace: Workspace, dependency: Dependency, error: str) -> str | None:
    path = workspace.path(dependency.subject)
    is_program = dependency.command is not None and dependency.name == dependency.command.words[0]
    if is_program and workspace.which(str(path)):
        return None
    return workspace.stamp([path if os.path.exists(path) else path.parent])


PERMISSION = Cause(
    name="permission",
    priority=130,
    blames="access",
    reason="The permissions of {name} have not changed.",
    dependencies=dependencies,
    patterns=(
        rf"(?<![^\s'\"`‘]){WORD}{QUOTE}?: (?:\[Errno 13\] )?Permission denied",
        rf"permission denied: {WORD}",
    ),
    probe=probe,
    invalidated_by=(fx.UNNAMED_FILES_WRITTEN,),
    is_fix=FixCandidate.reruns_dependency,
)
CAUSES = [PERMISSION]
