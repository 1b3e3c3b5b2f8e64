"""Tell an attempt to fix an error from an edit that only happened while the error was there."""

import posixpath
import re

from remind.memory.gate.edits.fingerprints import Fingerprint

# The group captures a name that the code uses and that does not exist.
UNDEFINED_NAMES = (
    r"(?:name|attribute|KeyError:|variable|Property|function|value) ['`](\w+)['`]",
    r"(\w+) is not (?:defined|a function)",
    r"undefined: (\w+)",
)
DOCUMENT_ENDINGS = (".md", ".rst")
STACK_TRACE = r"(?m)^Traceback \(most recent|^ +at .*:\d+:\d+|^goroutine \d"


def is_attempt(edit: Fingerprint, error: str, output: str) -> bool:
    """Return whether `edit` can have been meant to fix `error`, which is a line of `output`."""
    words = {word for hunk in edit.hunks for word in f"{hunk.removed} {hunk.added}".split()}
    if names := {name for pattern in UNDEFINED_NAMES for name in re.findall(pattern, error)}:
        return not names.isdisjoint(word.strip("'\"") for word in words)
    if posixpath.basename(edit.path) in output:
        return True
    # A wrong result can come from any code, but a crash names the files that were involved.
    is_crash = bool(re.search(STACK_TRACE, output)) and "assert" not in error.lower()
    return not (is_crash or edit.path.endswith(DOCUMENT_ENDINGS))
