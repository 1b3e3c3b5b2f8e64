"""What confined commands may reach: one table of paths, which `backends` has the system enforce."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from remind.config.keys import keys_file
from remind.config.settings import SandboxSettings
from remind.core import paths
from remind.sandbox.confinement.backends import PRIVATE_TMP, TMP, Access, wrapper

# Under the home folder.
KEYS = (
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store"),
    *(".netrc", ".git-credentials", ".pypirc", ".pgpass", ".vault-token"),
    *(".config/gh", ".config/gcloud", ".config/git/credentials", ".config/op"),
    *(".cargo/credentials.toml", ".cache/huggingface/token", ".terraform.d"),
    *(".claude", ".codex"),
    *(".local/share/keyrings", ".mozilla", ".config/google-chrome", ".config/chromium"),
    "Library/Keychains",
)
# A socket is an open door even on a read-only mount: Docker, D-Bus and key agents listen here.
SOCKETS = ("/run", "/var/run") if PRIVATE_TMP else ()
# Links into those folders that a system needs.
NEEDED = ("/etc/resolv.conf", "/run/current-system", "/run/opengl-driver")
# Each of these names commands that would later run unconfined.
IN_GIT = ("hooks", "config", "config.worktree", "commondir", "gitdir")
IN_REPOSITORY = (
    *(".remind", ".mcp.json", ".claude/settings.json", ".claude/settings.local.json"),
    *(".claude/hooks", ".codex", ".cursor/hooks.json", ".gemini/settings.json", ".opencode"),
)
IN_HOME = (".gitconfig", ".config/git", ".profile", ".bashrc", ".bash_profile", ".zshrc", ".zshenv")
CACHES = {
    "UV_CACHE_DIR": "uv",
    "PIP_CACHE_DIR": "pip",
    "npm_config_cache": "npm",
    "npm_package_config_node_gyp_devdir": "node-gyp",
    "pnpm_config_store_dir": "pnpm",
    "YARN_CACHE_FOLDER": "yarn",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "GOCACHE": "go",
    "CCACHE_DIR": "ccache",
}


def hidden_paths() -> tuple[Path, ...]:
    """Where keys are kept, and remind's own config and state."""
    own = (paths.config_dir(), paths.data_dir(), keys_file())  # The last may be a link.
    places = (*(Path.home() / name for name in KEYS), *own)
    return tuple(dict.fromkeys(map(real, places)))


class Confinement:
    """The rules for one repository as it stands now. The deepest rule above a path decides."""

    def __init__(self, root: Path, state: Path, tmp: Path, settings: SandboxSettings) -> None:
        self._tmp = tmp
        self._cache = _cache_folder(state) or tmp / "cache"
        self._rules: dict[Path, Access] = {Path("/"): "read"}
        if PRIVATE_TMP:
            self._rules[TMP] = "private"
        self._add("hide", *map(Path, SOCKETS))
        self._reveal(root)
        more = (root / os.path.expanduser(name) for name in settings.hidden)
        hidden = [*hidden_paths(), *map(real, (state, *more))]
        with suppress(OSError):
            paths.config_dir().mkdir(0o700, parents=True, exist_ok=True)  # Or a command might.
        self._add("hide", *hidden)
        git_dirs = _git_dirs(root)
        extra = (root / os.path.expanduser(name) for name in settings.writable)
        self._add("write", root, tmp, self._cache, *git_dirs, *extra)
        protected = [p for p in map(real, _protected(root, git_dirs)) if self.access(p) == "write"]
        self._add("read", *protected)
        self._anchor()
        self._pointers = [p for folder in git_dirs if not (p := folder / "commondir").exists()]
        # Holding each open keeps its inode number from passing to a file that replaces it.
        watched = {root, *protected, *hidden} if PRIVATE_TMP else ()
        self._held = [fd for path in watched if (fd := _hold(path)) is not None]
        self._inodes = {path: _inode(path) for path in map(str, watched)}

    @property
    def environ(self) -> dict[str, str]:
        caches = {variable: str(self._cache / name) for variable, name in CACHES.items()}
        # A hard link cannot cross mounts, and uv warns each time that it tries.
        return caches | {"TMPDIR": str(TMP if PRIVATE_TMP else self._tmp), "UV_LINK_MODE": "copy"}

    @property
    def stale(self) -> bool:
        """Whether a guarded path is new or replaced: `git config` undoes a mount that way."""
        return any(_inode(path) != inode for path, inode in self._inodes.items())

    def sweep(self) -> str:
        """Remove what would send git to another config, since no mount guards a missing file."""
        planted = [path for path in self._pointers if os.path.lexists(path) and not path.is_dir()]
        for path in planted:
            path.unlink(missing_ok=True)
        return f"The sandbox removed {planted[0]}: git's config is protected." if planted else ""

    def access(self, path: Path) -> Access:
        return next(self._rules[place] for place in (path, *path.parents) if place in self._rules)

    def wrapper(self, network: bool) -> list[str]:
        """The command line that runs a program under these rules."""
        rules = sorted(self._rules.items(), key=lambda rule: len(rule[0].parts))
        return wrapper(rules, self._tmp, network)

    def close(self) -> None:
        self.sweep()
        while self._held:
            os.close(self._held.pop())

    def _add(self, access: Access, *places: Path) -> None:
        for place in map(real, places):
            if os.path.exists(place):
                self._rules[place] = access

    def _reveal(self, root: Path) -> None:
        """Show the programs and folders in use that would vanish with /tmp or a socket folder."""
        programs = [Path(entry) for entry in os.get_exec_path() if os.path.isabs(entry)]
        prefixes = [folder.parent for folder in programs if folder.name == "bin"]
        python = (Path(sys.prefix), Path(sys.base_prefix))
        for place in (root.parent, Path.home(), *python, *prefixes, *programs, *map(Path, NEEDED)):
            for name in (Path(os.path.normpath(place)), real(place)):
                covered = name not in self._rules and self.access(name) != "read"
                leads_to_cover = self._rules.get(real(name), "read") != "read"
                if covered and not leads_to_cover and os.path.exists(name):
                    self._rules[name] = "read"

    def _anchor(self) -> None:
        """Make a mount of each writable folder above a guarded path, so that it cannot be moved."""
        for path, access in list(self._rules.items()):
            if access != "write":
                self._add("write", *(f for f in path.parents if self.access(f) == "write"))


