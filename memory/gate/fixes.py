"""Telling a fix from an unrelated success."""

import posixpath
import re
import shlex
from difflib import SequenceMatcher

from remind.bash import effects as fx
from remind.bash import programs
from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand
from remind.memory.gate.causes import CAUSES
from remind.memory.gate.failures import Failure
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.gate.shell_tracker import runnable

# Programs that do the same job.
KIN = (
    {"npm", "pnpm", "yarn", "bun"},
    {"pip", "uv", "poetry", "conda"},
    {"rg", "grep", "ag", "egrep"},
    {"fd", "find"},
    {"tree", "ls", "find"},
    {"node", "tsx", "ts-node", "bun", "deno"},
    {"sh", "bash", "zsh"},
    {"docker", "podman", "docker-compose"},
)
# Flags that make a check pass by checking less.
NARROWING = ("-k", "-m", "-t", "-run", "--deselect", "--ignore", "--skip", "--co")
# Flags that hold a program back, however they are misspelt, and flags that overrule its safeguards.
CAUTIOUS = r"-+(dry|check|no-?op|no-?act|no-?clobber|simul|preview|pretend|what-?if|interactive|n$)"
FORCEFUL = r"--(force|no-verify|hard|insecure|break-system)|-[a-z]?f[a-z]?$"


def variant(failure: Failure, attempt: ParsedAction) -> str:
    """The command of `attempt`, if it did what the failed call set out to do, in another way."""
    failed = ParsedCommand(failure.call, ShellContext(failure.cwd, failure.environment)).calls
    if not failed or not failed[0].words or _edits_code(attempt.calls):
        return ""
    if failure.action == f"$ {attempt.action.command}" and not _way_here(failure, attempt):
        return ""
    for call in attempt.calls:
        if (
            call.words
            and not _is_bolder(failed[0], call)
            and _stands_in(failure, failed[0], call, attempt)
        ):
            return runnable(" && ".join([*_way_here(failure, attempt), attempt.action.command]))
    return ""


def step(failure: Failure, command: str, *, alone: bool) -> str:
    """`command`, the last change before the failed action worked, if that is what mended it."""
    calls = ParsedCommand(command, ShellContext()).calls
    effects: set[str] = set().union(*map(fx.effects, calls))
    if _edits_code(calls):
        return ""
    cause = CAUSES[failure.cause]
    if fx.INSTALLED in effects and (alone or fx.INSTALLED in cause.lifted_by):
        return command
    if fx.WROTE in effects:
        named = {failure.file, *re.findall(r"[\w.-]+", failure.error.lower())}
        return command if effects & named and (alone or not cause.passing) else ""
    return command if alone and not any(map(fx.git_verb, calls)) else ""


def _edits_code(calls: list[SimpleCommand]) -> bool:
    """Changing the code, or setting it aside, is no recipe for the next time."""
    return any(
        call.stdin is not None
        or (call.program in ("sed", "perl", "echo", "printf") and bool(fx.written(call)))
        or fx.git_verb(call) in ("stash", "checkout", "restore", "reset")
        for call in calls
    )


def _is_bolder(old: SimpleCommand, new: SimpleCommand) -> bool:
    """Whether `new` got its way by dropping a precaution. One key would run that again."""

    def has(call: SimpleCommand, pattern: str) -> bool:
        return any(re.match(pattern, flag) for flag in call.flags)

    careless = has(old, CAUTIOUS) and not has(new, CAUTIOUS)
    forced = has(new, FORCEFUL) and not has(old, FORCEFUL)
    return (careless or forced) and not fx.only_looks(new)


def _stands_in(
    failure: Failure, old: SimpleCommand, new: SimpleCommand, attempt: ParsedAction
) -> bool:
    if failure.cause in ("decoding", "encoding") or len(old.words) < 3 and old.words[-1] == "-":
        return new.words == old.words
    asks = {"--version", "--help", "-V", "-h", "show", "list", "--dry-run"} & {*new.words}
    slip = len(old.words) == len(new.words) and all(map(_misspells, old.words, new.words))
    if not slip and (asks - {*old.words} or fx.only_looks(new) and not fx.only_looks(old)):
        return False
    if fx.matches(programs.INSTALLS, new) != fx.matches(programs.INSTALLS, old):
        return False
    before, after = _gist(old), _gist(new)
    if CAUSES[failure.cause].need in ("action", "wait"):
        # With no cause to go by, all that was asked for must still be asked for.
        extra = [word for word in new.words[1:] if _plain(word) not in before]
        narrower = any(w.startswith(NARROWING) or w[:1] != "-" for w in extra) and fx.is_check(old)
        prepared = fx.CHANGED in attempt.effects_before(new) and not attempt.drafts
        differs = new.argv != old.argv or new.place[:2] != old.place[:2] or prepared
        return differs and not narrower and {*before} <= {*after} and _starts(new, before[0])
    if failure.cause in ("program", "tool", "permission", "interpreter", "project", "module"):
        name = before[0] if failure.cause in ("program", "tool", "project") else failure.name
        if failure.cause == "module" and name not in before:
            return fx.family(new) == fx.family(old) and old.operands == new.operands
        if _starts(new, _plain(name)) and (not fx.only_looks(old) or before[0] == after[0]):
            return True
    if failure.cause == "file":
        alike = (SequenceMatcher(None, _plain(failure.name), word).ratio() > 0.8 for word in after)
        return any(alike) and (failure.name == old.words[0] or before[0] == after[0])
    kin = before[0] == after[0] or any({before[0], after[0]} <= group for group in KIN)
    kin |= failure.cause == "program" and _misspells(before[0], after[0])
    kept = [_plain(word) for word in old.operands if word != failure.name]
    if failure.cause in ("target", "subcommand", "own subcommand"):
        kin &= any(_misspells(failure.name, word) for word in new.operands)
    return kin and {*kept} <= {*after}


def _misspells(typed: str, meant: str) -> bool:
    """Whether they differ by no more than a slip of the fingers."""
    close = abs(len(typed) - len(meant)) < 2 and SequenceMatcher(None, typed, meant).ratio() >= 0.8
    return close or sorted(typed) == sorted(meant)


def _gist(call: SimpleCommand) -> list[str]:
    return [_plain(word) for word in call.words]


def _plain(word: str) -> str:
    name = posixpath.basename(word.rstrip("/"))
    return re.sub(r"^(python|pip)[\d.]+$", r"\1", name)


def _starts(call: SimpleCommand, name: str) -> bool:
    """Whether `call` runs `name`: itself, or through an interpreter or a package manager."""
    gist = _gist(call)
    launches = fx.family(call) in programs.INTERPRETERS | programs.PACKAGE_RUNNERS | {"uv", "go"}
    return gist[0] == name or launches and name in gist[1:4]


def _way_here(failure: Failure, attempt: ParsedAction) -> list[str]:
    """What earlier steps did to the shell since the failure, which the fix must do as well."""
    cwd, environment, _ = attempt.place
    steps = [environment] if environment and environment != failure.environment else []
    if cwd != failure.cwd and not attempt.action.command.startswith("cd "):
        comparable = not (cwd + failure.cwd).count("$") and cwd[0] != "/" != failure.cwd[0]
        steps.append(
            f"cd {shlex.quote(posixpath.relpath(cwd, failure.cwd) if comparable else cwd)}"
        )
    return steps
