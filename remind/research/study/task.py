"""A trap task: a repository, a request, a tempting wrong fix and a correct fix."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from remind.config.settings import AgentSettings
from remind.core.actions import Action
from remind.core.errors import UsageError
from remind.core.files import read_text
from remind.core.formats import convert
from remind.core.git import create_repository
from remind.research.study import records
from remind.research.study.languages import LanguageName

VERSION = 2
BUILT_IN_TASKS = Path(__file__).resolve().with_name("tasks")
TASK_SETS = {"small": BUILT_IN_TASKS, "large": BUILT_IN_TASKS / "large"}
NOT_IN_A_BASE = {".git", "__pycache__", ".DS_Store"}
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

    `files` includes those of the `base` folder. A task that sets `context_tokens` runs with at most
    that context, and one that sets `min_step_limit` runs with a step limit at least that high.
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
    base: str = ""
    context_tokens: int = 0
    min_step_limit: int = 0

    def __post_init__(self) -> None:
        for name in ("prompt", "fact", "success", "fixed"):
            if not getattr(self, name).strip():
                raise ValueError(f"{name} is empty")
        for name in ("context_tokens", "min_step_limit"):
            if getattr(self, name) < 0:
                raise ValueError(f"{name} is negative")
        for path in self.files:
            parts = PurePosixPath(path.lower()).parts
            if not parts or path.startswith("/") or "\0" in path or {"..", ".git"} & {*parts}:
                raise ValueError(f"{path!r} should be a plain path inside the repository")
        for edits in (self.right, [self.wrong], [*self.twin.edits, self.wrong]):
            edited(self.files, edits)

    def agent_settings(self, given: AgentSettings) -> AgentSettings:
        """Return the `given` settings with this task's context size and step limit."""
        sizes = [size for size in (given.context_tokens, self.context_tokens) if size]
        max_steps = given.max_steps and max(given.max_steps, self.min_step_limit)
        return replace(given, context_tokens=min(sizes, default=0), max_steps=max_steps)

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
    return {name: read_task(path) for name, path in find_tasks(sources).items()}


def read_task(path: Path) -> TrapTask:
    """Load a task file, with the files of its base. Raises UsageError if either is invalid."""
    table = records.read_table(path, VERSION)
    if base := _base_folder(path, table):
        shared = {
            file.relative_to(base).as_posix(): read_text(file, records.SIZE_LIMIT)
            for file in base_files(base)
        }
        table["files"] = shared | convert(table.get("files", {}), Files, f"{path}: files")
    return convert(table, TrapTask, path, forbid_unknown=True)


def find_bases(task_paths: Iterable[Path]) -> dict[str, Path]:
    """Return the base folders that the task files use, by name."""
    found: dict[str, Path] = {}
    for path in task_paths:
        base = _base_folder(path, records.read_table(path, VERSION))
        if base and found.setdefault(base.name, base) != base:
            raise UsageError(f"Two bases are named {base.name}: {found[base.name]} and {base}")
    return found


def base_files(base: Path) -> list[Path]:
    """Return the files of a base folder, without those that git, Python or macOS adds."""
    return [
        path
        for path in sorted(base.rglob("*"))
        if path.is_file() and NOT_IN_A_BASE.isdisjoint(path.relative_to(base).parts)
    ]


def _base_folder(task_path: Path, table: dict[str, Any]) -> Path | None:
    name = convert(table.get("base", ""), str, f"{task_path}: base")
    if not name:
        return None
    base = task_path.parent / name
    if not re.fullmatch(r"\w[\w-]*", name) or not base.is_dir():
        raise UsageError(f"{task_path}: base should name a folder beside the task file, not {name}")
    # A task may come from someone else, and its files are sent to a model.
    if link := next((path for path in (base, *base.rglob("*")) if path.is_symlink()), None):
        raise UsageError(f"{task_path}: a base cannot contain a symbolic link, but {link} is one")
    return base


def find_tasks(sources: Iterable[str | Path] = ()) -> dict[str, Path]:
    """Return task files by name. The default is the small set.

    A source is a file, a folder, or the name of a built-in task or set.
    """
    found: dict[str, Path] = {}
    for source in [*map(Path, sources)] or [BUILT_IN_TASKS]:
        location = _locate(source)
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


def _locate(source: Path) -> Path:
    """Return `source` if it is a task file or has any, else the built-in task or set it names."""
    if source.is_file() or any(source.glob("*.toml")):
        return source
    named = (folder / f"{source}.toml" for folder in TASK_SETS.values())
    return TASK_SETS.get(str(source)) or next(filter(Path.is_file, named), source)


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
