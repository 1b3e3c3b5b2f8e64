"""`sed -i` is written for GNU sed on a machine that has BSD sed, or the reverse."""

import re
from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand
from remind.memory.gate import probes
from remind.memory.gate.cause import Cause
from remind.memory.gate.causes.unknown_argument import names_program
from remind.memory.gate.dependencies import Dependency, environment_of
from remind.memory.gate.fix_candidate import FixCandidate
from remind.memory.gate.parsed_action import ParsedAction

IN_PLACE_FLAG = r"-[nErs]*i"
# The program and its in-place flag in a command's text, with any suffix for backups.
IN_PLACE_TEXT = rf"""\bg?sed((?: +-[nErs]+)*) +({IN_PLACE_FLAG})(\.\w+|''|""| +''| +"")?(?= )"""


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    """A suffix that is attached to the flag, as in `-i.bak`, works in both dialects."""
    if command.program != "sed":
        return
    for flag, following in zip(command.words, command.words[1:], strict=False):
        # BSD sed takes `-e` as the suffix, so `-i -e` does not fail.
        if re.fullmatch(IN_PLACE_FLAG, flag) and following != "-e":
            kind, form = ("GNU sed", "sed -i") if following else ("BSD sed", "sed -i ''")
            scope = (command.words[0], environment_of(command))
            yield Dependency(kind, form, form, scope, generic_call=f"{form} s/A/B/ FILE")


def is_fix(candidate: FixCandidate) -> bool:
    return bool(re.search(IN_PLACE_TEXT, candidate.new.source))


def apply_fix(fix: str, command: SimpleCommand) -> str:
    for fixed in ParsedCommand(fix, ShellContext()).commands:
        if worked := re.search(IN_PLACE_TEXT, fixed.source):
            replacement = rf"{fixed.program}\1 \2{worked[3] or ''}"
            return re.sub(IN_PLACE_TEXT, replacement, command.source, count=1)
    return ""


NEEDS_SUFFIX = Cause(
    name="GNU sed form",
    priority=115,
    blames="GNU sed",
    reason="This is BSD sed, whose -i needs a suffix: sed -i ''.",
    dependencies=dependencies,
    # BSD sed takes the script as the suffix, and then reports the file's name as a bad script.
    patterns=(r'sed: 1: "', "sed: -I or -i may not be used with stdin"),
    probe=probes.program,
    invalidated_by=(fx.PACKAGES_INSTALLED,),
    is_fixed_by_install=names_program,
    is_fix=is_fix,
    apply_fix=apply_fix,
    is_about_program=True,
)
REJECTS_SUFFIX = NEEDS_SUFFIX._replace(
    name="BSD sed form",
    blames="BSD sed",
    reason="This is GNU sed, whose -i takes no separate suffix.",
    # GNU sed takes the empty word as the script, and the script as a file.
    patterns=(r"sed: can't read (?:[\d,$]*[sy]\W|/.*/[a-z]|[\d,$]+[acd]).*: No such file",),
)
CAUSES = [NEEDS_SUFFIX, REJECTS_SUFFIX]
