"""The strict parser: accept only commands whose text says exactly what will run.

The tree-sitter grammar overlooks some commands that bash would run, and reports no error. So only
a few kinds of node are accepted, and every word and every gap between words is checked again here.
"""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from remind.bash.syntax import SyntaxTree, parse

MAX_WORDS = 1000
GROUP_NODES = {"program", "list", "pipeline", "redirected_statement", "subshell", "negated_command"}
CONNECTORS = {"&&", "||", ";", "|", "|&", "(", ")", "!"}
HARMLESS_ASSIGNMENT = re.compile(r"(LANG|LC_[A-Z]+|TZ|NO_COLOR|CI|COLUMNS)=[\w.@+-]*|\w*PAGER=cat")
VARIABLE_PATTERN = r"\$(?:\?|[A-Za-z_]\w*|\{[A-Za-z_]\w*\})"
WORD_PART = re.compile(
    rf"""'(?P<single>[^']*)'
       | "(?P<double>(?:[^"\\$`] | \\[^\n] | {VARIABLE_PATTERN} | \$(?=["|]))*)"
       | \\(?P<escaped>[^\n])
       | (?P<variable>{VARIABLE_PATTERN})
       | (?P<bare>(?:[^\s'"\\$`;&|<>(){{}}] | \{{[\w-]*\}})+)""",
    re.VERBOSE | re.ASCII,
)
REDIRECT = re.compile(
    r"(?:\d?(?P<operator>>>|>&|>|<)|&>>?)[ \t]*(?P<target>.+)", re.DOTALL | re.ASCII
)
CONTROL_CHARACTER = re.compile(r"[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]")
UNPARSABLE_REASON = "it could not be parsed"


class UnsupportedSyntax(Exception):
    """The text of a command does not show what it will do. The message says why."""


@dataclass(frozen=True)
class ShellWord:
    """A word without its quotes. Bash may still expand a glob or a variable in it."""

    text: str
    has_glob: bool = False
    has_variable: bool = False


@dataclass
class StrictCommand:
    """The words of each simple command in a command line, and the files that it redirects."""

    commands: list[list[ShellWord]] = field(default_factory=list)
    reads: list[ShellWord] = field(default_factory=list)
    writes: list[ShellWord] = field(default_factory=list)


def parse_strict(command: str, home: str) -> StrictCommand:
    """Parse `command`, expanding `~` to `home`. Raise UnsupportedSyntax if it is not simple."""
    tree = None if CONTROL_CHARACTER.search(command) else parse(command)
    if tree is None or tree.root.has_error:
        raise UnsupportedSyntax(UNPARSABLE_REASON)
    parsed, consumed, word_count = StrictCommand(), 0, 0
    stack = [(tree.root, False)]  # Each node, and whether it follows a word of the same command.
    while stack:
        node, follows_word = stack.pop()
        if node.type in GROUP_NODES:
            stack += [(child, False) for child in reversed(node.children)]
            continue
        if node.type in ("command", "test_command"):
            parsed.commands.append([])
            parts = node.children if node.type == "command" else _test_words(node)
            stack += reversed([(part, index > 0) for index, part in enumerate(parts)])
            continue
        gap = tree.source[consumed : node.start_byte]
        consumed, word_count = node.end_byte, word_count + 1
        if word_count > MAX_WORDS or gap.strip(b" \t" if follows_word else b" \t\n"):
            raise UnsupportedSyntax(UNPARSABLE_REASON)
        _add_leaf(parsed, tree, node, home, joined=follows_word and not gap)
    if tree.source[consumed:].strip(b" \t\n") or not all(parsed.commands):
        raise UnsupportedSyntax(UNPARSABLE_REASON)
    return parsed


def _test_words(node: Node) -> list[Node]:
    """Return the words of `[ ... ]`. Bash runs it as a command, but the grammar makes a tree."""
    words, stack = [], [node]
    while stack:
        part = stack.pop()
        if part.type in ("test_command", "unary_expression", "binary_expression"):
            stack += reversed(part.children)
        else:
            words.append(part)
    return words


def _add_leaf(parsed: StrictCommand, tree: SyntaxTree, node: Node, home: str, joined: bool) -> None:
    """Add a word, redirect or connector to `parsed`, or raise UnsupportedSyntax.

    `joined` means that no space separates the node from the word before it.
    """
    text = tree.text(node)
    parent_type = node.parent.type if node.parent else ""
    previous_byte = tree.source[node.start_byte - 1 : node.start_byte] if node.start_byte else b" "
    if node.type == "file_redirect":
        _add_redirect(parsed, text, home, previous_byte)
    elif node.type == "comment" and previous_byte in b" \t\n" and "\n" not in text:
        pass
    elif parent_type in GROUP_NODES:
        if text not in CONNECTORS or (text == "(" and previous_byte in b"(!"):
            raise UnsupportedSyntax(f"it uses {_describe(node)}")
    elif node.type == "variable_assignment":
        if parsed.commands[-1] or not (text.isascii() and HARMLESS_ASSIGNMENT.fullmatch(text)):
            raise UnsupportedSyntax(f"it sets {text.partition('=')[0]}")
    elif joined:
        raise UnsupportedSyntax(UNPARSABLE_REASON)
    else:
        parsed.commands[-1].append(_parse_word(text, home))


def _describe(node: Node) -> str:
    name = node.type.removesuffix("_statement").replace("_", " ")
    return f"`{name}`" if " " not in name else f"a {name}"


def _add_redirect(parsed: StrictCommand, text: str, home: str, previous_byte: bytes) -> None:
    redirect = REDIRECT.fullmatch(text)
    # In `a2>f` the digit belongs to the word before it, and `{name}>f` assigns a variable.
    digit_joins_word = text[0].isdigit() and previous_byte not in b" \t\n"
    if not redirect or digit_joins_word or previous_byte == b"}":
        raise UnsupportedSyntax("it has an unusual redirect")
    target = _parse_word(redirect["target"], home)
    if target.text == "/dev/null" or (redirect["operator"] == ">&" and target.text in ("1", "2")):
        return
    if target.has_variable or target.text.startswith("/dev/"):  # /dev/tcp opens a connection.
        raise UnsupportedSyntax("it has an unusual redirect")
    (parsed.reads if redirect["operator"] == "<" else parsed.writes).append(target)


def _parse_word(source: str, home: str) -> ShellWord:
    text, has_glob, has_variable, position = "", False, False, 0
    if source == "~" or source.startswith("~/"):
        text, position = home, 1
    while position < len(source):
        part = WORD_PART.match(source, position)
        if not part or not part.lastgroup or (position == 0 and source[0] in "~#"):
            raise UnsupportedSyntax("it has a substitution or an expansion")
        position, value = part.end(), part[part.lastgroup]
        match part.lastgroup:
            case "double":
                has_variable |= bool(re.search(VARIABLE_PATTERN, re.sub(r"\\.", " ", value)))
                value = re.sub(r'\\([$`"\\])', r"\1", value)
            case "variable":
                has_variable = True
            case "bare":
                has_glob |= bool(re.search(r"[*?[]", value)) and source != "["
                has_variable |= bool(re.search("[=:]~", value))
        text += value
    return ShellWord(text, has_glob, has_variable)
