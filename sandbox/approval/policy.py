"""Decide which actions need approval: all that are neither provably harmless nor allowed."""

import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from remind.bash.programs import ANY_ARGUMENTS
from remind.bash.read_only import Invocation
from remind.bash.read_only_forms import ReadOnlyForm
from remind.bash.strict_parser import ShellWord, UnsupportedSyntax, parse_strict
from remind.config.settings import Approve, SandboxSettings
from remind.core.errors import UsageError
from remind.core.text import one_line
from remind.sandbox.approval.destructive import destruction_objection
from remind.sandbox.approval.path_analysis import PathAnalysis
from remind.sandbox.approval.prefixes import suggest_prefix
from remind.sandbox.confinement.path_rules import PathRules
from remind.sandbox.confinement.rules import real_path
from remind.sandbox.shell.shell import Shell

MAX_REASON = 200  # Characters.
UNCONFINED_TOOL = "it calls a tool that the sandbox does not confine"


@dataclass(frozen=True)
class Verdict:
    """Whether an action needs the user's approval, and why."""

    ask: str = ""  # Why the user must be asked; empty if the action may run.
    prefixes: tuple[str, ...] = ()  # Prefixes that would let it run if allowed; there may be none.
    read_only: bool = False  # The action changes no file. This does not depend on the mode.


