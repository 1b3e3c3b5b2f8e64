"""The text given to `patch` or `git apply` is not a valid unified diff."""

import re
from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.memory.gate.cause import Cause
from remind.memory.gate.dependencies import Dependency
from remind.memory.gate.parsed_action import ParsedAction


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    """Two common faults match any patch that has them. Any other matches only the same text."""
    text, program = command.stdin, command.program
    applies_patch = program == "patch" or fx.git_subcommand(command) == "apply"
    if not (text and applies_patch):
        return
    if text.lstrip().startswith("*** Begin Patch"):
        yield Dependency("patch", "`*** Begin Patch` is not unified diff", "envelope", program)
    elif re.search(r"(?m)^@@(?! -\d)", text):
        yield Dependency("patch", "`@@` has no line numbers", "bare hunk", program)
    else:
        yield Dependency("patch", "it is the same text", text, command.words)


MALFORMED_PATCH = Cause(
    name="patch",
    priority=190,
    blames="patch",
    reason="This patch has the same fault: {name}.",
    dependencies=dependencies,
    patterns=(
        "unrecognized input",
        "No valid patches in input",
        "(?:corrupt|malformed) patch",
        "[Oo]nly garbage",
        "patch fragment without header",
    ),
)
CAUSES = [MALFORMED_PATCH]
