"""`Catalog`: everything that other agents' files define, as it is at one moment."""

from functools import cached_property
from pathlib import Path
from typing import Any

from remind.agent.conventions.instructions import InstructionFiles
from remind.agent.conventions.mcp_servers import find_servers, names_in
from remind.agent.conventions.permission_rules import PermissionRule, read_rules
from remind.agent.conventions.skills import NamedPrompt, find_prompts
from remind.agent.conventions.sources import Sources
from remind.agent.conventions.subagent_definitions import SubagentDefinition, find_definitions
from remind.config.settings import McpServer, Settings
from remind.core.actions import Action
from remind.sandbox.confinement.path_rules import PathRules


class Catalog:
    """Each part is read when it is first used. Problems collect in `sources`."""

    def __init__(self, root: Path, start_dir: Path, settings: Settings) -> None:
        self._configured_servers = settings.mcp
        self._path_rules = PathRules(root, settings.sandbox)
        self.sources = Sources(
            root, start_dir, self._is_private, use_home=settings.agent.home_files
        )
        self._claude_settings: dict[Path, dict[str, Any]] = {}
        self.permission_rules: list[PermissionRule] = []  # Reading a file consults them.
        project_files = [".claude/settings.local.json", ".claude/settings.json"]
        for path, restricted in self.sources.locations(project_files, project_files[1:]):
            table = self.sources.table(path, self.sources.text(path, restricted))
            self._claude_settings[path] = table
        self.permission_rules = read_rules(self.sources, self._claude_settings)

    @cached_property
    def instructions(self) -> InstructionFiles:
        return InstructionFiles(self.sources)

    @cached_property
    def prompts(self) -> dict[str, NamedPrompt]:
        return find_prompts(self.sources)

    @cached_property
    def subagents(self) -> dict[str, SubagentDefinition]:
        return find_definitions(self.sources)

    @cached_property
    def servers(self) -> dict[str, tuple[McpServer, str]]:
        """Every MCP server by name, with where it is defined. remind's own settings win."""
        tables = self._claude_settings.values()
        off = [name for table in tables for name in names_in(table, "disabledMcpjsonServers")]
        own = {name: (it, "remind's settings") for name, it in self._configured_servers.items()}
        return find_servers(self.sources, off) | own

    def restriction(self, action: Action, cwd: Path) -> PermissionRule | None:
        """Return the `deny` rule that matches the action, or else the `ask` rule, or None."""
        rules = (rule for rule in self.permission_rules if rule.effect != "allow")
        return next((rule for rule in rules if rule.matches(action, cwd)), None)

    def restricts_reading(self, path: Path) -> bool:
        """Return whether a `deny` or an `ask` rule names this file."""
        rule = self.restriction(Action("read_file", {"path": str(path)}), path.parent)
        return bool(rule and rule.pattern)

    def _is_private(self, path: Path) -> bool:
        return bool(self._path_rules.find_private([path])) or self.restricts_reading(path)
