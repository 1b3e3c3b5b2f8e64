"""Find instruction files and rule files, and decide which of them apply to a path."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from remind.agent.conventions.imports import find_import, import_names, without_comments
from remind.agent.conventions.sources import Sources
from remind.core.front_matter import Document
from remind.core.paths import config_dir
from remind.sandbox.approval.globs import matches_glob

MAX_INSTRUCTION_BYTES = 100_000
MAX_IMPORT_HOPS = 4
# In each group, only the first file that exists is read.
FOLDER_FILES = (
    ("AGENTS.override.md", "AGENTS.md"),
    ("CLAUDE.md",),
    (".claude/CLAUDE.md",),
    (".github/copilot-instructions.md",),
    (".cursorrules",),
    ("AGENTS.local.md",),
    ("CLAUDE.local.md",),
)
FALLBACK_FILE = "GEMINI.md"  # Read in a folder that has none of the files above.
HOME_FILES = (
    (".claude/CLAUDE.md",),
    (".codex/AGENTS.override.md", ".codex/AGENTS.md"),
    (".config/opencode/AGENTS.md",),
    (".gemini/GEMINI.md",),
    (".copilot/copilot-instructions.md",),
    (".pi/agent/AGENTS.md",),
)
# Each folder of rules, the ending of its files' names, and the field that holds their globs.
RULE_FOLDERS = (
    (".claude/rules", ".md", "paths"),
    (".cursor/rules", ".mdc", "globs"),
    (".github/instructions", ".instructions.md", "applyTo"),
)
# Instruction files in these folders were written for another project.
DEPENDENCY_FOLDERS = frozenset({".git", "node_modules", "site-packages", "vendor"})


@dataclass(frozen=True)
class Instructions:
    """The text of one file, and when it applies."""

    path: Path
    text: str
    restricted: bool
    folder: Path | None = None  # It applies only below this folder, where its globs start.
    globs: tuple[str, ...] = ()  # If there are any, it applies only to matching files.
    on_request: bool = False  # It is never sent. With a description, the model is told of it.
    description: str = ""

    def applies_to(self, file: Path) -> bool:
        if not self.folder or not file.is_relative_to(self.folder):
            return False
        name = str(file.relative_to(self.folder))
        return any(matches_glob(name, glob) for glob in self.globs)


class InstructionFiles:
    """Reads the files of each folder once, when they are first needed."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._by_folder: dict[Path, list[Instructions]] = {}
        self._users = list(self._read_users())

    def known_at_start(self) -> list[Instructions]:
        """Return the user's files and those down to the start folder, the most specific last."""
        return self._down_to(self._sources.start_dir)

    def at_start(self) -> list[Instructions]:
        known = self.known_at_start()
        return self.with_imports(each for each in known if not (each.globs or each.on_request))

    def for_path(self, path: Path) -> list[Instructions]:
        """Return everything that applies to a file or a folder of the repository."""
        is_folder = os.path.isdir(path)
        return self.with_imports(
            each
            for each in self._down_to(path if is_folder else path.parent)
            if not each.on_request and (not each.globs or (not is_folder and each.applies_to(path)))
        )

    def _down_to(self, folder: Path) -> list[Instructions]:
        root, *below = self._sources.folders_down_to(folder)
        folders = [root, *takewhile(lambda each: each.name not in DEPENDENCY_FOLDERS, below)]
        for each in folders:
            if each not in self._by_folder:
                self._by_folder[each] = list(self._read_folder(each))
        return [*self._users, *(found for each in folders for found in self._by_folder[each])]

    def _read_users(self) -> Iterator[Instructions]:
        sources = self._sources
        if not sources.use_home:
            return
        for group in ([config_dir() / "AGENTS.md"], *(sources.in_home(*it) for it in HOME_FILES)):
            yield from self._read_first(group, None, restricted=False)
        for rules in sources.in_home(".claude/rules"):
            yield from self._read_rules(rules, ".md", "paths", sources.root, restricted=False)
        # The folders between the home and the repository are the user's, up to another repository.
        home = Path.home().resolve()
        above = [folder for folder in reversed(sources.root.parents) if folder.is_relative_to(home)]
        for folder in takewhile(lambda it: it == home or not (it / ".git").exists(), above):
            yield from self._read_files(folder, restricted=False)

    def _read_folder(self, folder: Path) -> Iterator[Instructions]:
        yield from self._read_files(folder, restricted=True)
        for name, suffix, field in RULE_FOLDERS:
            yield from self._read_rules(folder / name, suffix, field, folder, restricted=True)

    def _read_files(self, folder: Path, restricted: bool) -> list[Instructions]:
        groups = ([folder / name for name in group] for group in FOLDER_FILES)
        found = [file for group in groups for file in self._read_first(group, folder, restricted)]
        return found or list(self._read_first([folder / FALLBACK_FILE], folder, restricted))

    def _read_first(
        self, paths: list[Path], folder: Path | None, restricted: bool
    ) -> Iterator[Instructions]:
        if path := next(filter(os.path.lexists, paths), None):
            text = self._sources.text(path, restricted, MAX_INSTRUCTION_BYTES)
            yield Instructions(path, without_comments(text), restricted, folder)

    def _read_rules(
        self, rules: Path, suffix: str, field: str, folder: Path, restricted: bool
    ) -> Iterator[Instructions]:
        for path in self._sources.find(rules, suffix, restricted):
            if document := self._sources.document(path, restricted, MAX_INSTRUCTION_BYTES):
                yield _rule(path, document, field, folder, restricted)

    def with_imports(self, files: Iterable[Instructions]) -> list[Instructions]:
        """Follow each file by its imports. A link or a copy of an earlier file is left out."""
        by_text: dict[str, Instructions] = {}

        def add(file: Instructions, hops: int) -> None:
            if file.text and file.text not in by_text:
                by_text[file.text] = file
                for imported in self._imports(file) if hops < MAX_IMPORT_HOPS else ():
                    add(imported, hops + 1)

        for file in files:
            add(file, 0)
        return list(by_text.values())

    def _imports(self, file: Instructions) -> Iterator[Instructions]:
        sources = self._sources
        folders = [file.path.parent, Path(os.path.realpath(file.path)).parent]
        folders += [file.folder] if file.folder and file.restricted else []
        for name in import_names(file.text):
            if path := find_import(name, folders):
                text = without_comments(sources.text(path, file.restricted, MAX_INSTRUCTION_BYTES))
                yield Instructions(path, text, file.restricted, file.folder, file.globs)
            elif name.endswith(".md"):
                sources.warn(f"{sources.name(file.path)} imports {name}, which does not exist.")


def _rule(
    path: Path, document: Document, field: str, folder: Path, restricted: bool
) -> Instructions:
    globs = tuple(glob.removeprefix("./").removeprefix("/") for glob in document.items(field))
    always = document.flag("alwaysApply") or "**" in globs or (field == "paths" and not globs)
    return Instructions(
        path,
        without_comments(document.body),
        restricted,
        folder,
        globs=() if always else globs,
        on_request=not (always or globs),
        description=document.text("description"),
    )
