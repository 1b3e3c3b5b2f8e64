"""The causes of failures. Every module here exports a list `CAUSES`: one cause and its variants."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from remind.bash.commands import Expansion, SimpleCommand
from remind.memory.gate.cause import Cause
from remind.memory.gate.dependencies import Dependency

if TYPE_CHECKING:
    from remind.memory.gate.parsed_action import ParsedAction


@cache
def by_name() -> dict[str, Cause]:
    """Load every cause, in order of priority. Variants of equal priority keep their order."""
    # Not pkgutil.iter_modules: it imports `inspect`, which would slow every hook down.
    files = sorted(file for folder in __path__ for file in os.listdir(folder))
    modules = [file[:-3] for file in files if file.endswith(".py") and file[0].isalpha()]
    found = [cause for name in modules for cause in import_module(f"{__name__}.{name}").CAUSES]
    return {cause.name: cause for cause in sorted(found, key=lambda cause: cause.priority)}


def named(name: str) -> Cause:
    """Return the cause that is stored under `name`."""
    return by_name()[name]


def where(condition: Callable[[Cause], object]) -> list[Cause]:
    """Return the causes that meet `condition`, in order of priority."""
    return [cause for cause in by_name().values() if condition(cause)]


def action_dependencies(action: "ParsedAction") -> Iterator[Dependency]:
    """Yield the dependencies of `action` that belong to none of its simple commands."""
    for find in dict.fromkeys(cause.action_dependencies for cause in by_name().values()):
        if find:
            yield from find(action)


def command_dependencies(command: SimpleCommand, action: "ParsedAction") -> Iterator[Dependency]:
    """Yield the dependencies of one simple command, or none if its program is not known."""
    if not command.words or isinstance(command.words[0], Expansion):
        return
    for find in dict.fromkeys(cause.dependencies for cause in by_name().values()):
        if find:
            yield from (found._replace(command=command) for found in find(command, action))
