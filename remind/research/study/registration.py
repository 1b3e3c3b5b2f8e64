"""Preregistration: save a study's design with hashes of its tasks, prompts and code."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path

import tomli_w

from remind.core.errors import UsageError
from remind.core.files import read_text
from remind.research.study import records
from remind.research.study.design import Design
from remind.research.study.task import BUILT_IN_TASKS, base_files, find_bases

VERSION = 2
REGISTRATION_FILE = "registration.toml"
DIGEST_FILE = "registration.sha256"
PACKAGE_DIR = Path(__file__).parents[2]
HASHED_PACKAGES = (
    "agent",
    "bash",
    "config",
    "core",
    "memory",
    "models",
    "sandbox",
    "research/study",
)


def register(folder: Path, design: Design, tasks: Mapping[str, Path]) -> str:
    """Save the design, its tasks and their bases in a new or empty `folder`. Return its hash."""
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(
            f"{folder} is not empty. A registration cannot be changed: use a new folder."
        )
    bases = find_bases(tasks.values())
    (folder / "tasks").mkdir(parents=True)
    for base in bases.values():
        for path in base_files(base):
            copy = folder / "tasks" / path.relative_to(base.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes())
    for name, path in tasks.items():
        (folder / "tasks" / f"{name}.toml").write_bytes(path.read_bytes())
    design = replace(design, hashes=task_hashes(folder) | program_hashes())
    text = tomli_w.dumps({"version": VERSION, **asdict(design, dict_factory=_without_none)})
    (folder / REGISTRATION_FILE).write_bytes(text.encode())
    digest = _hash_files([folder / REGISTRATION_FILE])
    (folder / DIGEST_FILE).write_text(f"{digest}  {REGISTRATION_FILE}\n")
    return digest


def load(folder: Path) -> tuple[Design, str]:
    """Return the registered design and its hash. Raises UsageError if the file was modified."""
    if not (folder / REGISTRATION_FILE).is_file():
        raise UsageError(
            f"{folder} has no {REGISTRATION_FILE}. Create one with: remind study register"
        )
    design = records.read(folder / REGISTRATION_FILE, Design, VERSION)
    digest = _hash_files([folder / REGISTRATION_FILE])
    if read_text(folder / DIGEST_FILE).split()[:1] != [digest]:
        raise UsageError(
            f"{folder / REGISTRATION_FILE} has changed since it was registered. "
            "The study cannot be run or analysed. Restore the original file, "
            "or register a new study in another folder."
        )
    return design, digest


def verify_unchanged(folder: Path, design: Design) -> None:
    """Raise UsageError if a task, a prompt or the code has changed since the registration."""
    current = task_hashes(folder) | program_hashes()
    if changed := sorted({name for name, _ in current.items() ^ design.hashes.items()}):
        raise UsageError(
            f"Changed since the registration: {', '.join(changed)}. "
            "Restore the original, or register a new study in another folder."
        )


def task_hashes(folder: Path) -> dict[str, str]:
    """Return one hash for each registered task file, and one for each file of their bases."""
    paths = sorted(folder.glob("tasks/*.toml"))
    for base in sorted(filter(Path.is_dir, folder.glob("tasks/*"))):
        paths += base_files(base)
    return {path.relative_to(folder).as_posix(): _hash_files([path]) for path in paths}


def program_hashes() -> dict[str, str]:
    """Return one hash for each prompt, and one for each package that an episode runs."""
    hashes = {"remind": _hash_files(sorted(PACKAGE_DIR.glob("*.py")))}
    for package in HASHED_PACKAGES:
        found = sorted((PACKAGE_DIR / package).rglob("*.*"))
        paths = [path for path in found if BUILT_IN_TASKS not in path.resolve().parents]
        for path in paths:
            if path.suffix in (".md", ".json"):
                hashes[f"remind/{path.relative_to(PACKAGE_DIR)}"] = _hash_files([path])
        hashes[f"remind/{package}"] = _hash_files(
            p for p in paths if p.suffix in (".py", ".sql", ".sh")
        )
    return hashes


def _without_none(items: list[tuple[str, object]]) -> dict[str, object]:
    """Return a table for TOML, which has no null."""
    return {key: value for key, value in items if value is not None}


def _hash_files(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()
