"""Build the environment that a shell starts with."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from remind.models.providers import key_variables

API_KEY_VARIABLES = tuple(key_variables())
# These describe the shell or the terminal that remind was started from.
PARENT_SHELL_VARIABLES = (
    "PWD",
    "OLDPWD",
    "SHLVL",
    "_",
    "COLUMNS",
    "LINES",
    "COLORTERM",
    "TMUX",
    "TMUX_PANE",
)
NO_EDITOR = "remind: no editor can be opened here"
EDITOR_VARIABLES = ("EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR")
PAGER_VARIABLES = ("PAGER", "GIT_PAGER", "MANPAGER", "GH_PAGER", "AWS_PAGER", "SYSTEMD_PAGER")
NON_INTERACTIVE = {
    **dict.fromkeys(EDITOR_VARIABLES, f"/bin/sh -c 'echo {NO_EDITOR} >&2; exit 1'"),
    **dict.fromkeys(PAGER_VARIABLES, "cat"),
    "TERM": "dumb",
    "PYTHONUNBUFFERED": "1",  # A job writes to a pipe, and its log should be current.
}


def initial_environment(root: Path) -> dict[str, str]:
    """Return remind's environment without API keys or its own virtual environment.

    Editors and pagers are overridden, so that no command waits for a user.
    """
    environ = {
        name: value
        for name, value in os.environ.items()
        if name not in API_KEY_VARIABLES + PARENT_SHELL_VARIABLES
    }
    environ.pop("REMIND_SHELL", None)
    own_venv = Path(sys.prefix).resolve()
    active_venv = environ.get("VIRTUAL_ENV")
    if (
        active_venv
        and Path(active_venv).resolve() == own_venv
        and not own_venv.is_relative_to(root)
    ):
        del environ["VIRTUAL_ENV"]
        environ = without_path_entries(
            environ, lambda folder: folder.resolve().is_relative_to(own_venv)
        )
    return environ | NON_INTERACTIVE


def without_path_entries(
    environ: dict[str, str], unwanted: Callable[[Path], bool]
) -> dict[str, str]:
    """Return `environ` without the PATH entries for which `unwanted` is true."""
    kept = [entry for entry in os.get_exec_path(environ) if not unwanted(Path(entry))]
    return environ | {"PATH": os.pathsep.join(kept) or os.defpath}
