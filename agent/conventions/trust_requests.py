"""List everything in a repository that waits for the user's trust."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from remind.agent.conventions.catalog import Catalog
from remind.agent.conventions.expansion import expand
from remind.config import trust
from remind.config.settings import Settings
from remind.core.errors import RemindError
from remind.core.git import run_git
from remind.core.text import printable

NESTED_FILES = ("*AGENTS*.md", "*CLAUDE*.md", "*GEMINI.md")


@dataclass(frozen=True)
class TrustRequest:
    name: str
    what: str  # What is ignored until it is trusted.
    text: str  # What the user must review.
    file: Path | None = None  # The repository's file; None if `text` lists places outside it.
    places: tuple[Path, ...] = ()

    def accept(self, root: Path) -> None:
        if self.file:
            trust.trust(root, self.file, self.text)
        for place in self.places:
            trust.trust_place(root, place)


def trust_requests(root: Path, start_dir: Path, *, search: bool = False) -> list[TrustRequest]:
    """With `search`, also read what a session reads late: nested files, rules and commands."""
    requests = []
    for path in trust.pending(root):
        name = str(path.relative_to(root))
        what = f"{trust.describe_restricted(path)} in {name}"
        requests.append(TrustRequest(name, what, trust.content(path), path))
    if places := _outside_places(Catalog(root, start_dir, Settings()), search):
        text = "\n".join(printable(str(place)) for place in places)
        what = "the links and imports that lead to these files"
        requests.append(TrustRequest("files outside the repository", what, text, places=places))
    return requests


def _outside_places(catalog: Catalog, search: bool) -> tuple[Path, ...]:
    root = catalog.sources.root
    catalog.instructions.at_start()
    prompts, _ = catalog.prompts, catalog.subagents
    if search:
        for prompt in prompts.values():
            expand(prompt, "", catalog.sources)
        catalog.instructions.with_imports(catalog.instructions.known_at_start())
        with suppress(RemindError):  # It is not a git repository.
            listed = run_git(root, "ls-files", "-zco", "--exclude-standard", "--", *NESTED_FILES)
            for name in filter(None, os.fsdecode(listed.stdout).split("\0")):
                catalog.instructions.for_path(root / name)
    return tuple(catalog.sources.untrusted)
