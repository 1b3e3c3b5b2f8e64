"""Tell a fix from an unrelated success. Each cause's `is_fix` adds its own test to these."""

import posixpath
import re
import shlex
from itertools import pairwise

from remind.bash import effects as fx
from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand
from remind.memory.gate import causes
from remind.memory.gate.failures import OUTSIDE_SANDBOX, Failure
from remind.memory.gate.fix_candidate import FixCandidate, is_typo
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.gate.shell_tracker import offerable_fix

# Flags that restrain a program (even if misspelt), and flags that override its safeguards.
CAUTIOUS_FLAG = (
    r"-+(dry|check|no-?op|no-?act|no-?clobber|simul|preview|pretend|what-?if|interactive|n$)"
)
FORCEFUL_FLAG = r"--(force|no-verify|hard|insecure|break-system)|-[a-z]?f[a-z]?$"
QUERY_WORDS = {"--version", "--help", "-V", "-h", "show", "list", "--dry-run"}


def replacement_fix(failure: Failure, parsed: ParsedAction) -> str:
    """Return the action as a fix if it did the failed command's job in another way, or else ""."""
    old = failure.command
    is_only_a_form = causes.named(failure.cause).apply_fix is not None  # It is never run as it is.
    if not old or (_edits_code(parsed.commands) and not is_only_a_form):
        return ""
    setup = _shell_setup(failure, parsed)
    remark = f"  {OUTSIDE_SANDBOX}" if parsed.action.outside else ""
    if failure.action == f"$ {parsed.action.command}" and not setup:
        return offerable_fix(parsed.action.command + remark) if remark else ""
    for new in parsed.commands:
        if new.words and _replaces(failure, old, new, parsed):
            return offerable_fix(" && ".join([*setup, _essential_part(parsed, new)]) + remark)
    return ""


def _essential_part(parsed: ParsedAction, command: SimpleCommand) -> str:
    """Return the action's text, without the commands that only look around or follow `command`."""
    commands, index = parsed.commands, parsed.commands.index(command)
    earlier = commands[:index]
    needed = [each for each in earlier if fx.effects_of(each) or each.program in ("cd", "pushd")]
    is_followed = any(each.next_operator != "|" for each in commands[index:-1])
    if len(needed) == len(earlier) and not is_followed:
        return parsed.action.command
    kept = [*needed, command]
    reads_pipe = any(a.next_operator == "|" and b in kept for a, b in pairwise(commands))
    uses_files = any(">&" not in sign for each in kept for sign, _ in each.redirects)
    if reads_pipe or uses_files or not parsed.command_line.is_straight_line:
        return parsed.action.command
    return " && ".join(each.source for each in kept)


def preparation_fix(failure: Failure, change: str, *, is_only_change: bool) -> str:
    """Return `change`, the last command before the failed action worked, if it is the fix."""
    commands = ParsedCommand(change, ShellContext()).commands
    if _edits_code(commands):
        return ""
    cause = causes.named(failure.cause)
    effects: set[str] = set().union(*map(fx.effects_of, commands))
    installing_helps = is_only_change or fx.PACKAGES_INSTALLED in cause.invalidated_by
    if fx.PACKAGES_INSTALLED in effects and installing_helps:
        return change
    if fx.FILES_WRITTEN in effects:
        blamed_names = {failure.file, *re.findall(r"[\w.-]+", failure.error.lower())}
        is_unambiguous = is_only_change or not cause.is_transient
        return change if is_unambiguous and effects & blamed_names else ""
    return change if is_only_change and not any(map(fx.git_subcommand, commands)) else ""


def _replaces(
    failure: Failure, old: SimpleCommand, new: SimpleCommand, parsed: ParsedAction
) -> bool:
    if _drops_precaution(old, new) or _changes_purpose(old, new):
        return False
    candidate = FixCandidate(failure.name, old, new, parsed)
    # The words of `python -` say nothing about its job, so there is nothing else to compare.
    if len(old.words) < 3 and old.words[-1] == "-":
        return candidate.has_same_words()
    return causes.named(failure.cause).is_fix(candidate)


def _edits_code(commands: list[SimpleCommand]) -> bool:
    """Editing code, or discarding edits, cannot be repeated as a fix the next time."""
    return any(
        command.stdin is not None
        or (command.program in ("sed", "perl", "echo", "printf") and fx.written_paths(command))
        or fx.git_subcommand(command) in ("stash", "checkout", "restore", "reset")
        for command in commands
    )


def _drops_precaution(old: SimpleCommand, new: SimpleCommand) -> bool:
    """Such a command is never offered, because the user can run a fix with one key."""

    def has_flag(command: SimpleCommand, pattern: str) -> bool:
        return any(re.match(pattern, flag) for flag in command.flags)

    drops_caution = has_flag(old, CAUTIOUS_FLAG) and not has_flag(new, CAUTIOUS_FLAG)
    adds_force = has_flag(new, FORCEFUL_FLAG) and not has_flag(old, FORCEFUL_FLAG)
    return (drops_caution or adds_force) and not fx.is_read_only(new)


def _changes_purpose(old: SimpleCommand, new: SimpleCommand) -> bool:
    """Return whether `new` only investigates, or whether just one of the two installs packages."""
    if fx.is_install(new) != fx.is_install(old):
        return True
    corrects_typo = len(old.words) == len(new.words) and all(map(is_typo, old.words, new.words))
    adds_query = bool(QUERY_WORDS.intersection(new.words).difference(old.words))
    becomes_read_only = fx.is_read_only(new) and not fx.is_read_only(old)
    return (adds_query or becomes_read_only) and not corrects_typo


def _shell_setup(failure: Failure, parsed: ParsedAction) -> list[str]:
    """Return the commands that repeat what happened to the shell's state since the failure."""
    cwd, environment, _ = parsed.context
    setup = [environment] if environment and environment != failure.environment else []
    if cwd != failure.cwd and not parsed.action.command.startswith("cd "):
        comparable = not any("$" in path or path.startswith("/") for path in (cwd, failure.cwd))
        folder = posixpath.relpath(cwd, failure.cwd) if comparable else cwd
        setup.append(f"cd {shlex.quote(folder)}")
    return setup
