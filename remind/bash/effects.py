"""Estimate from its words what a command changes. This guides advice, and never grants approval."""

import posixpath
import re
from functools import cache

from remind.bash import programs
from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand
from remind.bash.traits import Program, Trait

# An effect is one of these constants, or a part of the path of a file that was written.
ANY_ACTION = "<acted>"  # An action of any kind ran.
MAYBE_CHANGED = "<changed>"  # The action may have changed anything.
FILES_WRITTEN = "<wrote>"
UNNAMED_FILES_WRITTEN = "<swapped>"  # Files that the command does not name, as in a checkout.
PACKAGES_INSTALLED = "<installed>"
PROJECT_CREATED = "<created>"  # As by `git init` or `cargo new`.
EXTERNAL_CHANGE = "<unseen>"  # A change that no file shows: a variable, a server or a remote.
NEW_TURN = "<new turn>"  # The user sent another message.

# Only the start of a command is matched against a pattern, which bounds the time that it takes.
MAX_MATCHED_WORDS = 8
MAX_MATCHED_CHARACTERS = 300
# With one of these flags, a git subcommand answers a question with its exit status.
GIT_PREDICATE_FLAGS = {"--quiet", "--exit-code", "--is-ancestor", "--verify"}
CREATES_PROJECT = r"(cmake|\S*configure|\S+( \S+)? (init|new|create|clone)|git worktree add)( |$)"
FIXING_WORD = r"(?<![a-z/])((auto)?fix|write|apply|format|fmt|update|accept|bless)(?![a-z=.])|^-u$"


def effects_of(command: SimpleCommand) -> set[str]:
    """Return the effects that `command` may have. The set is empty if it changes nothing."""
    effects: set[str] = set()
    for path in written_paths(command):
        effects |= effects_of_writing(path)
    if _matches(command, CREATES_PROJECT):
        effects.add(PROJECT_CREATED)
    if is_install(command):
        return effects | {MAYBE_CHANGED, PACKAGES_INSTALLED, EXTERNAL_CHANGE}
    if is_read_only(command) or (is_test(command) and not fixes_files(command)):
        return effects
    if _has_trait(command, Trait.WRITES_UNNAMED_FILES):
        effects |= {FILES_WRITTEN, UNNAMED_FILES_WRITTEN}
    in_background = command.next_operator == "&"
    only_assigns = not command.words
    if _has_trait(command, Trait.EXTERNAL_EFFECTS) or in_background or only_assigns:
        effects.add(EXTERNAL_CHANGE)
    return effects | {MAYBE_CHANGED}


def effects_of_writing(path: str) -> set[str]:
    """Return the effects of writing `path`.

    They include the file's stem and its folders, which are the names of a module and its packages.
    """
    parts = path.lower().split("/")
    return {MAYBE_CHANGED, FILES_WRITTEN, *parts, posixpath.splitext(parts[-1])[0]} - {""}


def written_paths(command: SimpleCommand) -> list[str]:
    """Return the paths that `command` visibly writes, spelled as in the command."""
    paths = [target for operator, target in command.redirects if _writes_file(operator, target)]
    program, operands = programs.lookup(command.program), command.operands
    if program.has(Trait.WRITES_OPERANDS):
        paths += operands
    elif program.has(Trait.WRITES_LAST_OPERAND) and operands:
        *sources, target = operands  # The target may be a file or a folder.
        paths += [target, *(posixpath.join(target, posixpath.basename(s)) for s in sources)]
    elif _edits_in_place(command):
        paths += [operand for operand in operands if operand][1:]  # The first is the script.
    elif _git_row(command).has(Trait.WRITES_OPERANDS):
        paths += operands[1:]
    if program.has(Trait.OUTPUT_FLAG) and (output := command.value_of("-o")) is not None:
        paths.append(output)
    return paths


def is_read_only(command: SimpleCommand) -> bool:
    """Return whether the program appears to change nothing. Its redirections are not considered."""
    if {"--help", "--version"} & {*command.words[1:]}:
        return True
    if subcommand := git_subcommand(command):
        row, arguments = _git_row(command), command.words[command.words.index(subcommand) + 1 :]
        return row.has(Trait.INSPECTS) or _has_read_only_form(row, arguments)
    program = programs.lookup(command.program)
    if program.has(Trait.INSPECTS):
        return not (_edits_in_place(command) or {"-delete", "-exec"} & {*command.words})
    return _has_read_only_form(program, command.words[1:])


def is_read_only_command(text: str) -> bool:
    """Return whether a whole command line, redirections included, appears to change nothing."""
    parsed = ParsedCommand(text, ShellContext())
    if parsed.malformed or not parsed.commands:
        return False
    commands = parsed.commands + parsed.nested
    return all(is_read_only(command) and not written_paths(command) for command in commands)


