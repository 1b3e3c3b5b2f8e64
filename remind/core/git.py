"""Run git so that neither the environment nor a repository's settings can redirect it."""

import os
import subprocess
from collections.abc import Container
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.text import one_line

# A repository's settings must not make git run a program or contact a server.
SAFE_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
NO_USER_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def run_git(
    cwd: Path,
    *arguments: str,
    git_dir: Path | None = None,
    work_tree: Path | None = None,
    user_config: bool = False,
    stdin: bytes = b"",
    ok: Container[int] = (0,),
    timeout: float | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Run git in `cwd`, without the caller's `GIT_*` variables, and capture its output.

    Git finds the repository from `cwd` unless `git_dir` is given. The user's and the system's
    settings apply only with `user_config`, which a question about ignored files or hooks needs.
    Raises RemindError if git cannot start, times out, or exits with a status that is not in `ok`.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    if not user_config:
        environment |= NO_USER_CONFIG
    command = ["git", *SAFE_OPTIONS]
    if git_dir:
        command.append(f"--git-dir={git_dir}")
    if work_tree:
        command.append(f"--work-tree={work_tree}")
    try:
        result = subprocess.run(
            [*command, *arguments],
            cwd=cwd,
            env=environment,
            input=stdin,
            capture_output=True,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise RemindError(f"git {arguments[0]} did not finish in {timeout} seconds") from None
    except OSError as error:
        if isinstance(error, FileNotFoundError) and error.filename == "git":
            raise RemindError("git is not installed") from error
        raise RemindError(f"git could not be started: {one_line(str(error), 200)}") from error
    if result.returncode not in ok:
        reason = one_line(result.stderr.decode(errors="replace"), 200)
        raise RemindError(f"git {arguments[0]} failed: {reason}")
    return result


def create_repository(root: Path, message: str, *, author: str, email: str) -> None:
    """Make `root` a git repository whose one commit, on `main`, holds the files now in it."""
    run_git(root, "init", "--quiet", "--initial-branch=main", "--template=")
    # Git reads the user's own ignore file even when it reads none of their settings.
    run_git(root, "-c", f"core.excludesFile={os.devnull}", "add", "--all")
    identity = ("-c", f"user.name={author}", "-c", f"user.email={email}")
    run_git(root, *identity, "commit", "--quiet", "--message", message)
