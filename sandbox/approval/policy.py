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

    def judge(self, action: Action) -> Verdict:
        if action.tool == "bash" and action.input.get("outside"):
            return Verdict("it would run outside the sandbox")
        if action.tool == "bash":
            verdict = self._command(action.command)
        elif action.is_edit or action.tool == "read_file":
            why = Verdict() if self.mode == "all" else self._file(action)
            verdict = replace(why, read_only=not action.is_edit)
        elif action.tool == "jobs":
            verdict = Verdict(read_only=not action.input.get("stop"))
        else:
            verdict = self._tool(action, "it calls a tool that the sandbox does not confine")
        confined = action.tool == "bash" and self.mode == "auto" and self._shell.confined
        if self.mode == "all" or confined:
            return Verdict(read_only=verdict.read_only)
        return replace(verdict, ask=one_line(verdict.ask, 200))

    def _tool(self, action: Action, why: str) -> Verdict:
        return Verdict() if (action.tool,) in self._allowed else Verdict(why, (action.tool,))

    def _file(self, action: Action) -> Verdict:
        try:
            path = real(self._shell.host_path(self._shell.cwd / os.path.expanduser(action.path)))
        except ValueError:
            return Verdict("its path is not valid")
        if self._places.private([path]):
            return Verdict(f"{path} is private")
        if not action.is_edit:
            return Verdict()
        if path.is_relative_to(self._places.root):
            if self._places.guarded(path):
                return Verdict("this file can make git or an agent run commands")
        elif not self._is_scratch(path):
            return Verdict(f"{path} is outside the repository")
        return Verdict() if self.mode == "auto" else self._tool(action, "it changes a file")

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
