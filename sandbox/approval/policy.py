"""Which actions run unasked. Whatever cannot be proved harmless, or allowed, asks."""

import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from remind.bash.read_only import ANY, Reader, find_reader
from remind.bash.strict_parser import UnsupportedSyntax, Word, parse_strict
from remind.config.settings import Approve, SandboxSettings
from remind.core.actions import Action
from remind.core.errors import UsageError
from remind.core.text import one_line
from remind.sandbox.approval.prefixes import suggest
from remind.sandbox.approval.reach import Reach
from remind.sandbox.confinement.backends import TMP
from remind.sandbox.confinement.places import Places
from remind.sandbox.confinement.rules import real
from remind.sandbox.shell.shell import Shell

MAX_REASON = 200  # Characters.
UNCONFINED_TOOL = "it calls a tool that the sandbox does not confine"


@dataclass(frozen=True)
class Verdict:
    ask: str = ""  # Why the user must be asked; empty if it may run.
    prefixes: tuple[str, ...] = ()  # Allowing these would let it run; empty if none would.
    read_only: bool = False  # It changes no file, whatever the mode.


class Policy:
    def __init__(self, root: Path, settings: SandboxSettings, shell: Shell) -> None:
        self.mode: Approve = settings.approve
        self._places, self._shell = Places(root, settings), shell
        self._allowed: frozenset[tuple[str, ...]] = frozenset()
        self.allow(settings.allow)

    def allow(self, prefixes: Iterable[str]) -> None:
        """From now on, let commands that begin with these words, or these tools, run unasked."""
        for prefix in prefixes:
            try:
                words = tuple(shlex.split(prefix))
            except ValueError as error:
                raise UsageError(f"sandbox.allow: {prefix!r}: {error}") from error
            if words:
                self._allowed |= {words}

    def judge_command(self, command: str, outside: bool = False) -> Verdict:
        """Judge a shell command. Running one `outside` the sandbox needs approval in every mode."""
        if outside:
            return Verdict("it would run outside the sandbox")
        verdict = self._command(command)
        if self.mode == "all" or (self.mode == "auto" and self._shell.confined):
            return Verdict(read_only=verdict.read_only)
        return replace(verdict, ask=one_line(verdict.ask, MAX_REASON))

    def judge_read(self, path: str) -> Verdict:
        """Judge reading the file or folder at `path`, which is relative to the shell's folder."""
        if self.mode == "all":
            return Verdict(read_only=True)
        return Verdict(one_line(self._path_objection(path, writing=False), MAX_REASON), (), True)

    def judge_edit(self, path: str, tool: str) -> Verdict:
        """Judge changing the file at `path`. `tool` is the name that the user can allow."""
        if self.mode == "all":
            return Verdict()
        if objection := self._path_objection(path, writing=True):
            return Verdict(one_line(objection, MAX_REASON))
        return Verdict() if self.mode == "auto" else self.judge_external(tool, "it changes a file")

    def judge_external(self, tool: str, reason: str = UNCONFINED_TOOL) -> Verdict:
        """Judge a tool whose effects cannot be checked: it needs approval until it is allowed."""
        if self.mode == "all" or (tool,) in self._allowed:
            return Verdict()
        return Verdict(one_line(reason, MAX_REASON), (tool,))

    def judge(self, action: Action) -> Verdict:
        if action.tool == "bash":
            return self.judge_command(action.command, bool(action.input.get("outside")))
        if action.is_edit:
            return self.judge_edit(action.path, action.tool)
        if action.tool == "read_file":
            return self.judge_read(action.path)
        if action.tool == "jobs":
            return Verdict(read_only=not action.input.get("stop"))
        return self.judge_external(action.tool)

    def _path_objection(self, name: str, writing: bool) -> str:
        """Return why access to the path `name` needs approval, or an empty string."""
        try:
            path = real(self._shell.host_path(self._shell.cwd / os.path.expanduser(name)))
        except ValueError:
            return "its path is not valid"
        if self._places.private([path]):
            return f"{path} is private"
        if not writing:
            return ""
        if not path.is_relative_to(self._places.root):
            return "" if self._is_scratch(path) else f"{path} is outside the repository"
        if self._places.guarded(path):
            return "this file can make git or an agent run commands"
        return ""

    def _is_scratch(self, path: Path) -> bool:
        """Whether `path` is in the shell's private /tmp, if it has one."""
        scratch = self._shell.host_path(TMP)
        return scratch != TMP and path.is_relative_to(real(scratch))

    def _command(self, command: str) -> Verdict:
        reach = Reach(self._places, self._shell)
        try:
            plain = parse_strict(command, self._shell.environ.get("HOME") or str(Path.home()))
            parts = [self._call(call, reach) for call in plain.calls]
        except UnsupportedSyntax as error:
            return Verdict(str(error))
        parts += [Verdict(f"it writes to {target.text}") for target in plain.writes]
        parts.append(Verdict(self._exposure(reach, ANY, plain.reads), read_only=True))
        read_only = all(part.read_only for part in parts)
        asking = [part for part in parts if part.ask]
        if firm := next((part for part in asking if not part.prefixes), None):
            return Verdict(firm.ask, (), read_only)
        prefixes = tuple(dict.fromkeys(prefix for part in asking for prefix in part.prefixes))
        return Verdict(asking[0].ask if asking else "", prefixes, read_only)

    def _call(self, call: list[Word], reach: Reach) -> Verdict:
        words = [word.text for word in call]
        name = words[0]
        if call[0].glob or any(word.variable for word in call[: 1 if name == "echo" else None]):
            return Verdict("what it does depends on an expansion")
        if self._shell.shadows(name):
            return Verdict(f"`{name}` is a function or an alias in this shell")
        reader, arguments, folders = find_reader(call)
        if name == "cd":
            folders = list(arguments) or [Word(self._shell.environ.get("HOME", "/"))]
        for folder in folders:
            reach.enter(folder)
        if reader and reader.accepts(arguments):
            if doubt := reach.doubt(name):
                return Verdict(doubt)
            return Verdict(self._exposure(reach, reader, arguments), read_only=True)
        # Allowing `find` is not allowing `find -exec`: such a prefix must name the flag too.
        strict = reader is not None and not reader.dual
        least = len(call) - len(arguments) + 1 if strict else 1
        if any(len(p) >= least and tuple(words[: len(p)]) == p for p in self._allowed):
            return Verdict()
        if strict:
            return Verdict(f"these arguments may make `{name}` write files or run programs")
        prefix = shlex.join(suggest(words))
        return Verdict(f"`{prefix or name}` may change things", (prefix,) if prefix else ())

    def _exposure(self, reach: Reach, reader: Reader, arguments: Sequence[Word]) -> str:
        if self.mode == "all" or self._shell.confined:  # Confinement hides the keys.
            return ""
        try:
            return reach.exposes(reader, arguments)
        except UnsupportedSyntax as error:
            return str(error)
