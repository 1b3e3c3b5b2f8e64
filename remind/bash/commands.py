"""A shell command as the calls that it makes, and the place where each is made."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from remind.bash.programs import ACTIVATORS, RUNNERS, VALUED_OPTIONS, WRAPPERS
from remind.bash.syntax import Script, parse

MAX_CALLS = 100
MAX_WORDS = 100
MAX_UNQUOTED = 2_000
SEQUENCES = ("program", "list", "pipeline", "compound_statement")
OPERATORS = ("&&", "||", "|", "|&", "&")


class Expansion(str):
    """A word whose value only the shell knows: it holds a variable, a glob or a substitution."""


class ShellContext(NamedTuple):
    cwd: str = "."  # Relative to the root where it lies under it. An unknown part begins with `$`.
    environment: str = ""  # The last command that changed which programs the shell finds.
    root: str = ""

    def resolve(self, path: str) -> str:
        """One spelling for all the ways to write `path` here."""
        path = posixpath.normpath(posixpath.join("" if path[:1] == "~" else self.cwd, path))
        if self.root and f"{path}/".startswith(f"{self.root}/"):
            return path[len(self.root) + 1 :] or "."
        return path

    def enter(self, folder: str) -> "ShellContext":
        unknown = isinstance(folder, Expansion) or folder == "-"
        return self._replace(cwd=f"${folder}" if unknown else self.resolve(folder))


class SimpleCommand:
    """One simple command. `words` begin at the real program, past `timeout 5` or `uv run`."""

    def __init__(self, words: list[str], context: ShellContext, optional: bool) -> None:
        self.argv = words
        self.context = context
        self.optional = optional  # It may not run at all, or its failure is expected.
        self.variables: dict[str, str] = {}
        self.launchers: list[str] = []
        self.runner = ""  # What chooses another environment for it.
        self.words = self._unwrap(words)
        self.program = self.words[0].rpartition("/")[2] if self.words else ""
        self.flags = [word for word in self.words[1:] if word[:1] == "-" and word.strip("-")]
        self.operands = [word for word in self.words[1:] if word[:1] != "-"]
        self.stdin: str | None = None
        self.redirects: list[tuple[str, str]] = []
        self.next_operator = ""  # The operator after it.

    # Old names, until the gate has switched.
    @property
    def place(self) -> ShellContext:
        return self.context

    @property
    def then(self) -> str:
        return self.next_operator

    def value_of(self, *flags: str) -> str | None:
        pairs = zip(self.words[1:], self.words[2:], strict=False)
        return next((value for flag, value in pairs if flag in flags), None)

    def _unwrap(self, words: list[str]) -> list[str]:
        while words:
            name, equals, value = words[0].partition("=")
            if equals and name.isidentifier():
                self.variables[name], words = value, words[1:]
                continue
            runner = next((n for n in (2, 1) if " ".join(words[:n]) in RUNNERS), 0)
            start = runner or int(words[0] in WRAPPERS)
            while 0 < start < len(words) and _is_option(words[start], words[start - 1]):
                start += 1
            if not 0 < start < len(words) or words[:2] in (["command", "-v"], ["command", "-V"]):
                break
            self.launchers.append(words[0])
            self.runner += " ".join(words[:start]) if runner else ""
            words = words[start:]
        return words


def _is_option(word: str, previous: str) -> bool:
    return word[:1] == "-" or word[:1].isdigit() or previous in VALUED_OPTIONS


class ParsedCommand:
    """The calls of a command, in order. One that cannot be parsed safely has none."""

    def __init__(self, text: str, context: ShellContext) -> None:
        self.text = text
        self.commands: list[SimpleCommand] = []
        self.nested: list[
            SimpleCommand
        ] = []  # Those within `$(...)`, whose errors are nobody's in particular.
        self.context = context  # Where the shell is left.
        self.functions: set[str] = set()
        self.is_straight_line = (
            False  # Its calls say all that there is to say: no loop, no parse error.
        )
        self.malformed = False
        if script := parse(text):
            self.malformed = script.root.has_error
            self.is_straight_line = not self.malformed
            try:
                self._visit(script, script.root, False)
            except (RecursionError, OverflowError):
                self.commands, self.context, self.is_straight_line = [], context, False

    # Old names, until the gate has switched.
    @property
    def place(self) -> ShellContext:
        return self.context

    @property
    def calls(self) -> list[SimpleCommand]:
        return self.commands

    @property
    def plain(self) -> bool:
        return self.is_straight_line

    def _visit(self, script: Script, node: Node, optional: bool) -> None:
        kind = node.type
        if kind in ("command", "declaration_command", "unset_command", "variable_assignment"):
            self._add(script, node, optional)
        elif kind == "test_command":
            self.commands.append(
                SimpleCommand(["test", Expansion(script.text(node))], self.context, optional)
            )
        elif kind in OPERATORS and self.commands:
            self.commands[-1].next_operator = kind
        elif kind == "function_definition":
            self.functions.add(script.text(node.named_children[0]))
            self.is_straight_line = False
        elif kind.endswith("_redirect") and self.commands:
            self._redirect(script, node, self.commands[-1], optional)
        elif node.child_count:
            straight = kind in (*SEQUENCES, "redirected_statement", "subshell")
            self.is_straight_line &= straight
            context = self.context
            for child in node.children:
                self._visit(script, child, optional or not straight)
            if kind == "subshell":
                self.context = context

    def _add(self, script: Script, node: Node, optional: bool) -> None:
        if len(self.commands) >= MAX_CALLS:
            raise OverflowError
        parts = [node] if node.type == "variable_assignment" else node.children
        self.is_straight_line &= len(parts) <= MAX_WORDS
        words = [_word(script, p) for p in parts[:MAX_WORDS] if not p.type.endswith("_redirect")]
        fallback = bool(self.commands) and self.commands[-1].next_operator == "||"
        call = SimpleCommand(words, self.context, optional or fallback)
        if any(isinstance(word, Expansion) for word in words):
            for inner in _substitutions(node):
                self._visit_nested(script, inner)
        if len(words) == 3 and words[0] == "bash" and words[1] in ("-c", "-lc"):
            body = ParsedCommand(words[2], self.context)
            if (
                body.is_straight_line
                and body.commands
                and not (call.optional or isinstance(words[2], Expansion))
            ):
                self.commands += body.commands
                return
        self.commands.append(call)
        for part in parts:
            if part.type.endswith("_redirect"):
                self._redirect(script, part, call, optional)
        if call.program in ("cd", "pushd", "popd"):
            home = "-" if call.program == "popd" or "-" in call.words else "~"
            self.context = self.context.enter(next(iter(call.operands), home))
        elif call.program == "deactivate":
            self.context = self.context._replace(environment="")
        elif call.program in ACTIVATORS and re.search(ACTIVATORS[call.program], script.text(node)):
            self.context = self.context._replace(environment=script.text(node))

    def _visit_nested(self, script: Script, node: Node) -> None:
        outer = (self.commands, self.context, self.is_straight_line)
        self.commands = self.nested
        self._visit(script, node, True)
        self.commands, self.context, self.is_straight_line = outer

    def _redirect(self, script: Script, node: Node, call: SimpleCommand, optional: bool) -> None:
        if node.type == "heredoc_redirect":
            call.stdin = ""
            for child in node.children:
                if child.type == "heredoc_body":
                    # The grammar leaves the first line's indentation out of the body.
                    start = script.source.rfind(b"\n", 0, child.start_byte) + 1
                    call.stdin = script.source[start : child.end_byte].decode("utf-8", "replace")
                else:
                    self._visit(script, child, optional)
        elif targets := [_word(script, child) for child in node.named_children]:
            if node.type == "herestring_redirect":
                call.stdin = targets[-1]
            else:
                sign = "".join(
                    script.text(child)
                    for child in node.children
                    if not child.is_named or child.type == "file_descriptor"
                )
                call.redirects.append((sign, targets[-1]))


def _substitutions(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in ("command_substitution", "process_substitution"):
            yield child
        elif child.child_count and child.type != "heredoc_redirect":
            yield from _substitutions(child)


def _word(script: Script, node: Node) -> str:
    """The value of a word, where it can be known without running anything."""
    text = script.text(node)
    if node.type == "raw_string":
        return text[1:-1]
    if not re.search(r"""["'\\$`*?{(]""", text):
        return text
    if node.type == "string" and not re.search(r"[\\$`]", text):
        return text[1:-1]
    if len(text) <= MAX_UNQUOTED:
        bare = re.sub(r"""(?s)\\.|'[^']*'|"(?:[^"\\$`]|\\.)*+\"""", "", text)
        with suppress(ValueError):
            if not re.search(r"[$`*?{(]", bare):
                return "".join(shlex.split(text))
    return Expansion(text)
