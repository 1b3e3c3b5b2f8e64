"""Notes about the environment that are derived from action outcomes without a model."""

import re
from pathlib import Path

from remind.core.actions import Action, Outcome
from remind.core.text import one_line
from remind.memory.activity import ActivityLog
from remind.memory.note import NoteScope
from remind.memory.notes import Notes

VERSION_COMMAND = r"([\w./+-]{1,80}) (?:--version|-V|-version|version)(?: 2>&1)?"


def observe(
    notes: Notes, activity: ActivityLog, root: Path, action: Action, outcome: Outcome
) -> None:
    """Keep a note of the shell's directory once it changes, and of each reported tool version."""
    state = activity.state()

    def upsert(topic: str, scope: NoteScope, text: str) -> None:
        old = notes.with_topic(topic)
        origin = {"session": state.id, "step": state.step}
        if old is None:
            notes.add(text, kind="environment", scope=scope, author="gate", topic=topic, **origin)
        elif old.text != text and not old.is_user_owned:
            notes.update(old.id, by="gate", text=text, **origin)

    cwd = one_line(outcome.cwd or "", 1_000)
    if cwd and cwd != state.cwd:
        activity.set(cwd=cwd)
        if state.cwd or Path(cwd) != root:
            upsert(
                f"cwd {state.id}", "task", f"The shell is in {_describe_directory(Path(cwd), root)}"
            )
    version_query = re.fullmatch(VERSION_COMMAND, action.command.strip())
    first_line = one_line(outcome.output.strip()[:300].partition("\n")[0], 80)
    if version_query and outcome.ok and re.search(r"\d\.\d", first_line):
        upsert(f"version {version_query[1]}", "repo", f"`{version_query[1]}` is {first_line}")


def _describe_directory(cwd: Path, root: Path) -> str:
    if cwd == root:
        return "the repository's root"
    return f"{cwd.relative_to(root) if cwd.is_relative_to(root) else cwd}/"