def _cache_folder(state: Path) -> Path | None:
    with suppress(OSError):
        for folder in (state, state / "cache"):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return real(folder)
    return None


def _git_dirs(root: Path) -> tuple[Path, ...]:
    """The repository's git directories, if they agree that they are: a command can write `.git`."""
    own, common = paths.git_dirs(root)
    if own == root / ".git":
        return (own,) if own.is_dir() and not own.is_symlink() else ()
    with suppress(OSError):
        if own.parent.parent == common:
            claimed = os.fsdecode((own / "gitdir").read_bytes()).strip().removesuffix(".git")
        else:
            claimed = _git_config(own, "--file", "config", "core.worktree")
        if claimed and real(own / claimed) == root:
            return (own, common) if own.parent.parent == common else (own,)
    return ()


def _protected(root: Path, git_dirs: tuple[Path, ...]) -> Iterator[Path]:
    yield from (root / name for name in IN_REPOSITORY)
    yield from (Path.home() / name for name in IN_HOME)
    yield paths.config_dir() / "config.toml"  # It may be a link into this repository.
    if not (root / ".git").is_dir():
        yield root / ".git"
    if git_dirs:
        with suppress(OSError):
            (git_dirs[-1] / "hooks").mkdir(exist_ok=True)  # Only what exists can be mounted.
        if hooks := _git_config(root, "--path", "core.hooksPath"):
            yield root / hooks
        for folder in _nested(git_dirs[-1]):
            yield from (folder / name for name in IN_GIT)


def _nested(folder: Path) -> Iterator[Path]:
    """A git directory, and those of its worktrees and submodules."""
    if (folder / "HEAD").exists():
        yield folder
        inner = [*folder.glob("worktrees/*"), *folder.glob("modules/*")]
    else:
        inner = [*folder.glob("*")]  # A submodule's name may have slashes.
    for path in inner:
        if not path.is_symlink():
            yield from _nested(path)


def _git_config(folder: Path, *arguments: str) -> str:
    try:
        asked = subprocess.run(["git", "config", *arguments], cwd=folder, capture_output=True)
    except OSError:
        return ""
    return os.fsdecode(asked.stdout).strip()


def real(path: Path | str) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of symlinks."""
    return Path(os.path.realpath(path))


def _hold(path: Path) -> int | None:
    try:
        return os.open(path, getattr(os, "O_PATH", os.O_RDONLY))
    except OSError:
        return None


def _inode(path: str) -> int | None:
    return os.stat(path).st_ino if os.access(path, os.F_OK) else None
