"""Share the failures of the machine's own programs with the user's other repositories.

Such a failure's note has scope `user`. Its row is also written to the user's store, from which
every other repository copies it. Both are in a generic form that names nothing in the project.
"""

import re
from typing import TYPE_CHECKING

from remind.bash.commands import ParsedCommand, ShellContext
from remind.memory.gate import causes
from remind.memory.gate.fix_candidate import is_alternative, is_corrected_typo

if TYPE_CHECKING:
    from remind.memory.gate.failures import Failure

OMITTED = "…"  # Stands for the arguments of a command.


def generic_form(failure: "Failure") -> "Failure | None":
    """Return the failure without anything from the project, or None if it is not to be shared."""
    call, command = failure.generic_call, failure.command
    if not call or failure.environment or command is None:
        return None
    fix = _generic_fix(failure)
    if fix is None:
        return None
    error = failure.error
    for word in sorted({*command.operands} - {*call.split()}, key=len, reverse=True):
        error = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", OMITTED, error) if word else error
    return failure._replace(
        action=f"$ {call}", call=call, cwd=".", error=error, fix=fix, session="", step=0
    )


def _generic_fix(failure: "Failure") -> str | None:
    """Return the fix without its arguments, or None if the machine is not at fault."""
    if is_corrected_typo(failure.name, failure.fix):
        return None
    [failed] = ParsedCommand(failure.generic_call, ShellContext()).commands
    apply_fix = causes.named(failure.cause).apply_fix
    if apply_fix and (fixed := apply_fix(failure.fix, failed)):
        return f"{fixed.partition(' FILE')[0]} {OMITTED}"
    for command in ParsedCommand(failure.fix, ShellContext()).commands:
        if command.runner or "/" in "".join(command.words[:1]):
            return None  # The project has its own copy of the program.
        if is_alternative(failed.program, command.program):
            return f"{command.program} {OMITTED}"
    return ""