def has_one_effect(text: str) -> bool:
    """Return whether at most one command in the line changes anything, and it runs only once."""
    parsed = ParsedCommand(text, ShellContext())
    commands = parsed.commands + parsed.nested
    changing = [each for each in commands if written_paths(each) or not is_read_only(each)]
    return parsed.is_straight_line and len(changing) <= 1


def is_install(command: SimpleCommand) -> bool:
    """Return whether `command` installs packages or creates a virtual environment."""
    return _matches(
        command,
        rf"(python\S* -m |uv )?(pip\S*|{_any_of(Trait.INSTALLER)})"
        r"( -\S+| tool| mod| component| global)* "
        r"(install|i|ci|add|sync|get|tidy|download|upgrade|update|link|enable|venv)( |$)"
        r"|(yarn|bundle|virtualenv .*)$"
        r"|python\S* (-m (venv|ensurepip)|setup\.py)",
    )


def installs_into_project(command: SimpleCommand) -> bool:
    """Return whether an installation adds only the project's libraries, and nothing to PATH."""
    subcommand = next(iter(command.operands), "")
    if command.program in programs.PACKAGE_RUNNERS:
        return not {"-g", "--global", "global", "link"} & {*command.words}
    return command.program in programs.COMPILERS and subcommand != "install"


def is_test(command: SimpleCommand) -> bool:
    """Return whether `command` runs tests, a linter or a type checker."""
    test_script = r"\S*((?<![a-z])|run)(tests?|check)[\w-]*\.\w+"
    return _matches(
        command,
        rf"(python\S* (-\S+ )*)?({_any_of(Trait.CHECKER)}|{test_script})( |$)"
        rf"|({_any_of(Trait.TEST_SUBCOMMAND)}) (test|vet|check|clippy|nextest)"
        rf"|({_any_of(Trait.TASK_RUNNER)})( -\S+| run)* \S*(test|check|lint)"
        r"|ruff check|node --test",
    )


def fixes_files(command: SimpleCommand) -> bool:
    """Return whether a test or a linter is asked to rewrite files, as by `--fix` or `lint:fix`."""
    words = command.flags + (command.operands if command.program in programs.TASK_RUNNERS else [])
    return any(re.search(FIXING_WORD, word[:MAX_MATCHED_CHARACTERS]) for word in words)


def is_check(command: SimpleCommand) -> bool:
    """Return whether `command` is a test, a linter or a build, which is rerun after any change."""
    return is_test(command) or _matches(
        command,
        rf"({_any_of(Trait.BUILDER)})( |$)"
        rf"|({_any_of(Trait.BUILD_SUBCOMMAND)}|{_any_of(Trait.TASK_RUNNER)})"
        r"( -\S+| run)* \S*(build|compile|fmt)",
    )


def is_predicate(command: SimpleCommand) -> bool:
    """Return whether exit status 1 from `command` means "no", as with grep, and not an error."""
    if git_subcommand(command) and GIT_PREDICATE_FLAGS & {*command.words}:
        return True
    return _has_trait(command, Trait.PREDICATE) or command.words[:2] == ["kill", "-0"]


def git_subcommand(command: SimpleCommand) -> str:
    """Return `log` for `git -C src log`, or an empty string if the program is not git."""
    if command.program != "git":
        return ""
    option_values = (command.value_of("-C"), command.value_of("-c"))
    return next((operand for operand in command.operands if operand not in option_values), "")


def unversioned_name(command: SimpleCommand) -> str:
    """Return the program's name without its version: `python` for `python3.12`."""
    return command.program.rstrip("0123456789.") or command.program


def _git_row(command: SimpleCommand) -> Program:
    return programs.lookup(f"git {git_subcommand(command)}")


def _has_trait(command: SimpleCommand, trait: Trait) -> bool:
    return programs.lookup(command.program).has(trait) or _git_row(command).has(trait)


def _has_read_only_form(program: Program, arguments: list[str]) -> bool:
    return program.read_only is not None and program.read_only.accepts(arguments)


def _writes_file(operator: str, target: str) -> bool:
    copies_or_closes_descriptor = operator.endswith(("&", "-"))
    return ">" in operator and not copies_or_closes_descriptor and not target.startswith("/dev/")


def _edits_in_place(command: SimpleCommand) -> bool:
    if not programs.lookup(command.program).has(Trait.IN_PLACE_FLAG):
        return False
    return any(re.match(r"-[0-9a-zE]*i|--in-place", flag) for flag in command.flags)


@cache
def _any_of(trait: Trait) -> str:
    """Return a regular expression that matches the name of any program with `trait`."""
    return "|".join(map(re.escape, sorted(programs.names_with(trait))))


def _matches(command: SimpleCommand, pattern: str) -> bool:
    """Match `pattern` against the program's name and first arguments, joined by spaces."""
    if command.program in programs.READ_ONLY_PROGRAMS:  # Saves a hook from compiling the pattern.
        return False
    start = " ".join([command.program, *command.words[1:MAX_MATCHED_WORDS]])
    return bool(re.match(pattern, start[:MAX_MATCHED_CHARACTERS]))
