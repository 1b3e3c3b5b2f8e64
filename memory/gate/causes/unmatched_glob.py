"""zsh rejects a command with an unquoted `*` or `?` in a flag or a URL, as matching no file."""

import re
from collections.abc import Iterator

from remind.bash.commands import Expansion, SimpleCommand
from remind.memory.gate.cause import Cause
from remind.memory.gate.dependencies import MAX_PATH_LENGTH, Dependency
from remind.memory.gate.parsed_action import ParsedAction

# The group captures the part that makes the word a pattern: the whole flag, or the URL's query.
NOT_MEANT_AS_GLOB = r"""(--[\w-]+=[^'"$\\]*\*[^'"$\\]*)|[^'"$\\?]+(\?\w+=)[^'"$\\]*"""


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    for word in command.words[1:]:
        is_unquoted = isinstance(word, Expansion) and len(word) < MAX_PATH_LENGTH
        if is_unquoted and (match := re.fullmatch(NOT_MEANT_AS_GLOB, word)):
            yield Dependency("glob", word, match[1] or match[2])


UNMATCHED_GLOB = Cause(
    name="glob",
    priority=105,
    blames="glob",
    reason="This shell expands an unquoted word such as {name} as a file pattern. Quote it.",
    dependencies=dependencies,
    patterns=(r"no matches found: (\S{1,300})",),
    is_about_program=True,
    # The shell's own error comes at once and is clear, so holding the command would save nothing.
    is_only_recalled=True,
)
CAUSES = [UNMATCHED_GLOB]
