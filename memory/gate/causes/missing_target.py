"""The project defines no such make target, just recipe or package script."""

import os
import re
from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash import programs
from remind.bash.commands import SimpleCommand
from remind.memory.gate import probes
from remind.memory.gate.cause import QUOTE, Cause
from remind.memory.gate.dependencies import (
    Dependency,
    as_project_command,
)
from remind.memory.gate.fix_candidate import (
    FixCandidate,
)
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.workspace import Workspace

# With these flags, the script need not be in this folder's package.json.
OTHER_PACKAGE_FLAGS = {"-w", "--workspace", "--filter", "-F", "-r", "--if-present"}
# An included file, a pattern rule or a computed name could define any target.
INDIRECT_DEFINITION = r"(?m)^(-?include|import|mod) |^[^\t\n#:=]*[%$][^\n:=]*:(?!=)"


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    project = as_project_command(command)
    if not project or not project.project_file:
        return
    if project.tool in ("make", "just"):
        targets = project.operands
    elif project.tool in programs.PACKAGE_RUNNERS and OTHER_PACKAGE_FLAGS.isdisjoint(command.words):
        position = 1 if project.subcommand in ("run", "run-script") else 0
        targets = project.operands[position : position + 1]
    else:
        return
    scope = (project.tool, project.folder)
    for target in targets:
        if "=" not in target and not target.isdigit():
            yield Dependency("target", target, target, scope, project.project_file)


def probe(workspace: Workspace, dependency: Dependency, error: str) -> str | None:
    """The cause is gone once the project's files define the target. Other edits fix nothing."""
    command = dependency.command
    assert command
    folder = probes.working_directory(workspace, dependency) / (command.value_of("-C") or "")
    files = [folder / name for name in programs.PROJECT_FILES[fx.unversioned_name(command)]]
    text = "\n".join(workspace.read(str(path)) or "" for path in files)
    name = re.escape(dependency.name)
    definition = rf'(?m)^(?!\.PHONY)(?:[^#\t\n:]*[ @])?{name}(?: [^\n:]*)?:|"{name}"\s*:'
    may_use_parent_folder = not text.strip() and command.program != "make"
    is_defined = re.search(definition, text) or os.path.exists(folder / dependency.name)
    if may_use_parent_folder or is_defined:
        return None
    if re.search(INDIRECT_DEFINITION, text):
        files += [*folder.glob("*.mk"), *folder.glob("*/*.mk")]
        included = re.findall(r"(?m)^-?include +(\S+)", text)
        return workspace.stamp([*files, *(folder / name for name in included)])
    return ""


MISSING_TARGET = Cause(
    name="target",
    priority=170,
    blames="target",
    reason="There is still no target or script named `{name}`.",
    dependencies=dependencies,
    patterns=(
        rf"No rule to make target {QUOTE}([^\s']{{1,200}})'\.",
        rf"Missing script: {QUOTE}?([\w:.-]{{1,99}})",
        r"(?:Command|Script not found) \"([\w:.-]{1,99})\"",
        rf"(?i)find a script named {QUOTE}?([\w:.-]{{1,99}})",
        r"not contain recipes? `([\w:-]{1,99})`",
    ),
    probe=probe,
    invalidated_by=(fx.UNNAMED_FILES_WRITTEN,),
    is_fix=FixCandidate.corrects_name,
)
CAUSES = [MISSING_TARGET]
