"""Read Claude Code's definitions of sub-agents."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from remind.agent.conventions.skills import MAX_DESCRIPTION
from remind.agent.conventions.sources import Sources
from remind.agent.conventions.tool_names import SEARCH_TOOLS, names_tool
from remind.config.settings import AgentSettings
from remind.core.front_matter import Document
from remind.core.text import one_line
from remind.models.known_models import CLAUDE_MODELS

FOLDERS = [".claude/agents"]


@dataclass(frozen=True)
class SubagentDefinition:
    name: str
    path: Path
    document: Document

    @property
    def description(self) -> str:
        return one_line(self.document.text("description"), MAX_DESCRIPTION)

    @property
    def prompt(self) -> str:
        skills = ", ".join(self.document.items("skills"))
        return self.document.body + (f"\n\nFirst read these skills: {skills}." if skills else "")

    @property
    def read_only_shell(self) -> bool:
        """Whether it gets the shell only in order to search."""
        may_search = any(self._allows(name) for name in SEARCH_TOOLS)
        return may_search and not self._allows("bash")

    def model(self, settings: AgentSettings) -> str:
        """Return the id of its model, or "" for the session's. Only Anthropic has these models."""
        name = self.document.text("model")
        if settings.provider != "anthropic" or not settings.model.startswith("claude-"):
            return ""
        newest = next((id for id in CLAUDE_MODELS if id.startswith(f"claude-{name}-")), "")
        return name if name.startswith("claude-") else newest

    def tools(self, available: Iterable[str]) -> frozenset[str]:
        """Return those of our tools that it may use."""
        shell = {"bash"} if self.read_only_shell else set()
        return frozenset(filter(self._allows, available)) | shell

    def _allows(self, tool: str) -> bool:
        def listed(field: str) -> bool:
            # `Bash(git diff:*)` counts as `Bash`. Approval still applies to each command.
            names = (item.partition("(")[0] for item in self.document.items(field))
            return any(names_tool(word, tool) for name in names for word in name.split())

        is_offered = listed("tools") or not self.document.text("tools")
        return is_offered and not listed("disallowedTools")


def find_definitions(sources: Sources) -> dict[str, SubagentDefinition]:
    """Return the definitions by name. The project's beats the user's."""
    by_name: dict[str, SubagentDefinition] = {}
    for folder, restricted in sources.locations(FOLDERS, FOLDERS):
        for path in sources.find(folder, ".md", restricted):
            document = sources.document(path, restricted)
            if document and document.text("description"):
                name = one_line(document.text("name") or path.stem, 100)
                by_name.setdefault(name, SubagentDefinition(name, path, document))
            elif document and path.name != "README.md":
                sources.skip(path, "it has no description")
    return by_name
