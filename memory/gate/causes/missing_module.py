"""Python or JavaScript code imports a module that is neither installed nor in the project."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from remind.bash import effects as fx
from remind.bash import programs
from remind.bash.commands import SimpleCommand
from remind.memory.gate import probes
from remind.memory.gate.cause import QUOTE, WORD, Cause
from remind.memory.gate.dependencies import (
    MAX_CODE_LENGTH,
    MAX_PATH_LENGTH,
    Dependency,
    environment_of,
    python_module_of,
    script_of,
    source_code,
)
from remind.memory.gate.failures import Failure
from remind.memory.gate.fix_candidate import (
    FixCandidate,
)
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.workspace import Workspace

MAX_MODULES = 100
MAX_PACKAGE_DEPTH = 8
MODULE_ENDINGS = ("", ".py", ".js", ".ts", ".mjs", ".cjs", ".json", "/__main__.py", "/index.js")
# Code that matches this may create, or make importable, the modules that it imports.
PROVIDES_MODULES = (
    r"sys\.modules(?!\[__name__\])|sys\.path\b(?!.*(getcwd|[\"']\.[\"']|__file__))|makedirs|mkdir"
)
# An indented import may be guarded or never reached, so it does not match.
PYTHON_IMPORT = r"(?m)(?:^|; ?)(?:from ([a-zA-Z_][\w.]*) import|import ([\w., ]+))"
JAVASCRIPT_IMPORT = r"""(?m)(?:require\(|\bfrom |^import )["']([\w@./:-]+)["']"""
ASSIGNED_LIST = r"""\b(\w{1,40})["']? ?[=:] ?[\[(]([^\])]{1,1000})"""


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    interpreter = fx.unversioned_name(command)
    if interpreter not in programs.INTERPRETERS:
        return
    if main_module := python_module_of(command):
        modules = dict.fromkeys(_with_packages(f"{main_module}.__main__"), "")
    else:
        code = source_code(command, action.read)
        modules = _python_modules(code) if interpreter == "python" else _javascript_modules(code)

    folder = command.context.cwd
    if script := script_of(command):
        folder = posixpath.dirname(command.context.resolve(script)) or "."
    search_path = (folder, environment_of(command, "PYTHONPATH", "NODE_PATH"))
    for module, setting in modules.items():
        # A module that a setting lists is the project's own, so every interpreter lacks it.
        scope = search_path if setting else (command.words[0], *search_path)
        file = module.rpartition("." if interpreter == "python" else "/")[2]
        yield Dependency("module", module, module, (scope, setting), file)


def _python_modules(code: str) -> dict[str, str]:
    """Map each module that `code` may load to the setting that lists it, or to "" if imported."""
    code = code[:MAX_CODE_LENGTH]
    if re.search(PROVIDES_MODULES, code):
        return {}
    modules = guess_modules_from_string_lists(code)
    for source, names in re.findall(PYTHON_IMPORT, code):
        for name in (source or names).split(","):
            modules |= dict.fromkeys(_with_packages(name.strip().partition(" ")[0]), "")
    return dict(list(modules.items())[-MAX_MODULES:])


def guess_modules_from_string_lists(code: str) -> dict[str, str]:
    """Treat the strings in any `name = ["a", "b.c"]` as modules, and map each to `name`.

    This exists for Django's `INSTALLED_APPS`, and no other recorded project benefits from it. A
    wrong guess is harmless unless an error reports that very string as a missing module.
    """
    modules: dict[str, str] = {}
    for setting, items in re.findall(ASSIGNED_LIST, code):
        for name in re.findall(r"""["']([a-z_][\w.]*)["']""", items):
            modules |= dict.fromkeys(_with_packages(name), setting)
    return modules


def _javascript_modules(code: str) -> dict[str, str]:
    if "try {" in code:  # The import may be guarded.
        return {}
    return dict.fromkeys(re.findall(JAVASCRIPT_IMPORT, code[:MAX_CODE_LENGTH])[:MAX_MODULES], "")


def _with_packages(module: str) -> list[str]:
    """Return `a` and `a.b` for `a.b`: either may be the one that is missing."""
    parts = module.split(".")[:MAX_PACKAGE_DEPTH]
    return [".".join(parts[: end + 1]) for end in range(len(parts))]


def probe(workspace: Workspace, dependency: Dependency, error: str) -> str:
    """Stamp the installed libraries, and each file in the project that could be the module."""
    command = dependency.command
    assert command
    cwd = probes.working_directory(workspace, dependency)
    search_paths = (
        command.variables.get("PYTHONPATH", ""),
        workspace.environ.get("PYTHONPATH", ""),
    )
    folders = {cwd / folder for folder in ":".join(search_paths).split(":")}
    folders |= {(cwd / word).parent for word in command.operands[:2] if len(word) < MAX_PATH_LENGTH}
    is_python = fx.unversioned_name(command) == "python"
    name = dependency.name.replace(".", "/") if is_python else dependency.name
    paths = [folder / f"{name}{ending}" for folder in folders for ending in MODULE_ENDINGS]
    # Packages are counted, not stamped: a folder's time changes whenever Python writes its cache.
    packages = sum(map(os.path.isdir, paths))
    files = workspace.stamp(filter(os.path.isfile, paths))
    return f"{probes.installation(workspace, dependency, error)} {packages} {files}"


def is_fix(candidate: FixCandidate) -> bool:
    """The module that the command named, or else the same code, is run in another way."""
    if candidate.name in candidate.old_words:
        return candidate.reruns_dependency()
    old, new = candidate.old, candidate.new
    return fx.unversioned_name(new) == fx.unversioned_name(old) and new.operands == old.operands


def is_fixed_by_install(failure: Failure, install: SimpleCommand) -> bool:
    """The libraries of a JavaScript, Go or Rust project never include a Python module."""
    is_python = "No module named" in failure.error
    return not (is_python and fx.installs_into_project(install))


def may_be_fixed_by(failure: Failure, path: Path, workspace: Workspace) -> bool:
    """Library folders change with every installation, so look for this module's name in them."""
    package = re.split(r"[./]", failure.name.lstrip("./").lower())[0]
    names = [os.path.relpath(path, workspace.root), *(entry.name for entry in path.glob("*"))]
    return any(package in name.lower() for name in names)


MISSING_MODULE = Cause(
    name="module",
    priority=210,
    blames="module",
    reason="Module {name} has not been installed or written since.",
    dependencies=dependencies,
    patterns=(
        rf"No module named {QUOTE}?([\w.]{{1,200}})",
        rf"Cannot find (?:module|package) {QUOTE}{WORD}{QUOTE}",
    ),
    probe=probe,
    invalidated_by=(fx.PACKAGES_INSTALLED, fx.UNNAMED_FILES_WRITTEN),
    is_fixed_by_install=is_fixed_by_install,
    is_fix=is_fix,
    installable=True,
    may_be_fixed_by=may_be_fixed_by,
)
CAUSES = [MISSING_MODULE]
