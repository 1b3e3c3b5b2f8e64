"""Running git, through GitPython, out of reach of the user's git variables."""

import os
import tempfile
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.text import one_line

# No repository's settings may make git run a program or reach a server on our behalf.
INERT = ("-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
NO_SETTINGS = ("GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1")


def git(
    directory: Path,
    *arguments: str,
    tree: Path | None = None,
    stdin: bytes = b"",
    good: range = range(1),
) -> tuple[int, bytes]:
    """The exit status and output of git, run on a git directory. Other than `good` ones raise.

    The user's own settings count only with a working `tree`, where they say what is ignored.
    """
    try:
        from git import Git, GitError
    except ImportError as error:  # GitPython looks for the program as it loads.
        raise RemindError("git is not installed") from error
    unset = [f"-u{name}" for name in os.environ if name.startswith("GIT_")]
    place = [f"--git-dir={directory}", *([f"--work-tree={tree}"] if tree else [])]
    with tempfile.TemporaryFile() as file:
        file.write(stdin)
        file.seek(0)
        try:
            status, output, errors = Git(tree or directory).execute(
                ["env", *unset, *(() if tree else NO_SETTINGS), "git", *place, *INERT, *arguments],
                istream=file,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        except GitError as error:
            raise RemindError(f"git could not be started: {one_line(str(error), 200)}") from error
    if status not in good:
        raise RemindError(f"git {arguments[0]} failed: {one_line(errors, 200)}")
    return status, output
