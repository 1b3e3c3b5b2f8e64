"""The variables that a shell starts with."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from remind.models.providers import key_variables

SECRETS = tuple(key_variables())
# These describe the shell or the terminal that remind was started from.
STALE = ("PWD", "OLDPWD", "SHLVL", "_", "COLUMNS", "LINES", "COLORTERM", "TMUX", "TMUX_PANE")
NO_EDITOR = "remind: no editor can be opened here"
EDITORS = ("EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR")
PAGERS = ("PAGER", "GIT_PAGER", "MANPAGER", "GH_PAGER", "AWS_PAGER", "SYSTEMD_PAGER")
UNATTENDED = {
    **dict.fromkeys(EDITORS, f"/bin/sh -c 'echo {NO_EDITOR} >&2; exit 1'"),
    **dict.fromkeys(PAGERS, "cat"),
    "TERM": "dumb",
    "PYTHONUNBUFFERED": "1",  # A job writes to a pipe, and its log should be current.
}


def inherited(root: Path) -> dict[str, str]:
    """Ours, without model keys or remind's own virtual environment, and fit to run unattended."""
    environ = {name: value for name, value in os.environ.items() if name not in SECRETS + STALE}
    environ.pop("REMIND_SHELL", None)
    own = Path(sys.prefix).resolve()
    active = environ.get("VIRTUAL_ENV")
    if active and Path(active).resolve() == own and not own.is_relative_to(root):
        del environ["VIRTUAL_ENV"]
        environ = off_path(environ, lambda folder: folder.resolve().is_relative_to(own))
    return environ | UNATTENDED


def off_path(environ: dict[str, str], unwanted: Callable[[Path], bool]) -> dict[str, str]:
    """`environ` without those folders on its PATH."""
    kept = [entry for entry in os.get_exec_path(environ) if not unwanted(Path(entry))]
    return environ | {"PATH": os.pathsep.join(kept) or os.defpath}
