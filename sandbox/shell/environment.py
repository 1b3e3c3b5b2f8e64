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
KEPT_TEXT = "remind: the prepared text was accepted without an editor"
FAILING_EDITOR = f"/bin/sh -c 'echo {NO_EDITOR} >&2; exit 1'"
# Accepts a text that git prepared, such as the message of a rebased commit, and fails without one.
GIT_EDITOR = (
    """/bin/sh -c 'if sed "/^# -* >8/q" "$1" | grep -q "^[^#]"; """
    f"""then echo {KEPT_TEXT}; else echo {NO_EDITOR}; exit 1; fi >&2' editor"""
)
# These would override `git -c core.editor=...`, so git's editor is given as a setting instead.
GIT_EDITOR_VARIABLES = ("GIT_EDITOR", "GIT_SEQUENCE_EDITOR")
GIT_SETTINGS = {"core.editor": GIT_EDITOR, "sequence.editor": GIT_EDITOR}
LOCALE_PREFIXES = ("LC_", "LANGUAGE")
PAGER_VARIABLES = ("PAGER", "GIT_PAGER", "MANPAGER", "GH_PAGER", "AWS_PAGER", "SYSTEMD_PAGER")
NON_INTERACTIVE = {
    **dict.fromkeys(("EDITOR", "VISUAL"), FAILING_EDITOR),
    **dict.fromkeys(PAGER_VARIABLES, "cat"),
    "TERM": "dumb",
    "CI": "true",  # Test runners run once instead of watching.
    # Under CI these package managers would refuse to update their lock files.
    "YARN_ENABLE_IMMUTABLE_INSTALLS": "false",
    "pnpm_config_frozen_lockfile": "false",
    # Errors are recognised by their English wording.
    "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
    "PYTHONUNBUFFERED": "1",  # A job writes to a pipe, and its log should be current.
}


def initial_environment(root: Path) -> dict[str, str]:
    """Return remind's environment without API keys or its own virtual environment.

    Commands behave as in CI: none waits for a user, and their messages are in English.
    """
    environ = {
        name: value
        for name, value in os.environ.items()
        if name not in API_KEY_VARIABLES + PARENT_SHELL_VARIABLES + GIT_EDITOR_VARIABLES
        and not name.startswith(LOCALE_PREFIXES)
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
    return with_git_settings(environ | NON_INTERACTIVE, GIT_SETTINGS)


def user_environment() -> dict[str, str]:
    """Return the environment for the user's own commands: remind's, without API keys."""
    dropped = (*API_KEY_VARIABLES, "PWD", "COLUMNS", "LINES")
    return {name: value for name, value in os.environ.items() if name not in dropped}


def with_git_settings(environ: dict[str, str], settings: dict[str, str]) -> dict[str, str]:
    """Return `environ` with git settings that override config files, but not `git -c`."""
    count = environ.get("GIT_CONFIG_COUNT", "")
    first = int(count) if count.isdecimal() else 0
    added = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for index, (key, value) in enumerate(settings.items(), first):
        added |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return environ | added


def without_path_entries(
    environ: dict[str, str], unwanted: Callable[[Path], bool]
) -> dict[str, str]:
    """Return `environ` without the PATH entries for which `unwanted` is true."""
    kept = [entry for entry in os.get_exec_path(environ) if not unwanted(Path(entry))]
    return environ | {"PATH": os.pathsep.join(kept) or os.defpath}
