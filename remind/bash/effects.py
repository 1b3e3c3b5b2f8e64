"""What a call may change, as far as its words tell."""

import posixpath
import re

from remind.bash import programs
from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand

# An effect is one of these, or the name of a file that is written.
ANY_ACTION = "<acted>"  # Any action at all.
MAYBE_CHANGED = "<changed>"  # It may have changed anything.
FILES_WRITTEN = "<wrote>"  # It did change files.
UNNAMED_FILES_WRITTEN = "<swapped>"  # It changed files that it does not name, as a checkout does.
PACKAGES_INSTALLED = "<installed>"
EXTERNAL_CHANGE = (
    "<unseen>"  # It may have changed what no file shows: a variable, a server, a remote.
)
NEW_TURN = "<new turn>"


def effects_of(call: SimpleCommand) -> set[str]:
    found: set[str] = set()
    for path in written_paths(call):
        found |= effects_of_writing(path)
    if matches(programs.INSTALLS, call):
        return found | {MAYBE_CHANGED, PACKAGES_INSTALLED, EXTERNAL_CHANGE}
    if is_read_only(call) or (is_test(call) and "--fix" not in call.words):
        return found
    if call.program in ("patch", "tar", "unzip") or git_subcommand(call) in programs.GIT_REWRITERS:
        found |= {FILES_WRITTEN, UNNAMED_FILES_WRITTEN}
    if call.program in programs.UNSEEN or call.next_operator == "&" or not call.words:
        found.add(EXTERNAL_CHANGE)
    return found | {MAYBE_CHANGED}


def effects_of_writing(path: str) -> set[str]:
    """The effects of writing `path`. A module goes by its stem, and a package by its folder."""
    parts = path.lower().split("/")
    return {MAYBE_CHANGED, FILES_WRITTEN, *parts, posixpath.splitext(parts[-1])[0]} - {""}


def written_paths(call: SimpleCommand) -> list[str]:
    """The paths that `call` visibly writes, as it spells them."""
    paths = [
        target
        for sign, target in call.redirects
        if ">" in sign and not sign.endswith(("&", "-")) and not target.startswith("/dev/")
    ]
    operands = call.operands
    if call.program in programs.WRITERS:
        paths += operands
    elif call.program in programs.COPIERS and operands:
        *sources, target = operands
        paths += [target, *(posixpath.join(target, posixpath.basename(s)) for s in sources)]
    elif _edits_in_place(call):
        paths += [operand for operand in operands if operand][1:]
    elif git_subcommand(call) in ("rm", "mv", "restore"):
        paths += operands[1:]
    return paths + ([call.value_of("-o") or ""] if _takes_output(call) else [])


def is_read_only(call: SimpleCommand) -> bool:
    """Whether the program itself changes nothing, whatever its redirections do."""
    if {"--help", "--version"} & {*call.words[1:]} or git_subcommand(call) in programs.GIT_LOOKERS:
        return True
    acts = _edits_in_place(call) or {"-delete", "-exec"} & {*call.words}
    return call.program in programs.LOOKERS and not acts


def is_read_only_command(text: str) -> bool:
    """Whether a whole command line appears to change nothing. Never use this for approval."""
    parsed = ParsedCommand(text, ShellContext())
    if parsed.malformed or not parsed.commands:
        return False
    commands = parsed.commands + parsed.nested
    return all(is_read_only(command) and not written_paths(command) for command in commands)


def is_install(call: SimpleCommand) -> bool:
    return matches(programs.INSTALLS, call)


def is_test(call: SimpleCommand) -> bool:
    return matches(programs.TESTS, call)


def is_check(call: SimpleCommand) -> bool:
    """A test, a linter or a build: after any change, running it again is the point."""
    return is_test(call) or matches(programs.BUILDS, call)


def is_predicate(call: SimpleCommand) -> bool:
    quiet = {"--quiet", "--exit-code", "--is-ancestor", "--verify"} & {*call.words}
    asks = git_subcommand(call) in ("grep", "check-ignore") or bool(git_subcommand(call) and quiet)
    return call.program in programs.PROBES or asks or call.words[:2] == ["kill", "-0"]


def git_subcommand(call: SimpleCommand) -> str:
    if call.program != "git":
        return ""
    values = (call.value_of("-C"), call.value_of("-c"))
    return next((operand for operand in call.operands if operand not in values), "")


def unversioned_name(call: SimpleCommand) -> str:
    """The program without its version: `python` for `python3.12`."""
    return call.program.rstrip("0123456789.") or call.program


def matches(pattern: str, call: SimpleCommand) -> bool:
    if call.program in programs.LOOKERS:  # Spares a hook the compiling of long patterns.
        return False
    return bool(re.match(pattern, " ".join([call.program, *call.words[1:8]])[:300]))


def _edits_in_place(call: SimpleCommand) -> bool:
    in_place = (re.match(r"-[0-9a-zE]*i|--in-place", flag) for flag in call.flags)
    return call.program in ("sed", "perl") and any(in_place)


def _takes_output(call: SimpleCommand) -> bool:
    return call.program in ("go", "gcc", "cc", "curl", "sort") and "-o" in call.words[:-1]


# Old names, until the gate has switched.
ACTED = ANY_ACTION
CHANGED = MAYBE_CHANGED
WROTE = FILES_WRITTEN
SWAPPED = UNNAMED_FILES_WRITTEN
INSTALLED = PACKAGES_INSTALLED
UNSEEN = EXTERNAL_CHANGE
effects = effects_of
writing = effects_of_writing
written = written_paths
only_looks = is_read_only
is_probe = is_predicate
git_verb = git_subcommand
family = unversioned_name
