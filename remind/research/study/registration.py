"""Binding a design by hash, with the tasks, prompts and code that it will run."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path

import tomli_w

from remind.core.errors import UsageError
from remind.core.files import read_text
from remind.research.study import records
from remind.research.study.design import Design

FILE = "registration.toml"
SEAL = "registration.sha256"
PACKAGE = Path(__file__).parents[2]
PARTS = ("agent", "bash", "config", "core", "memory", "models", "sandbox", "research/study")


def register(folder: Path, design: Design, tasks: Mapping[str, Path]) -> str:
    """Freeze the design and copies of its tasks in a new or empty `folder`. Returns the hash."""
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(
            f"{folder} is not empty. A registration is never changed: use a new folder."
        )
    (folder / "tasks").mkdir(parents=True)
    for name, path in tasks.items():
        (folder / "tasks" / f"{name}.toml").write_bytes(path.read_bytes())
    design = replace(design, hashes=task_hashes(folder) | program_hashes())
    text = tomli_w.dumps({"version": records.VERSION, **asdict(design)})
    (folder / FILE).write_bytes(text.encode())
    seal = _digest([folder / FILE])
    (folder / SEAL).write_text(f"{seal}  {FILE}\n")
    return seal


def load(folder: Path) -> tuple[Design, str]:
    """The registered design and its hash, provided that it is as it was written."""
    if not (folder / FILE).is_file():
        raise UsageError(f"{folder} holds no {FILE}. Make one with: remind study register")
    design = records.read(folder / FILE, Design)
    seal = _digest([folder / FILE])
    if read_text(folder / SEAL).split()[:1] != [seal]:
        raise UsageError(f"{folder / FILE} has changed since it was registered.")
    return design, seal


def refuse_drift(folder: Path, design: Design) -> None:
    now = task_hashes(folder) | program_hashes()
    if drifted := sorted({name for name, _ in now.items() ^ design.hashes.items()}):
        raise UsageError(
            f"Changed since the registration: {', '.join(drifted)}. "
            "Put that back, or register anew in another folder."
        )


def task_hashes(folder: Path) -> dict[str, str]:
    return {f"tasks/{path.name}": _digest([path]) for path in sorted(folder.glob("tasks/*.toml"))}


def program_hashes() -> dict[str, str]:
    """One hash for each prompt, and one for the code of each part that an episode runs."""
    hashes = {"remind": _digest(sorted(PACKAGE.glob("*.py")))}
    for part in PARTS:
        paths = sorted((PACKAGE / part).rglob("*.*"))
        for path in paths:
            if path.suffix in (".md", ".json"):
                hashes[f"remind/{path.relative_to(PACKAGE)}"] = _digest([path])
        hashes[f"remind/{part}"] = _digest(p for p in paths if p.suffix in (".py", ".sql", ".sh"))
    return hashes


def _digest(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()