class Policy:
    """Applies the approval mode and the user's allowed prefixes to proposed actions."""

    def __init__(
        self,
        root: Path,
        settings: SandboxSettings,
        shell: Shell,
        can_snapshot: Callable[[], bool] = lambda: True,
        has_copy: Callable[[str], bool] = lambda path: False,
    ) -> None:
        self._can_snapshot, self._has_copy = can_snapshot, has_copy
        self.mode: Approve = settings.approve
        self._path_rules, self._shell = PathRules(root, settings), shell
        self._allowed: frozenset[tuple[str, ...]] = frozenset()
        self.allow(settings.allow)

    def allow(self, prefixes: Iterable[str]) -> None:
        """Let commands that begin with these prefixes, and tools of these names, run freely."""
        for prefix in prefixes:
            try:
                words = tuple(shlex.split(prefix))
            except ValueError as error:
                raise UsageError(f"sandbox.allow: {prefix!r}: {error}") from error
            if words:
                self._allowed |= {words}

    def disallow(self, prefix: str) -> None:
        self._allowed -= {tuple(shlex.split(prefix))}

    def judge_command(self, command: str, outside: bool = False) -> Verdict:
        """Judge a shell command. Running one `outside` the sandbox needs approval in every mode."""
        if outside:
            return Verdict("it would run outside the sandbox")
        verdict = self._judge_command_line(command)
        if self.mode != "all" and not verdict.read_only and (loss := self._destruction(command)):
            return Verdict(one_line(loss, MAX_REASON))
        if self.mode == "all" or (self.mode == "auto" and self._shell.confined):
            return Verdict(read_only=verdict.read_only)
        return replace(verdict, ask=one_line(verdict.ask, MAX_REASON))

    def judge_read(self, path: str) -> Verdict:
        """Judge reading the file or folder at `path`, which is relative to the shell's folder."""
        if self.mode == "all":
            return Verdict(read_only=True)
        objection = self._path_objection(path, writing=False)
        return Verdict(one_line(objection, MAX_REASON), read_only=True)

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

    def _destruction(self, command: str) -> str:
        """Return what `command` would destroy that undo cannot restore, or an empty string."""
        folders = [real_path(os.path.expanduser(it)) for it in self._shell.grants.values("folder")]
        root, cwd = self._path_rules.root, self._shell.cwd
        return destruction_objection(
            command,
            root,
            cwd,
            writable=folders,
            allowed=self._allowed,
            can_snapshot=self._can_snapshot,
            has_copy=self._has_copy,
        )

    def _path_objection(self, name: str, writing: bool) -> str:
        """Return why access to the path `name` needs approval, or an empty string."""
        try:
            path = real_path(
                self._shell.path_outside_sandbox(self._shell.cwd / os.path.expanduser(name))
            )
        except ValueError:
            return "its path is not valid"
        if self._path_rules.find_private([path]):
            return f"{path} is private"
        if not writing:
            return ""
        if not path.is_relative_to(self._path_rules.root):
            return "" if self._shell.is_temporary(path) else f"{path} is outside the repository"
        if self._path_rules.is_protected(path):
            return "this file can make git or an agent run commands"
        return ""

    def _judge_command_line(self, command: str) -> Verdict:
        """Judge `command` as in `ask` mode, by combining the verdicts on its parts."""
        analysis = PathAnalysis(self._path_rules, self._shell)
        try:
            parsed = parse_strict(command, self._shell.environ.get("HOME") or str(Path.home()))
            parts = [self._judge_simple_command(words, analysis) for words in parsed.commands]
        except UnsupportedSyntax as error:
            return Verdict(str(error))
        parts += [Verdict(f"it writes to {target.text}") for target in parsed.writes]
        parts.append(self._judge_reading(analysis, ANY_ARGUMENTS, parsed.reads))
        read_only = all(part.read_only for part in parts)
        asking = [part for part in parts if part.ask]
        if cannot_be_allowed := next((part for part in asking if not part.prefixes), None):
            return Verdict(cannot_be_allowed.ask, (), read_only)
        prefixes = tuple(dict.fromkeys(prefix for part in asking for prefix in part.prefixes))
        return Verdict(asking[0].ask if asking else "", prefixes, read_only)

    def _judge_simple_command(self, words: list[ShellWord], analysis: PathAnalysis) -> Verdict:
        name = words[0].text
        significant = words[:1] if name == "echo" else words  # Any argument of echo is harmless.
        if words[0].has_glob or any(word.has_variable for word in significant):
            return Verdict("what it does depends on the value of a variable or a glob")
        if self._shell.shadows(name):
            return Verdict(f"`{name}` is a function or an alias in this shell")
        invocation = Invocation.of(words)
        folders = invocation.git_folders
        if name == "cd":
            folders = words[1:] or [ShellWord(self._shell.environ.get("HOME", "/"))]
        for folder in folders:
            analysis.enter(folder)
        if invocation.form is None or not invocation.only_reads:
            return self._judge_by_prefix([word.text for word in words], invocation)
        if objection := analysis.program_objection(name):
            return Verdict(objection)
        return self._judge_reading(analysis, invocation.form, invocation.arguments)

    def _judge_by_prefix(self, words: list[str], invocation: Invocation) -> Verdict:
        """Judge a command that may change something. It runs if an allowed prefix covers it."""
        matching = [prefix for prefix in self._allowed if tuple(words[: len(prefix)]) == prefix]
        if invocation.form and not invocation.form.has_write_forms:
            # Allowing `find` does not allow `find -exec`: the prefix must include an argument.
            name_length = len(words) - len(invocation.arguments)
            if any(len(prefix) > name_length for prefix in matching):
                return Verdict()
            return Verdict(f"these arguments may make `{words[0]}` write files or run programs")
        if matching:
            return Verdict()
        suggestion = shlex.join(suggest_prefix(words))
        prefixes = (suggestion,) if suggestion else ()
        return Verdict(f"`{suggestion or words[0]}` is not known to be read-only", prefixes)

    def _judge_reading(
        self, analysis: PathAnalysis, form: ReadOnlyForm, arguments: Sequence[ShellWord]
    ) -> Verdict:
        """Judge a read-only command. It needs approval if it may expose a private file."""
        if self.mode == "all" or self._shell.confined:  # The sandbox hides private files.
            return Verdict(read_only=True)
        try:
            return Verdict(analysis.privacy_objection(form, arguments), read_only=True)
        except UnsupportedSyntax as error:
            return Verdict(str(error), read_only=True)
