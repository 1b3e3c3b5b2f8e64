"""Notes about the environment that are derived from action outcomes without a model."""

import re
from pathlib import Path

from remind.core.actions import Action, Outcome
from remind.core.text import one_line
from remind.memory.activity import ActivityLog
from remind.memory.note import NoteScope
from remind.memory.notes import Notes
from remind.memory.workspace import Workspace

VERSION_COMMAND = r"([\w./+-]{1,80}) (?:--version|-V|-version|version)(?: 2>&1)?"
SYSTEM_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin")


def observe(
    notes: Notes,
    activity: ActivityLog,
    workspace: Workspace | None,
    action: Action,
    outcome: Outcome,
) -> None:
    """Keep a note of the version that a `--version` command reports.

    The version of one of the machine's own programs is noted for all repositories, by its path.
    """
    query = re.fullmatch(VERSION_COMMAND, action.command.strip())
    first_line = one_line(outcome.output.strip()[:300].partition("\n")[0], 80)
    if not (query and outcome.ok and re.search(r"\d\.\d", first_line)):
        return
    path = _machine_program(workspace, query[1])
    name = path or query[1]
    text = f"`{name}` is {first_line}"
    _upsert(notes, activity, f"version {name}", "user" if path else "repo", text)


def track_directory(notes: Notes, activity: ActivityLog, root: Path, cwd: str | None) -> None:
    """Keep a note of the shell's directory, once it has changed or is not `root`."""
    cwd, previous = one_line(cwd or "", 1_000), activity.state().cwd
    if cwd and cwd != previous:
        activity.set(cwd=cwd)
        if previous or Path(cwd) != root:
            text = f"The shell is in {_describe_directory(Path(cwd), root)}"
            _upsert(notes, activity, f"cwd {activity.session}", "task", text)


def correct_directory(notes: Notes, activity: ActivityLog, root: Path, cwd: str) -> None:
    """Update the note of the shell's directory, if the session has one."""
    if notes.with_topic(f"cwd {activity.session}"):
        track_directory(notes, activity, root, cwd)


def _upsert(notes: Notes, activity: ActivityLog, topic: str, scope: NoteScope, text: str) -> None:
    old = notes.with_topic(topic)
    origin = {"session": activity.session, "step": activity.state().step}
    if old is None:
        notes.add(text, kind="environment", scope=scope, author="gate", topic=topic, **origin)
    elif old.text != text and not old.is_user_owned:
        notes.update(old.id, by="gate", text=text, **origin)


def _machine_program(workspace: Workspace | None, name: str) -> str:
    """Return the path of the system's program that `name` starts, or "".

    Without a view of the shell, its PATH is unknown: it may have activated another environment.
    """
    path = workspace.which(name) if workspace and workspace.shell else None
    return str(path) if path and str(path.parent) in SYSTEM_FOLDERS else ""


def _describe_directory(cwd: Path, root: Path) -> str:
    if cwd == root:
        return "the repository's root"
    return f"{cwd.relative_to(root) if cwd.is_relative_to(root) else cwd}/"
