"""A program does not know a flag or a subcommand."""

import re
from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash import programs
from remind.bash.commands import SimpleCommand
from remind.memory.gate import probes
from remind.memory.gate.cause import ANY_CHANGE, QUOTE, WORD, Cause
from remind.memory.gate.dependencies import Dependency, environment_of, script_of
from remind.memory.gate.fix_candidate import FixCandidate
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.workspace import Workspace


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    """Each argument is identified together with the words that select the parser that reads it."""
    parser, arguments = _split(command)
    prefix = "own " if _runs_project_code(command) else ""
    scope = environment_of(command)
    for word in arguments[: _subcommand_depth(command)]:
        if not re.fullmatch(r"[a-z][a-z:_-]*", word):
            break
        parser = [*parser, word]
        yield Dependency(f"{prefix}subcommand", word, " ".join(parser), scope)
    for word in arguments:
        if word == "--":
            parser = [*parser, word]
        elif word.startswith("-") and word.strip("-"):
            flag = word.partition("=")[0]
            yield Dependency(f"{prefix}flag", flag, " ".join([*parser, flag]), scope, flag)


def _split(command: SimpleCommand) -> tuple[list[str], list[str]]:
    """Return the words that name the program, script or module, and the arguments that it gets."""
    words = command.words
    if script := script_of(command):
        return [command.context.resolve(script)], words[words.index(script) + 1 :]
    if words[1:2] == ["-m"]:
        return words[:3], words[3:]
    subcommand = fx.git_subcommand(command)
    if subcommand and words[1] in ("-C", "-c", "--no-pager"):
        return words[:1], words[words.index(subcommand, 1) :]
    return words[:1], words[1:]


def _subcommand_depth(command: SimpleCommand) -> int:
    if command.program in programs.READ_ONLY_PROGRAMS:
        return 0
    return 1 if command.program == "git" else 2


def _runs_project_code(command: SimpleCommand) -> bool:
    """Return whether any edit in the repository might change which arguments `command` takes."""
    compiles = command.program in programs.COMPILERS and command.words[1:2] == ["run"]
    if script_of(command) or compiles or command.program in programs.TASK_RUNNERS:
        return True
    may_be_local = bool(command.runner) or "/" in command.words[0] or command.words[1:2] == ["-m"]
    return may_be_local and not fx.is_test(command)


def is_flag_named(dependency: Dependency, name: str) -> bool:
    """An error may omit the dashes, and getopt names one letter of a cluster such as `-oP`."""
    flag = dependency.name
    is_in_cluster = len(name) == 1 and flag[1] != "-" and name in flag
    return is_in_cluster or name.lstrip("-") == flag.lstrip("-")


def probe_flag(workspace: Workspace, dependency: Dependency, error: str) -> str:
    if _may_be_editable_install(workspace, dependency):
        return f"{workspace.state()}"
    return probes.installation(workspace, dependency, error)


def probe_subcommand(workspace: Workspace, dependency: Dependency, error: str) -> str:
    assert dependency.command
    if _may_be_editable_install(workspace, dependency):
        return f"{workspace.state()}"
    paths = probes.installation_paths(workspace, dependency)
    # git and cargo accept any program such as `git-name` as a subcommand.
    plugin = workspace.which(f"{dependency.command.program}-{dependency.name}")
    return workspace.stamp([*paths, plugin] if plugin else paths)


def _may_be_editable_install(workspace: Workspace, dependency: Dependency) -> bool:
    assert dependency.command
    paths = probes.executable(workspace, dependency)
    is_in_repository = any(path.is_relative_to(workspace.root) for path in paths)
    return is_in_repository and not fx.is_check(dependency.command)


SUBCOMMAND = Cause(
    name="subcommand",
    priority=180,
    blames="subcommand",
    reason="The program is the same, so `{name}` is still unknown.",
    dependencies=dependencies,
    patterns=(
        rf"(?i)(?:unknown|unrecogni[sz]ed|no such) (?:sub)?command:? {QUOTE}?([\w:-]{{1,99}})",
        rf"{QUOTE}{WORD}{QUOTE} is not a \w+ command",
        rf"(?m)^go (?:\w+ )?{WORD}: unknown command",
        rf"invalid choice: {QUOTE}{WORD}{QUOTE}",
    ),
    probe=probe_subcommand,
    invalidated_by=(fx.PACKAGES_INSTALLED,),
    is_fix=FixCandidate.corrects_name,
)
FLAG = Cause(
    name="flag",
    priority=180,
    blames="flag",
    reason="The program is the same, so it still does not know {name}.",
    dependencies=dependencies,
    patterns=(
        rf"(?i)(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|bad|no such) (?:shorthand )?"
        rf"(?:option|flag|switch|argument)s?:? (?:-- )?{QUOTE}?([\w-]{{1,99}})",
        r"flag provided but not defined: (-[\w-]{1,99})",
    ),
    is_named=is_flag_named,
    probe=probe_flag,
    invalidated_by=(fx.PACKAGES_INSTALLED,),
)
# In the project's own code, any edit may add the argument.
OWN_SUBCOMMAND = SUBCOMMAND._replace(
    name="own subcommand",
    blames="own subcommand",
    reason="Nothing has changed, so it has no `{name}`.",
    probe=probes.whole_repository,
    invalidated_by=ANY_CHANGE,
)
OWN_FLAG = FLAG._replace(
    name="own flag",
    blames="own flag",
    reason="Nothing has changed, so it still does not know {name}.",
    probe=probes.whole_repository,
    invalidated_by=ANY_CHANGE,
)
CAUSES = [SUBCOMMAND, FLAG, OWN_SUBCOMMAND, OWN_FLAG]
