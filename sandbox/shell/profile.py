"""Explain a "command not found" for a name that only the user's shell profile provides.

The agent's shell loads no profile, because a profile may prompt, print, start programs or redefine
common commands. Version managers such as nvm and conda are functions that a profile defines.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from remind.core.errors import UsageError
from remind.core.files import read_text

PROFILES = (
    *(".bashrc", ".bash_profile", ".bash_aliases", ".profile"),
    *(".zshrc", ".zprofile", ".zshenv", ".config/fish/config.fish"),
)
NOT_FOUND = re.compile(r"^bash: (?:line \d+: )?([\w.:+-]+): command not found$", re.M)
SOURCED_FILE = re.compile(r"""(?:^|[\s;&\\])(?:source|\.)\s+["']?([^\s"';]+)""")
MAX_FILES = 30


def explain_missing_command(output: str, is_hidden: Callable[[Path], bool]) -> str:
    """Return where the profile mentions a command that `output` reports as missing, or ""."""
    for name in dict.fromkeys(NOT_FOUND.findall(output)):
        mention = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
        for path, number, line in _profile_lines(is_hidden):
            # The line is not quoted, because a profile often holds tokens.
            if mention.search(line):
                return (
                    f"This shell does not load the user's shell profile, which mentions {name} at "
                    f"{path}:{number}. Run or source its definition here; it then stays defined."
                )
    return ""


def _profile_lines(is_hidden: Callable[[Path], bool]) -> Iterator[tuple[Path, int, str]]:
    """Yield each line, except comments, of the profiles and of the files that they source."""
    paths = [Path.home() / name for name in PROFILES]
    for path in paths:  # The list grows as sourced files are found.
        if not os.path.isfile(path) or is_hidden(Path(os.path.realpath(path))):
            continue
        with suppress(UsageError):
            for number, line in enumerate(read_text(path).splitlines(), 1):
                if line.lstrip().startswith("#"):
                    continue
                yield path, number, line
                for name in SOURCED_FILE.findall(line):
                    sourced = Path.home() / os.path.expanduser(os.path.expandvars(name))
                    if sourced not in paths and len(paths) < MAX_FILES:
                        paths.append(sourced)
