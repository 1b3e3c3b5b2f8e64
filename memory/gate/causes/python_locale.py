"""Python code reads or prints text that the locale's encoding cannot represent."""

import posixpath
import re
from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.memory.gate import probes
from remind.memory.gate.cause import Cause
from remind.memory.gate.dependencies import (
    MAX_CODE_LENGTH,
    Dependency,
    environment_of,
    python_module_of,
    source_code,
)
from remind.memory.gate.fix_candidate import FixCandidate
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.workspace import Workspace

# Both rules are narrow guesses from the code's text. In the recorded runs they gave two advisories,
# one of which was wrong.
LOCALE_VARIABLES = ("LANG", "LC_ALL", "LC_CTYPE", "PYTHONUTF8", "PYTHONIOENCODING")
READ_WITHOUT_ENCODING = r"""read_text\(\)|\bopen\([^,()]{1,200}(, ?["']r["'])?\)"""
QUOTED_FILE_NAME = r"""["']([\w/.-]{1,200}\.[a-z]{1,4})["']"""


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    if fx.unversioned_name(command) != "python" or python_module_of(command):
        return
    code = source_code(command, action.read)
    scope = (command.words[0], environment_of(command, *LOCALE_VARIABLES))
    if name := guess_file_read_without_encoding(code[:MAX_CODE_LENGTH]):
        path = command.context.resolve(name)
        yield Dependency("decoding", name, path, scope, posixpath.basename(name))
    if may_print_non_ascii(code):
        yield Dependency("encoding", command.program, "", scope)


def guess_file_read_without_encoding(code: str) -> str | None:
    """If `code` reads any text without naming an encoding, return the first file that it names."""
    if not re.search(READ_WITHOUT_ENCODING, code):
        return None
    name = re.search(QUOTED_FILE_NAME, code)
    return name[1] if name else None


def may_print_non_ascii(code: str) -> bool:
    """Return whether `code` calls `print` and has a non-ASCII character anywhere."""
    return "print(" in code and not code.isascii()


def probe(workspace: Workspace, dependency: Dependency, error: str) -> str:
    paths = probes.executable(workspace, dependency)
    if dependency.subject:
        paths.append(workspace.path(dependency.subject))
    values = [workspace.environ.get(name) for name in LOCALE_VARIABLES]
    return f"{workspace.stamp(paths)} {values}"


DECODING = Cause(
    name="decoding",
    priority=200,
    blames="decoding",
    reason="It again reads {name} without naming an encoding.",
    dependencies=dependencies,
    patterns=("UnicodeDecodeError: '(?:ascii|charmap|utf-8)' codec",),
    probe=probe,
    is_fix=FixCandidate.has_same_words,
)
ENCODING = DECODING._replace(
    name="encoding",
    blames="encoding",
    reason="It again prints characters that the locale cannot encode.",
    patterns=("UnicodeEncodeError: '(?:ascii|charmap|latin-1)' codec",),
)
CAUSES = [DECODING, ENCODING]
