"""The set of tools that a session offers to the model."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from remind.agent import tools
from remind.agent.tool import Tool
from remind.core.actions import Action
from remind.core.errors import UsageError
from remind.models import ToolSchema


def built_in_tools() -> list[Tool[Any]]:
    """Return the `TOOL` of each module in `agent/tools/`, in order of module name."""
    modules = iter_modules(tools.__path__, f"{tools.__name__}.")
    return [import_module(module.name).TOOL for module in modules]


class Toolbox:
    """Tools by name. Their order is stable, because it is part of the cached prompt."""

    def __init__(self) -> None:
        self._tools: dict[str, Tool[Any]] = {}

    def __iter__(self) -> Iterator[Tool[Any]]:
        return iter(self._tools.values())

    def add(self, new_tools: Iterable[Tool[Any]]) -> None:
        self._tools |= {tool.name: tool for tool in new_tools}

    def schemas(self) -> tuple[ToolSchema, ...]:
        return tuple(tool.schema() for tool in self._tools.values())

    def resolve(self, action: Action) -> tuple[Tool[Any], Any]:
        """Return the action's tool and validated input, or raise a UsageError for the model."""
        if not (tool := self._tools.get(action.tool)):
            names = ", ".join(self._tools)
            raise UsageError(f"There is no tool {action.tool!r}. The tools are: {names}.")
        return tool, tool.parse(action.input)

    def is_parallel(self, action: Action) -> bool:
        """Return whether the action is valid, and may run at the same time as others."""
        try:
            tool, input = self.resolve(action)
        except UsageError:
            return False
        return tool.is_parallel(input)

    def annotate(self, action: Action) -> Action:
        """Return the action with the kind and summary that its tool declares, even if invalid."""
        if not (tool := self._tools.get(action.tool)):
            return action
        try:
            input = tool.parse(action.input)
        except UsageError:
            return Action(action.tool, action.input, tool.kind)
        return Action(action.tool, action.input, tool.kind_of(input), tool.summarise(input))
