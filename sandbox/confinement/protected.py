"""List the files that make git, remind or another agent run programs outside the sandbox."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from remind.core import paths
from remind.core.errors import RemindError
from remind.core.git import run_git

# A test checks that these lists cover the hooks of every agent in `remind.hosts`.
PROTECTED_IN_REPOSITORY = (
    *(".remind", ".mcp.json", ".claude/settings.json", ".claude/settings.local.json"),
    *(".claude/hooks", ".codex", ".cursor/hooks.json", ".cursor/mcp.json", ".gemini/settings.json"),
    *(".opencode", "opencode.json", "opencode.jsonc", ".github/hooks", ".pi/extensions"),
)
PROTECTED_IN_HOME = (
    *(".gitconfig", ".config/git"),
    *(".profile", ".bashrc", ".bash_profile", ".zshrc", ".zshenv"),
    *(".claude/settings.json", ".codex/hooks.json", ".copilot/hooks", ".cursor/hooks.json"),
    *(".config/opencode/plugins", ".pi/agent/extensions"),
)
PATH_SETTINGS = r"^(core\.hookspath|include(if\..*)?\.path)$"


def protected_paths(root: Path) -> list[Path]:
    """Return the protected paths, existing or not, apart from the git directories' own config.

    Symbolic links in them are not resolved.
    """
    found = [
        *(root / name for name in PROTECTED_IN_REPOSITORY),
        *(Path.home() / name for name in PROTECTED_IN_HOME),
        paths.config_dir() / "config.toml",  # It may be a link into this repository.
        paths.git_dirs(root)[1] / "hooks",
        *_named_by_git_settings(root),
    ]
    linked_hooks = [hook for folder in found if os.path.isdir(folder) for hook in _links_in(folder)]
    return found + linked_hooks


def _named_by_git_settings(root: Path) -> Iterator[Path]:
    """Yield the folder of hooks and the included config files that git's settings name."""
    with suppress(RemindError):  # There is no such setting, or git cannot run.
        arguments = ("config", "--null", "--show-origin", "--path", "--get-regexp", PATH_SETTINGS)
        fields = os.fsdecode(run_git(root, *arguments, user_config=True).stdout).split("\0")
        for origin, setting in zip(fields[:-1:2], fields[1::2], strict=True):
            key, _, name = setting.partition("\n")
            origin_folder = (root / origin.removeprefix("file:")).parent
            if name:
                yield (root if key == "core.hookspath" else origin_folder) / name


def _links_in(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if path.is_symlink()]
    except OSError:
        return []
