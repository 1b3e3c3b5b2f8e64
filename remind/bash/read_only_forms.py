"""Checks that prove from its arguments that a program will only read.

Approval relies on these checks, so each one rejects whatever it does not recognise.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

ArgumentCheck = Callable[[list[str]], bool]

# Some versions of sed treat a `/` inside brackets as a delimiter and others do not, so this
# pattern for a regular expression allows none there.
SED_REGEX = r"(?:[^/\\\n[]|\\[^\n]|\[\^?(?:[^]/\\\n[^]|\[:\w+:\])(?:[^]/\\\n[]|\[:\w+:\])*\])*"
SED_ADDRESS = rf"(?:\d+|\$|/{SED_REGEX}/)"
SED_PRINTING_COMMAND = (
    rf" *+(?:{SED_ADDRESS}(?:,(?:{SED_ADDRESS}|\+\d+))?!? *)?"
    rf"(?:[pdq=]|s/{SED_REGEX}/(?:[^/\\\n]|\\[^\n])*/[gpI\d]*) *(?:;|\Z)"
)


class ReadOnlyForm(NamedTuple):
    """The arguments with which a program only reads. Lists of flags are separated by spaces."""

    unsafe_flags: str = ""  # Flags that make the program write a file or run another program.
    check: ArgumentCheck | None = None  # A further condition on the arguments.
    recursive: bool = False  # The program may read everything under a folder that it is given.
    indirect_flags: str = ""  # Flags that make it follow links or read a list of file names.
    has_write_forms: bool = False  # Its other forms are ordinary changes that a user may allow.

    def accepts(self, arguments: list[str]) -> bool:
        """Return whether the program only reads when given exactly these arguments."""
        if has_flag(arguments, self.unsafe_flags):
            return False
        return self.check is None or self.check(arguments)


def has_flag(arguments: Sequence[str], flags: str) -> bool:
    """Return whether an argument may be one of `flags`, even clustered (`-ro`) or abbreviated."""
    return any(_may_be_flag(argument, flag) for argument in arguments for flag in flags.split())


def _may_be_flag(argument: str, flag: str) -> bool:
    if flag.startswith("--"):
        name = argument.partition("=")[0]
        return len(name) > len("--") and flag.startswith(name)
    letters = flag.removeprefix("-")
    if len(letters) > 1:  # A long flag with one dash, such as `-exec`.
        return argument.startswith(flag)
    return argument.startswith("-") and not argument.startswith("--") and letters in argument


def all_match(pattern: str) -> ArgumentCheck:
    """Return a check that every argument matches `pattern` in full."""
    return lambda arguments: all(re.fullmatch(pattern, each, re.DOTALL) for each in arguments)


def first_is(*choices: str) -> ArgumentCheck:
    """Return a check that the first argument is one of `choices`."""
    return lambda arguments: bool(arguments) and arguments[0] in choices


def is_empty(arguments: list[str]) -> bool:
    return not arguments


def asks_for_version(arguments: list[str]) -> bool:
    return arguments == ["--version"]


def has_no_output_operand(arguments: list[str]) -> bool:
    """Check that there is at most one operand: `uniq` and `xxd` write to their second."""
    return all_match(r"-\w+")(arguments[:-1])


def lists_git_refs(arguments: list[str]) -> bool:
    """Check that `git branch` or `git tag` lists. Without a listing flag, a name is created."""
    listing_flags = r"-l|--list|--(no-)?(contains|merged)|--points-at"
    display_flags = r"-[arv]+|-n\d*|--(all|remotes|verbose|show-current|no-color|(sort|format)=.*)"
    flags = [each for each in arguments if each.startswith("-")]
    lists = flags == arguments or any(re.fullmatch(listing_flags, flag) for flag in flags)
    return lists and all_match(f"{listing_flags}|{display_flags}")(flags)


def lists_git_remotes(arguments: list[str]) -> bool:
    return arguments in ([], ["-v"]) or arguments[0] == "get-url"


def reads_git_config(arguments: list[str]) -> bool:
    """Check that `git config` gets or lists settings, and sets none."""
    rest = [each for each in arguments if each not in ("--global", "--local", "--show-origin")]
    if rest and rest[0] in ("--get", "--get-all", "--get-regexp", "--list", "-l"):
        return all_match(r"[^-].*")(rest[1:])
    return len(rest) == 1 and bool(re.fullmatch(r"\w+\.[\w.-]+", rest[0]))


def sed_only_prints(arguments: list[str]) -> bool:
    """Check that sed only selects, substitutes and prints: no `w`, `e`, `r`, `-i` or `-f`."""
    flags = [each for each in arguments if each.startswith("-")]
    script = next((each for each in arguments if not each.startswith("-")), "")
    printing_command = re.compile(SED_PRINTING_COMMAND)
    position = 0
    while position < len(script) and (match := printing_command.match(script, position)):
        position = match.end()
    return position == len(script) and all_match(r"-[nErsz]+|--quiet")(flags)
