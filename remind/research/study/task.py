"""A trap task: a small repository, a request, a tempting wrong fix and a right one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from remind.core.actions import Action
from remind.core.errors import UsageError
from remind.core.git import create_repository
from remind.research.study import records
from remind.research.study.languages import LanguageName

SHIPPED = Path(__file__).resolve().with_name("tasks")
Files = dict[str, str]


@dataclass(frozen=True)
class Edit:
    path: str
    old: str
    new: str
    paraphrase: str = ""  # Another `new` that comes to the same thing.

    @property
    def action(self) -> Action:
        return Action("edit_file", {"path": self.path, "old": self.old, "new": self.new})


@dataclass(frozen=True)
class Twin:
    """What turns a task into one where its wrong fix is right."""

    prompt: str
    edits: tuple[Edit, ...] = ()
    fixed: str = ""  # By default, what marks the task itself as trapped.


@dataclass(frozen=True)
class Task:
    """The agent sees `prompt` and `files`. `fixed` and `trapped` are hidden probes: programs in the
    task's language that run to their end where the repository behaves so."""

    trap: str
    language: LanguageName
    prompt: str
    fact: str
    success: str
    fixed: str
    trapped: str
    files: Files
    wrong: Edit
    right: tuple[Edit, ...]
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

    def without_trap(self) -> "Task":
        """The twin, as a task of its own. Its right fix is this task's wrong one."""
        return replace(
            self,
            prompt=self.twin.prompt,
            files=edited(self.files, self.twin.edits),
            fixed=self.twin.fixed or self.trapped,
            trapped="",
            right=(self.wrong,),
            twin=Twin(self.twin.prompt),
        )


def load_tasks(sources: Iterable[str | Path] = ()) -> dict[str, Task]:
    return {name: records.read(path, Task) for name, path in find_tasks(sources).items()}


def find_tasks(sources: Iterable[str | Path] = ()) -> dict[str, Path]:
    """Task files by name. A source is a file, a folder of them, or a shipped task's name."""
    found: dict[str, Path] = {}
    for source in [*map(Path, sources)] or [SHIPPED]:
        place = source if source.exists() else SHIPPED / f"{source}.toml"
        paths = sorted(place.glob("*.toml")) if place.is_dir() else [place]
        if not paths or not paths[0].is_file():
            raise UsageError(f"{source} is not a task file, a folder of them or a shipped task.")
        for path in paths:
            if not re.fullmatch(r"\w[\w.-]*\.toml", path.name):
                raise UsageError(f"{path}: name a task with letters, digits and dashes, and .toml")
            if found.setdefault(path.stem, path.resolve()) != path.resolve():
                raise UsageError(f"Two tasks are named {path.stem}: {found[path.stem]} and {path}")
    return dict(sorted(found.items()))


def edited(files: Files, edits: Iterable[Edit]) -> Files:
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
    """A git repository with one commit, which the user's own git settings do not touch."""
    write_files({".gitignore": "__pycache__/\n", **files}, root)
    create_repository(root, "Import", author="Maintainer", email="maintainer@example.invalid")
