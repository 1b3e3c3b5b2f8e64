"""The lenient parser: split a command line into simple commands, each with its directory.

It accepts any input and makes a best guess, so it suits advice but must never decide approval.
Stored failure keys are built from the words that it returns.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from remind.bash import programs
from remind.bash.syntax import SyntaxTree, parse
from remind.bash.traits import Trait

MAX_COMMANDS = 100
MAX_WORDS = 100
MAX_UNQUOTED_LENGTH = 2_000  # A longer word with quotes or escapes is treated as an expansion.
COMMAND_NODES = ("command", "declaration_command", "unset_command", "variable_assignment")
# Nodes whose children run once each, in order.
SEQUENCE_NODES = (
    *("program", "list", "pipeline"),
    *("compound_statement", "redirected_statement", "subshell"),
)
OPERATORS = ("&&", "||", "|", "|&", "&")
# Options of wrappers and runners that take the next word as their value.
OPTIONS_WITH_VALUE = frozenset({
    "--with", "--python", "--project", "--directory", "--extra", "--group", "--package",
    "-p", "-n", "-u",
})  # fmt: skip


class Expansion(str):
    """A word whose value only the shell knows: it contains a variable, a glob or a substitution."""


class ShellContext(NamedTuple):
    """The state of the shell that decides what a command means."""

    cwd: str = "."  # Relative to `root` if it is under it. An unknown part begins with `$`.
    environment: str = ""  # The last command that changed which programs the shell finds.
    root: str = ""  # The absolute path of the repository.

    def resolve(self, path: str) -> str:
        """Return the canonical spelling of `path`: normalised, and relative to the root."""
        base = "" if path.startswith("~") else self.cwd
        path = posixpath.normpath(posixpath.join(base, path))
        if self.root and f"{path}/".startswith(f"{self.root}/"):
            return path[len(self.root) + 1 :] or "."
        return path

    def enter(self, folder: str) -> "ShellContext":
        """Return the context after `cd folder`."""
        unknown = isinstance(folder, Expansion) or folder == "-"
        return self._replace(cwd=f"${folder}" if unknown else self.resolve(folder))


class SimpleCommand:
    """One program with its arguments and redirections.

    `argv` holds every word. `words` starts at the program that does the work, after any
    assignments, wrappers (`timeout 5`) and runners (`uv run`).
    """

    def __init__(self, argv: list[str], source: str, context: ShellContext, optional: bool) -> None:
        self.argv = argv
        self.source = source  # Its text in the command line, without the redirections that follow.
        self.context = context
        self.optional = optional  # It may not run at all, or its failure is expected.
        self.variables: dict[str, str] = {}  # The assignments before the program.
        self.launchers: list[str] = []  # The names of its wrappers and runners, outermost first.
        self.runner = ""  # The words that select another environment for it, such as `uv run`.
        self.words = self._unwrap(argv)
        self.program = posixpath.basename(self.words[0]) if self.words else ""
        arguments = self.words[1:]
        self.flags = [word for word in arguments if word.startswith("-") and word.strip("-")]
        self.operands = [word for word in arguments if not word.startswith("-")]
        self.stdin: str | None = None  # The text of a here-document or here-string.
        self.redirects: list[tuple[str, str]] = []  # Pairs such as ("2>", "/dev/null").
        self.next_operator = ""  # One of OPERATORS, or empty before `;`, a newline or the end.

    def value_of(self, *flags: str) -> str | None:
        """Return the word after the first of `flags` that is present, or None."""
        pairs = zip(self.words[1:], self.words[2:], strict=False)
        return next((value for flag, value in pairs if flag in flags), None)

    def _unwrap(self, words: list[str]) -> list[str]:
        """Record the leading assignments, wrappers and runners, and return the remaining words."""
        while words:
            name, equals, value = words[0].partition("=")
            if equals and name.isidentifier():
                self.variables[name], words = value, words[1:]
                continue
            launcher = _launcher_name(words)
            if not launcher:
                break
            start = _skip_options(words, len(launcher))
            if start >= len(words):  # Nothing is launched, so the launcher is the program.
                break
            self.launchers.append(words[0])
            if programs.lookup(" ".join(launcher)).has(Trait.RUNNER):
                self.runner += " ".join(words[:start])
            words = words[start:]
        return words


def _launcher_name(words: list[str]) -> list[str]:
    """Return the leading one or two words if they name a wrapper or a runner."""
    if words[:2] in (["command", "-v"], ["command", "-V"]):  # These only look a program up.
        return []
    for name in (words[:2], words[:1]):
        if programs.lookup(" ".join(name)).has(Trait.RUNNER, Trait.WRAPPER):
            return name
    return []


def _skip_options(words: list[str], index: int) -> int:
    """Return the position of the first word from `index` that is not an option or its value."""
    while index < len(words):
        word, previous = words[index], words[index - 1]
        if not (word.startswith("-") or word[:1].isdigit() or previous in OPTIONS_WITH_VALUE):
            break
        index += 1
    return index


class ParsedCommand:
    """A command line as its simple commands, in order. One that is too large to parse has none."""

    def __init__(self, text: str, context: ShellContext) -> None:
        self.text = text
        self.commands: list[SimpleCommand] = []
        # The commands inside `$(...)`. Errors are not attributed to them.
        self.nested: list[SimpleCommand] = []
        self.context = context  # The state of the shell after the last command.
        self.functions: set[str] = set()  # The names of the functions that it defines.
        # Whether `commands` describes it fully: there is no loop, branch, function or syntax error.
        self.is_straight_line = False
        self.malformed = False
        if tree := parse(text):
            self.malformed = tree.root.has_error
            self.is_straight_line = not self.malformed
            try:
                self._visit(tree, tree.root, optional=False)
            except (RecursionError, OverflowError):
                self.commands, self.context, self.is_straight_line = [], context, False

    def _visit(self, tree: SyntaxTree, node: Node, optional: bool) -> None:
        kind = node.type
        if kind in COMMAND_NODES:
            self._add_command(tree, node, optional)
        elif kind == "test_command":
            words = ["test", Expansion(tree.text(node))]
            self.commands.append(SimpleCommand(words, tree.text(node), self.context, optional))
        elif kind in OPERATORS and self.commands:
            self.commands[-1].next_operator = kind
        elif kind == "function_definition":
            self.functions.add(tree.text(node.named_children[0]))
            self.is_straight_line = False
        elif _is_redirect(node) and self.commands:
            self._add_redirect(tree, node, self.commands[-1], optional)
        elif node.child_count:
            is_sequence = kind in SEQUENCE_NODES
            self.is_straight_line &= is_sequence
            outer_context = self.context
            for child in node.children:
                self._visit(tree, child, optional or not is_sequence)
            if kind == "subshell":
                self.context = outer_context

    def _add_command(self, tree: SyntaxTree, node: Node, optional: bool) -> None:
        if len(self.commands) >= MAX_COMMANDS:
            raise OverflowError
        parts = [node] if node.type == "variable_assignment" else node.children
        self.is_straight_line &= len(parts) <= MAX_WORDS
        words = [_word_value(tree, part) for part in parts[:MAX_WORDS] if not _is_redirect(part)]
        is_fallback = bool(self.commands) and self.commands[-1].next_operator == "||"
        command = SimpleCommand(words, tree.text(node), self.context, optional or is_fallback)
        if any(isinstance(word, Expansion) for word in words):
            for substitution in _substitutions(node):
                self._visit_nested(tree, substitution)
        if inner_commands := _commands_of_bash_c(command):
            self.commands += inner_commands
            return
        self.commands.append(command)
        for part in filter(_is_redirect, parts):
            self._add_redirect(tree, part, command, optional)
        self.context = _context_after(command, self.context)

    def _visit_nested(self, tree: SyntaxTree, node: Node) -> None:
        outer = (self.commands, self.context, self.is_straight_line)
        self.commands = self.nested
        self._visit(tree, node, optional=True)
        self.commands, self.context, self.is_straight_line = outer

    def _add_redirect(
        self, tree: SyntaxTree, node: Node, command: SimpleCommand, optional: bool
    ) -> None:
        if node.type == "heredoc_redirect":
            command.stdin = ""
            for child in node.children:
                if child.type == "heredoc_body":
                    # The grammar leaves the first line's indentation out of the body.
                    start = tree.source.rfind(b"\n", 0, child.start_byte) + 1
                    command.stdin = tree.source[start : child.end_byte].decode("utf-8", "replace")
                else:
                    self._visit(tree, child, optional)
        elif targets := [_word_value(tree, child) for child in node.named_children]:
            if node.type == "herestring_redirect":
                command.stdin = targets[-1]
            else:
                operator = "".join(
                    tree.text(child)
                    for child in node.children
                    if not child.is_named or child.type == "file_descriptor"
                )
                command.redirects.append((operator, targets[-1]))


def _is_redirect(node: Node) -> bool:
    return node.type.endswith("_redirect")


def _commands_of_bash_c(command: SimpleCommand) -> list[SimpleCommand]:
    """Return the commands in `bash -c SCRIPT` if they can stand in for it, or else none."""
    match command.argv:
        case ["bash", "-c" | "-lc", script] if not isinstance(script, Expansion):
            inner = ParsedCommand(script, command.context)
            return inner.commands if inner.is_straight_line and not command.optional else []
        case _:
            return []


def _context_after(command: SimpleCommand, context: ShellContext) -> ShellContext:
    """Return `context` with any change of directory or environment that `command` makes."""
    if command.program in ("cd", "pushd", "popd"):
        goes_back = command.program == "popd" or "-" in command.words
        return context.enter(next(iter(command.operands), "-" if goes_back else "~"))
    if command.program == "deactivate":
        return context._replace(environment="")
    activation = programs.lookup(command.program).activates
    if activation and re.search(activation, command.source):
        return context._replace(environment=command.source)
    return context


def _substitutions(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in ("command_substitution", "process_substitution"):
            yield child
        elif child.child_count and child.type != "heredoc_redirect":
            yield from _substitutions(child)


def _word_value(tree: SyntaxTree, node: Node) -> str:
    """Return a word without its quotes, or an Expansion if only the shell knows its value."""
    text = tree.text(node)
    if node.type == "raw_string":
        return text[1:-1]
    if not re.search(r"""["'\\$`*?{(]""", text):
        return text
    if node.type == "string" and not re.search(r"[\\$`]", text):
        return text[1:-1]
    if len(text) <= MAX_UNQUOTED_LENGTH:
        unquoted_parts = re.sub(r"""(?s)\\.|'[^']*'|"(?:[^"\\$`]|\\.)*+\"""", "", text)
        with suppress(ValueError):
            if not re.search(r"[$`*?{(]", unquoted_parts):
                return "".join(shlex.split(text))
    return Expansion(text)
