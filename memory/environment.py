"""Facts about the environment that code can know for certain, so no model is asked for them."""

import re
from pathlib import Path

from remind.core.actions import Action, Outcome
from remind.core.text import one_line
from remind.memory.activity import ActivityLog
from remind.memory.note import Scope
from remind.memory.notes import Notes

ASKS_VERSION = r"([\w./+-]{1,80}) (?:--version|-V|-version|version)(?: 2>&1)?"


def observe(
    notes: Notes, activity: ActivityLog, root: Path, action: Action, outcome: Outcome
) -> None:
    """Note where the shell is once it has moved, and the version that a tool reports."""
    state = activity.state()

    def keep(topic: str, scope: Scope, text: str) -> None:
        old = notes.with_topic(topic)
        where = {"session": state.id, "step": state.step}
        if old is None:
            notes.add(text, kind="environment", scope=scope, author="gate", topic=topic, **where)
        elif old.text != text and not old.is_users:
            notes.update(old.id, by="gate", text=text, **where)

    cwd = one_line(outcome.cwd or "", 1_000)
    if cwd and cwd != state.cwd:
        activity.set(cwd=cwd)
        if state.cwd or Path(cwd) != root:
            keep(f"cwd {state.id}", "task", f"The shell is in {_place(Path(cwd), root)}")
    asked = re.fullmatch(ASKS_VERSION, action.command.strip())
    answer = one_line(outcome.output.strip()[:300].partition("\n")[0], 80)
    if asked and outcome.ok and re.search(r"\d\.\d", answer):
        keep(f"version {asked[1]}", "repo", f"`{asked[1]}` is {answer}")


def _place(cwd: Path, root: Path) -> str:
    if cwd == root:
        return "the repository's root"
    return f"{cwd.relative_to(root) if cwd.is_relative_to(root) else cwd}/"
