"""`/context`: show what is loaded for the model, where it came from, and what it costs."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from remind.agent.commands.results import CommandResult, TableResult
from remind.agent.context import Context
from remind.agent.conventions.catalog import Catalog
from remind.agent.mcp import McpTool
from remind.agent.session import Session
from remind.core.text import one_line, plural

CHARACTERS_PER_TOKEN = 4
MAX_NAMES = 300  # Characters in one row.
Row = tuple[str, str]


def context(session: Session, _: str) -> CommandResult:
    sent = session.prepare_context()
    catalog = session.conventions.catalog
    in_use = f"{session.stats.context:,} of {session.model.context_tokens:,} tokens"
    rows = [
        ("System prompt", _cost(sent.system)),
        *_tool_rows(session, catalog),
        *_instruction_rows(sent, catalog),
        *_prompt_rows(sent, catalog),
        *_permission_rows(catalog),
        *(("Problem", problem) for problem in session.conventions.problems),
        ("Last request", in_use if session.stats.context else "none yet"),
    ]
    return TableResult("Context", tuple(rows))


def _tool_rows(session: Session, catalog: Catalog) -> Iterator[Row]:
    built_in = [tool.schema() for tool in session.tools if not isinstance(tool, McpTool)]
    yield "Tools", f"{len(built_in)} built in · {_cost(json.dumps(built_in))}"
    for name, (_, source) in catalog.servers.items():
        tools = [
            it.schema() for it in session.tools if isinstance(it, McpTool) and it.server == name
        ]
        size = f"{plural(len(tools), 'tool')} · {_cost(json.dumps(tools))}" if tools else "no tools"
        yield "MCP server", f"{one_line(name, 100)}, from {source} · {size}"


def _instruction_rows(sent: Context, catalog: Catalog) -> Iterator[Row]:
    for source, text in sent.instruction_files.items():
        yield "Instructions", f"{source} · {_cost(text)}"
    for rule in catalog.instructions.known_at_start():
        source = catalog.sources.name(rule.path)
        if source not in sent.instruction_files and (rule.globs or rule.on_request):
            when = f"for {one_line(', '.join(rule.globs), 100)}" if rule.globs else "on request"
            yield "Not sent yet", f"{source} · {when}"


def _prompt_rows(sent: Context, catalog: Catalog) -> Iterator[Row]:
    groups: dict[tuple[str, Path], list[str]] = {}
    for prompt in catalog.prompts.values():
        label, name = (
            ("Skills", prompt.name) if prompt.is_skill else ("Commands", f"/{prompt.name}")
        )
        folder = prompt.path.parent.parent if prompt.is_skill else prompt.path.parent
        groups.setdefault((label, folder), []).append(name)
    for definition in catalog.subagents.values():
        groups.setdefault(("Sub-agents", definition.path.parent), []).append(definition.name)
    for (label, folder), names in groups.items():
        listed = one_line(", ".join(names), MAX_NAMES)
        yield label, f"{len(names)} in {catalog.sources.name(folder)}: {listed}"
    lists = (("List of skills", "skills"), ("List of sub-agents", "subagents"))
    for label, topic in (*lists, ("Servers' guidance", "servers")):
        if text := sent.preamble.get(topic):
            yield label, _cost(text)


def _permission_rows(catalog: Catalog) -> Iterator[Row]:
    for source in dict.fromkeys(rule.source for rule in catalog.permission_rules):
        counts = Counter(rule.effect for rule in catalog.permission_rules if rule.source == source)
        summary = ", ".join(f"{count} {effect}" for effect, count in counts.items())
        unused = " (see /permissions import)" if counts["allow"] else ""
        yield "Permission rules", f"{source} · {summary}{unused}"


def _cost(text: str) -> str:
    return f"about {plural(len(text) // CHARACTERS_PER_TOKEN, 'token')}"
