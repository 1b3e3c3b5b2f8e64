"""Find Agent Skills and custom commands, which are both prompts with a name."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from remind.agent.conventions.sources import Sources
from remind.core.front_matter import Document
from remind.core.text import one_line

MAX_DESCRIPTION = 1_536
VALID_NAME = re.compile(r"\w[\w.:-]{0,99}")
SKILL_FOLDERS = [
    f".{agent}/skills" for agent in ("agents", "claude", "codex", "cursor", "gemini", "github")
]
PROJECT_SKILLS = [*SKILL_FOLDERS, ".opencode/skills", ".pi/skills"]
HOME_SKILLS = [*SKILL_FOLDERS, ".config/opencode/skills", ".copilot/skills", ".pi/agent/skills"]
PROJECT_COMMANDS = [".claude/commands", ".cursor/commands", ".gemini/commands"]
HOME_COMMANDS = [*PROJECT_COMMANDS, ".codex/prompts", ".pi/agent/prompts"]


@dataclass(frozen=True)
class NamedPrompt:
    """A skill or a custom command."""

    name: str
    path: Path
    restricted: bool
    document: Document
    is_skill: bool
    first_argument: int = 0  # The N for which `$N` is the first argument.

    @property
    def description(self) -> str:
        document = self.document
        summary = document.text("description") or document.body.partition("\n")[0].lstrip("# ")
        return one_line(f"{summary} {document.text('when_to_use')}", MAX_DESCRIPTION)

    @property
    def for_model(self) -> bool:
        return self.is_skill and not self.document.flag("disable-model-invocation")

    @property
    def for_user(self) -> bool:
        return self.document.flag("user-invocable", default=True)


def find_prompts(sources: Sources) -> dict[str, NamedPrompt]:
    """Return them by name. A skill beats a command, and the project's beats the user's."""
    by_name: dict[str, NamedPrompt] = {}
    for prompt in (*_skills(sources), *_commands(sources)):
        by_name.setdefault(prompt.name, prompt)
    return by_name


def _skills(sources: Sources) -> Iterator[NamedPrompt]:
    for folder, restricted in sources.locations(PROJECT_SKILLS, HOME_SKILLS):
        for path in sources.find(folder, "SKILL.md", restricted):
            if document := sources.document(path, restricted):
                name = document.text("name")
                name = name if VALID_NAME.fullmatch(name) else _name_from([path.parent.name])
                yield NamedPrompt(name, path, restricted, document, is_skill=True)


def _commands(sources: Sources) -> Iterator[NamedPrompt]:
    for folder, restricted in sources.locations(PROJECT_COMMANDS, HOME_COMMANDS):
        is_toml = folder.parent.name == ".gemini"
        first_argument = 1 if folder.name == "prompts" else 0
        for path in sources.find(folder, ".toml" if is_toml else ".md", restricted):
            read = _toml_command if is_toml else Sources.document
            if document := read(sources, path, restricted):
                name = _name_from(list(path.relative_to(folder).with_suffix("").parts))
                yield NamedPrompt(name, path, restricted, document, False, first_argument)


def _toml_command(sources: Sources, path: Path, restricted: bool) -> Document | None:
    """Read a command of Gemini CLI."""
    table = sources.table(path, sources.text(path, restricted), tomllib.loads)
    if isinstance(prompt := table.get("prompt"), str):
        return Document(prompt.strip(), {"description": str(table.get("description", ""))})
    if table:
        sources.skip(path, "it has no prompt")
    return None


def _name_from(parts: list[str]) -> str:
    return re.sub(r"[^\w.:-]", "-", ":".join(parts))
