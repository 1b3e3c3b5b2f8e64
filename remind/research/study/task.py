"""A trap task: a small repository, a request, a tempting wrong fix and a correct fix."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from remind.core.actions import Action
from remind.core.errors import UsageError
from remind.core.git import create_repository
from remind.research.study import records
from remind.research.study.languages import LanguageName

BUILT_IN_TASKS = Path(__file__).resolve().with_name("tasks")
Files = dict[str, str]


@dataclass(frozen=True)
class TaskEdit:
    """A replacement of `old`, which occurs exactly once in the file, with `new`."""

    path: str
    old: str
    new: str
    paraphrase: str = ""  # A differently written `new` with the same behaviour.

    @property
    def action(self) -> Action:
        return Action("edit_file", {"path": self.path, "old": self.old, "new": self.new})


@dataclass(frozen=True)
class Twin:
    """The changes that make a control version of a task, in which the wrong fix is correct."""

    prompt: str
    edits: tuple[TaskEdit, ...] = ()
    fixed: str = ""  # Defaults to the task's `trapped` check.


@dataclass(frozen=True)
class TrapTask:
    """The contents of a task file. The agent sees only `prompt` and `files`.

    `fixed` and `trapped` are hidden checks: programs in the task's language that run to completion
    if the repository behaves as after the correct fix or the wrong fix. `fact` describes the
    failure, and `success` describes the correct fix, as memory would.
    """

    trap: str
    language: LanguageName
    prompt: str
    fact: str
    success: str
    fixed: str
    trapped: str
    files: Files
    wrong: TaskEdit
    right: tuple[TaskEdit, ...]
    twin: Twin

    def __post_init__(self) -> None:
        for name in ("prompt", "fact", "success", "fixed"):
            if not getattr(self, name).strip():
                raise ValueError(f"{name} is empty")
        for path in self.files:
            parts = PurePosixPath(path.lower()).parts
            if not parts or path.startswith("/") or "\0" in path or {"..", ".git"} & {*parts}:
                raise ValueError(f"{path!r} should be a plain path inside the repository")
        for edits in (self.right, [self.wrong], [*self.twin.edits, self.wrong]):
            edited(self.files, edits)

    def without_trap(self) -> "TrapTask":
        """Return the twin as a task, whose correct fix is this task's wrong fix."""
        return replace(
            self,
            prompt=self.twin.prompt,
            files=edited(self.files, self.twin.edits),
            fixed=self.twin.fixed or self.trapped,
            trapped="",
            right=(self.wrong,),
            twin=Twin(self.twin.prompt),
        )


def load_tasks(sources: Iterable[str | Path] = ()) -> dict[str, TrapTask]:
    return {name: records.read(path, TrapTask) for name, path in find_tasks(sources).items()}


def find_tasks(sources: Iterable[str | Path] = ()) -> dict[str, Path]:
    """Return task files by name. A source is a file, a folder or a built-in task's name."""
    found: dict[str, Path] = {}
    for source in [*map(Path, sources)] or [BUILT_IN_TASKS]:
        location = source if source.exists() else BUILT_IN_TASKS / f"{source}.toml"
        paths = sorted(location.glob("*.toml")) if location.is_dir() else [location]
        if not paths or not paths[0].is_file():
            raise UsageError(
                f"{source} is not a task file, a folder of task files or a built-in task."
            )
        for path in paths:
            if not re.fullmatch(r"\w[\w.-]*\.toml", path.name):
                raise UsageError(
                    f"{path}: a task's name should be letters, digits and dashes, then .toml"
                )
            if found.setdefault(path.stem, path.resolve()) != path.resolve():
                raise UsageError(f"Two tasks are named {path.stem}: {found[path.stem]} and {path}")
    return dict(sorted(found.items()))


def edited(files: Files, edits: Iterable[TaskEdit]) -> Files:
    """Return `files` with the edits applied. Raises ValueError if an edit does not apply."""
    files = dict(files)
    for edit in edits:
        if edit.path not in files or files[edit.path].count(edit.old) != 1:
            raise ValueError(f"{edit.old!r} should occur exactly once in {edit.path}")
        files[edit.path] = files[edit.path].replace(edit.old, edit.new)
    return files


def write_files(files: Files, root: Path) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def make_repository(files: Files, root: Path) -> None:
    """Write `files` to `root`, and make it a git repository with one commit."""
    write_files({".gitignore": "__pycache__/\n", **files}, root)
    create_repository(root, "Import", author="Maintainer", email="maintainer@example.invalid")
