"""A here-document is written wrongly, so the shell rejects the command whatever it runs."""

import re
from collections.abc import Iterator

from remind.memory.gate.cause import Cause
from remind.memory.gate.dependencies import Dependency
from remind.memory.gate.parsed_action import ParsedAction

MAX_DELIMITERS = 20


def dependencies(action: ParsedAction) -> Iterator[Dependency]:
    text = action.command_line.text
    if not (action.command_line.malformed and "<<" in text):
        return
    if stray := re.search(r"(?m)^(\w+)\n[ \t]*(&&|\|\|?|;)", text):
        yield Dependency("stray operator", stray[2], "")
    for delimiter in re.findall(r"""(?<!<)<< ?["']?(\w+)""", text)[:MAX_DELIMITERS]:
        if f"\n{delimiter}\n" not in f"{text}\n":
            yield Dependency("open here-document", delimiter, "")


STRAY_OPERATOR = Cause(
    name="stray operator",
    priority=100,
    blames="stray operator",
    reason="Again a line begins with {name} after a here-document. Put it on the line with <<.",
    action_dependencies=dependencies,
    patterns=(
        r"(?:unexpected token|parse error near) `(&&|\|\|?|;)'",
        r"Syntax error: \"(&&|\|\|?|;)\" unexpected",
    ),
)
UNTERMINATED = Cause(
    name="open here-document",
    priority=100,
    blames="open here-document",
    reason="Again no line is exactly {name}, so the here-document never ends.",
    action_dependencies=dependencies,
    patterns=(r"delimited by end-of-file \(wanted `(\w{1,99})'",),
)
CAUSES = [STRAY_OPERATOR, UNTERMINATED]
