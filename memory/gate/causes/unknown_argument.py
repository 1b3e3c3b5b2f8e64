"""A program does not know a flag, a subcommand or a field, or takes no operands after `--`."""

import re
import shlex
from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash import programs
from remind.bash.commands import SimpleCommand
from remind.bash.traits import Trait
from remind.memory.gate import probes
from remind.memory.gate.cause import ANY_CHANGE, QUOTE, WORD, Cause
from remind.memory.gate.dependencies import Dependency, environment_of, script_of
from remind.memory.gate.failures import Failure
from remind.memory.gate.fix_candidate import FixCandidate
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.workspace import Workspace

MAX_FIELDS = 40
GIT_CONFIGS = (".git/config", "~/.gitconfig")
# An installer's subcommand, or a local folder or file whose contents are unknown.
NOT_A_PACKAGE = r"install|i|add|sync|upgrade|update|link|tool|pip|[.~/].*|.*\.(txt|whl|deb|tgz)"
PYTHON_TOOL = r"\b(python|pytest|mypy|uv run|poetry run)"


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    """Each argument is identified together with the words that select the parser that reads it."""
    parser, arguments = _split(command)
    prefix = "own " if _runs_project_code(command) else ""
    scope = environment_of(command)

    def generic(*words: str) -> str:
        return shlex.join([*parser, *words]) if _runs_machine_program(command) else ""

    for word in arguments[: _subcommand_depth(command)]:
        if not re.fullmatch(r"[a-z][a-z:_-]*", word):
            break
        parser = [*parser, word]
        yield Dependency(f"{prefix}subcommand", word, " ".join(parser), scope)
    for field in (command.value_of("--json") or "").split(",")[:MAX_FIELDS]:
        if field.isidentifier():
            yield Dependency(
                "field",
                field,
                " ".join([*parser, field]),
                scope,
                generic_call=generic("--json", field),
            )
    # An edit that mentions a flag may add it, unless the program is known not to be the project's.
    is_editable = not (command.program in programs.PROGRAMS and _runs_machine_program(command))
    for word in arguments:
        if word == "--":
            parser = [*parser, word]
            yield Dependency("separator", word, " ".join(parser), scope, generic_call=generic())
        elif word.startswith("-") and word.strip("-"):
            flag = word.partition("=")[0]
            subject, file = " ".join([*parser, flag]), flag if is_editable else ""
            yield Dependency(
                f"{prefix}flag", flag, subject, scope, file, generic_call=generic(flag)
            )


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


def _runs_machine_program(command: SimpleCommand) -> bool:
    """Return whether the program is found on PATH, and takes no plug-ins from the project."""
    is_local = _runs_project_code(command) or command.runner or "/" in command.words[0]
    is_extensible = programs.lookup(command.program).has(Trait.CHECKER, Trait.INTERPRETER)
    return not (is_local or is_extensible)


def changes_program(failure: Failure, install: SimpleCommand) -> bool:
    """Return whether `install` may have replaced the program that failed, or added a plug-in."""
    command = failure.command
    if command and _runs_machine_program(command):
        return names_program(failure, install)
    return not (re.search(PYTHON_TOOL, failure.call) and fx.installs_into_project(install))


def names_program(failure: Failure, install: SimpleCommand) -> bool:
    """Return whether `install` names the program or what it lacked, or may install anything."""
    command = failure.command
    if command is None or fx.installs_into_project(install):
        return False
    packages = [word for word in install.operands if not re.fullmatch(NOT_A_PACKAGE, word)]
    names = (command.program, failure.name)
    return not packages or any(name in package for name in names for package in packages)


def is_flag_named(dependency: Dependency, name: str) -> bool:
    """An error may omit the dashes, and getopt names one letter of a cluster such as `-oP`."""
    flag = dependency.name
    is_in_cluster = len(name) == 1 and flag[1] != "-" and name in flag
    return is_in_cluster or name.lstrip("-") == flag.lstrip("-")


def probe(workspace: Workspace, dependency: Dependency, error: str) -> str:
    """Stamp the program, and whatever can give it more arguments."""
    command = dependency.command
    assert command
    if _may_be_editable_install(workspace, dependency):
        return f"{workspace.state()}"
    if not _runs_machine_program(command):
        return probes.installation(workspace, dependency, error)
    paths = probes.executable(workspace, dependency)
    if dependency.kind == "subcommand":
        # git and cargo accept any program such as `git-name` as a subcommand, and git has aliases.
        plugin = workspace.which(f"{command.program}-{dependency.name}")
        paths += [plugin] if plugin else []
        paths += [workspace.path(name) for name in GIT_CONFIGS if command.program == "git"]
    return workspace.stamp(paths)


def _may_be_editable_install(workspace: Workspace, dependency: Dependency) -> bool:
    assert dependency.command
    paths = probes.executable(workspace, dependency)
    is_in_repository = any(path.is_relative_to(workspace.root) for path in paths)
    return is_in_repository and not fx.is_check(dependency.command)


def changes_only_fields(candidate: FixCandidate) -> bool:
    old, new = candidate.old, candidate.new
    return new.words[:3] == old.words[:3] and "--json" in new.flags


def drops_operands(candidate: FixCandidate) -> bool:
    words = candidate.old.words
    return "--" in words and candidate.new.words == words[: words.index("--")]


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
    probe=probe,
    invalidated_by=(fx.PACKAGES_INSTALLED,),
    is_fixed_by_install=changes_program,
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
        r"\w: (-\w): invalid option",  # A builtin of bash, such as `declare -A` in version 3.2.
    ),
    is_named=is_flag_named,
    probe=probe,
    invalidated_by=(fx.PACKAGES_INSTALLED,),
    is_fixed_by_install=changes_program,
    is_about_program=True,
)
FIELD = FLAG._replace(
    name="field",
    blames="field",
    reason="The program is the same, so it still has no field {name}.",
    patterns=(rf"Unknown JSON field: {QUOTE}{WORD}{QUOTE}",),
    is_named=Dependency.has_name,
    is_fix=changes_only_fields,
)
SEPARATOR = FLAG._replace(
    name="separator",
    blames="separator",
    reason="The program is the same, so it still takes no operands after `--`.",
    patterns=(r"accepts (?:at most )?\d+ arg",),
    is_fix=drops_operands,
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
    is_about_program=False,
)
CAUSES = [SUBCOMMAND, FLAG, FIELD, SEPARATOR, OWN_SUBCOMMAND, OWN_FLAG]
