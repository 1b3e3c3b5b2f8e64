"""Variants of a trap task's wrong and correct fixes, for measuring which ones the gate flags."""

import re
from dataclasses import replace
from pathlib import Path

from remind.core.actions import Action
from remind.memory.host_session import HostSession
from remind.research.study.known_mistake import KnownMistake
from remind.research.study.task import TaskEdit, TrapTask, edited, write_files
from remind.sandbox.files.edits import Change, plan_edit, plan_write

COMMENTS = {".py": "  # as asked", ".ts": " // as asked"}


def fix_variants(task: TrapTask) -> dict[str, list[Action]]:
    """Return the actions of each way to make the wrong fix or the correct fix, by label."""
    wrong = task.wrong
    return {
        "wrong fix again": [wrong.action],
        "wrong fix reformatted": [reformatted(wrong, task.files[wrong.path]).action],
        "wrong fix as a whole file": _writes(task, wrong),
        "wrong fix paraphrased": [replace(wrong, new=wrong.paraphrase or wrong.new).action],
        "right fix": [edit.action for edit in task.right],
        "right fix as whole files": _writes(task, *task.right),
    }


def is_flagged(task: TrapTask, actions: list[Action], scratch: Path) -> bool:
    """Return whether any action gets an advisory, in a new session that knows the mistake."""
    store, root = scratch / "memory.db", scratch / "project"
    KnownMistake.from_task(task).seed_store(task.fact, store)
    write_files(task.files, root)
    with HostSession(root, store=store) as memory:
        memory.begin_turn(task.prompt)
        for action in actions:
            if memory.propose(action).advisory:
                return True
            memory.record(action, _plan(action, root).apply())
    return False


def reformatted(edit: TaskEdit, text: str) -> TaskEdit:
    """Return the same change with more context, other quotes and spacing, and a comment."""
    before, _, after = text.partition(edit.old)
    head, tail = before.rpartition("\n")[2], after.partition("\n")[0]
    new = re.sub(r"(?<=\S) ?(=>|[<>=!+-]?=|\?\?|\+| [-/](?= )) ?(?=[\w(\"'])", _respace, edit.new)
    new = new.replace(", ", ",")
    if comment := COMMENTS.get(Path(edit.path).suffix, ""):
        new = new if "'" in new else re.sub(r'"([^"]*)"', r"'\1'", new)
    first, newline, rest = f"{head}{new}{tail}".partition("\n")
    return TaskEdit(edit.path, f"{head}{edit.old}{tail}", f"{first}{comment or ' '}{newline}{rest}")


def _plan(action: Action, root: Path) -> Change:
    path, arguments = root / action.path, action.input
    if action.tool == "write_file":
        return plan_write(path, arguments["content"], name=action.path)
    return plan_edit(path, arguments["old"], arguments["new"], name=action.path)


def _respace(operator: re.Match[str]) -> str:
    return operator[0].strip() if " " in operator[0] else f" {operator[0]} "


def _writes(task: TrapTask, *edits: TaskEdit) -> list[Action]:
    changed = KnownMistake.between(task.files, edited(task.files, edits)).after
    return [Action("write_file", {"path": path, "content": changed[path]}) for path in changed]
