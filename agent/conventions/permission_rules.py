"""Read Claude Code's permission rules, and match its `deny` and `ask` rules against an action.

The rules only add restrictions, so they need no trust. They see what a command line names, not
what its programs go on to do; only the sandbox limits that.
"""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, get_args
from urllib.parse import urlsplit

from remind.agent.conventions.action_paths import Access, accessed_paths, simple_commands
from remind.agent.conventions.sources import Sources
from remind.agent.conventions.tool_names import names_tool
from remind.core.actions import Action
from remind.core.errors import UsageError
from remind.core.formats import convert
from remind.sandbox.approval.globs import matches_glob
from remind.sandbox.grants import Grant

Effect = Literal["deny", "ask", "allow"]  # In order of precedence.
RULE = re.compile(r"([^()\s]+)(?:\((.*)\))?", re.DOTALL)
PATH_TOOLS: dict[str, Access] = {"Read": "read", "Edit": "write", "Write": "write"}


@dataclass(frozen=True)
class PermissionRule:
    effect: Effect
    tool: str
    pattern: str  # Empty if the rule covers every use of the tool.
    source: str  # The name of its file.
    root: Path

    def __str__(self) -> str:
        text = f"{self.tool}({self.pattern})" if self.pattern else self.tool
        return f"the {self.effect} rule {text} in {self.source}"

    def matches(self, action: Action, cwd: Path) -> bool:
        if self.pattern in ("", "*"):
            return names_tool(self.tool, action.tool)
        if access := PATH_TOOLS.get(self.tool):
            paths = accessed_paths(action, cwd)
            return any(self.covers(path) for path, how in paths if how == access)
        if not names_tool(self.tool, action.tool):
            return False
        if action.kind == "shell":
            return any(map(self._matches_command, _spellings(action.command)))
        if self.tool == "WebFetch":
            host = self.pattern.removeprefix("domain:").lower()
            return fnmatchcase(_host_of(str(action.input.get("url"))), host)
        return self.pattern == action.input.get("kind")

    def covers(self, path: Path) -> bool:
        """Return whether the rule's glob matches a path, as it is named or through a link."""
        glob, base = self.pattern, self.root
        if glob.startswith("//"):
            base = Path("/")
        elif glob.startswith("~/"):
            glob, base = glob[1:], Path.home()
        elif "/" not in glob.removesuffix("/"):
            glob = f"**/{glob}"  # As in .gitignore, a bare name matches in any folder.
        glob = glob.removeprefix("./").lstrip("/")
        pairs = ((path, base), (Path(os.path.realpath(path)), base.resolve()))
        return any(
            each.is_relative_to(folder) and matches_glob(str(each.relative_to(folder)), glob)
            for each, folder in pairs
        )

    def as_grant(self) -> Grant | None:
        """Return the grant that allows the same as this rule, or None if there is none."""
        with suppress(ValueError):
            if self.tool == "Bash" and (prefix := re.fullmatch(r"([^*]+)[ :]\*", self.pattern)):
                return Grant("approval", shlex.join(shlex.split(prefix[1])))
            if self.tool == "WebFetch" and self.pattern.startswith("domain:"):
                return Grant.for_host(self.pattern.removeprefix("domain:"), 443).offered
        is_one_mcp_tool = re.fullmatch(r"mcp__[\w-]+__[\w-]+", self.tool) and not self.pattern
        return Grant("approval", self.tool) if is_one_mcp_tool else None

    def _matches_command(self, command: str) -> bool:
        pattern = re.sub(r":\*$", " *", " ".join(self.pattern.split()))
        # Only `*` is special. The final space lets `git log *` match a bare `git log`.
        glob = re.sub(r"[?[]", r"[\g<0>]", pattern)
        return fnmatchcase(command, glob) or fnmatchcase(f"{command} ", glob)


def read_rules(sources: Sources, settings: dict[Path, dict[str, object]]) -> list[PermissionRule]:
    """Return the rules in Claude Code's parsed settings files, in order of precedence."""
    rules = []
    for effect in get_args(Effect):
        for path, table in settings.items():
            for text in _listed(table, effect, sources.name(path), sources.warn):
                if match := RULE.fullmatch(text.strip()):
                    tool, pattern = match[1], match[2] or ""
                    rules.append(
                        PermissionRule(effect, tool, pattern, sources.name(path), sources.root)
                    )
                else:
                    sources.warn(f"Skipped the malformed rule {text} in {sources.name(path)}.")
    return rules


def _listed(
    table: dict[str, object], effect: str, source: str, warn: Callable[[str], None]
) -> list[str]:
    try:
        lists = convert(table.get("permissions", {}), dict[str, object], f"permissions in {source}")
        return convert(lists.get(effect, []), list[str], f"permissions.{effect} in {source}")
    except UsageError as error:
        warn(f"Skipped {error}.")
        return []


def _spellings(command_line: str) -> Iterator[str]:
    """Yield the whole line, and each of its commands with and without its wrappers."""
    yield " ".join(command_line.split())
    commands = simple_commands(command_line, Path("/"))
    if not commands:  # The line is too large to parse, which must not exempt it.
        yield from (" ".join(part.split()) for part in re.split(r"[;&|()`\n]", command_line))
    for command in commands:
        launched_at = len(command.argv) - len(command.words)
        for start in range(min(launched_at + 1, len(command.argv))):
            program, *arguments = command.argv[start:]
            yield " ".join([program, *arguments])
            yield " ".join([os.path.basename(program), *arguments])


def _host_of(url: str) -> str:
    with suppress(ValueError):
        return (urlsplit(url).hostname or "").removesuffix(".")
    return ""
