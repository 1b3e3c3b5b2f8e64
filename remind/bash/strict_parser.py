"""Commands so plain that their text tells exactly what will run.

The grammar misses some commands that bash would run, without flagging an error. So only a few
kinds of node are accepted, and every word and every gap between words is checked again here.
"""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from remind.bash.syntax import Script, parse

MAX_WORDS = 1000
GROUPS = {"program", "list", "pipeline", "redirected_statement", "subshell", "negated_command"}
JOINTS = {"&&", "||", ";", "|", "|&", "(", ")", "!"}
HARMLESS_SETTING = re.compile(r"(LANG|LC_[A-Z]+|TZ|NO_COLOR|CI|COLUMNS)=[\w.@+-]*|\w*PAGER=cat")
VARIABLE = r"\$(?:\?|[A-Za-z_]\w*|\{[A-Za-z_]\w*\})"
PIECE = re.compile(
    rf"""'(?P<single>[^']*)'
       | "(?P<double>(?:[^"\\$`] | \\[^\n] | {VARIABLE} | \$(?=["|]))*)"
       | \\(?P<escaped>[^\n])
       | (?P<variable>{VARIABLE})
       | (?P<bare>(?:[^\s'"\\$`;&|<>(){{}}] | \{{[\w-]*\}})+)""",
    re.VERBOSE | re.ASCII,
)
REDIRECT = re.compile(r"(?:\d?(?P<sign>>>|>&|>|<)|&>>?)[ \t]*(?P<target>.+)", re.DOTALL | re.ASCII)


class UnsupportedSyntax(Exception):
    """What the command does cannot be told from its text. The message says why."""


@dataclass(frozen=True)
class Word:
    """An argument, without its quotes. Bash may yet expand a glob or a variable in it."""

    text: str
    glob: bool = False
    variable: bool = False


@dataclass
class Plain:
    """The programs that a command may run, each with its arguments, and its redirects."""

    calls: list[list[Word]] = field(default_factory=list)
    reads: list[Word] = field(default_factory=list)
    writes: list[Word] = field(default_factory=list)


def parse_strict(command: str, home: str) -> Plain:
    """Take `command` apart, or raise UnsupportedSyntax."""
    script = None if re.search(r"[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]", command) else parse(command)
    if script is None or script.root.has_error:
        raise UnsupportedSyntax("it could not be parsed")
    plain, done, words = Plain(), 0, 0
    stack = [(script.root, False)]
    while stack:
        node, continues = stack.pop()
        if node.type in GROUPS:
            stack += [(child, False) for child in reversed(node.children)]
            continue
        if node.type in ("command", "test_command"):
            plain.calls.append([])
            parts = node.children if node.type == "command" else _test_words(node)
            stack += reversed([(part, index > 0) for index, part in enumerate(parts)])
            continue
        gap, text = script.source[done : node.start_byte], script.text(node)
        done, words = node.end_byte, words + 1
        if words > MAX_WORDS or gap.strip(b" \t" if continues else b" \t\n"):
            raise UnsupportedSyntax("it could not be parsed")
        _take(plain, script, node, text, home, joined=continues and not gap)
    if script.source[done:].strip(b" \t\n") or not all(plain.calls):
        raise UnsupportedSyntax("it could not be parsed")
    return plain


def _test_words(node: Node) -> list[Node]:
    """To bash, `[ ... ]` is a command like any other, but the grammar makes a tree of it."""
    words, stack = [], [node]
    while stack:
        part = stack.pop()
        if part.type in ("test_command", "unary_expression", "binary_expression"):
            stack += reversed(part.children)
        else:
            words.append(part)
    return words


def _take(plain: Plain, script: Script, node: Node, text: str, home: str, joined: bool) -> None:
    owner = node.parent.type if node.parent else ""
    before = script.source[node.start_byte - 1 : node.start_byte] if node.start_byte else b" "
    if node.type == "file_redirect":
        _redirect(plain, text, home, before)
    elif node.type == "comment" and before in b" \t\n" and "\n" not in text:
        pass
    elif owner in GROUPS:
        if text not in JOINTS or (text == "(" and before in b"(!"):
            raise UnsupportedSyntax(f"it uses {_describe(node)}")
    elif node.type == "variable_assignment":
        if plain.calls[-1] or not (text.isascii() and HARMLESS_SETTING.fullmatch(text)):
            raise UnsupportedSyntax(f"it sets {text.partition('=')[0]}")
    elif joined:
        raise UnsupportedSyntax("it could not be parsed")
    else:
        plain.calls[-1].append(_word(text, home))


def _describe(node: Node) -> str:
    name = node.type.removesuffix("_statement").replace("_", " ")
    return f"`{name}`" if " " not in name else f"a {name}"


def _redirect(plain: Plain, text: str, home: str, before: bytes) -> None:
    found = REDIRECT.fullmatch(text)
    if not found or (text[0].isdigit() and before not in b" \t\n") or before == b"}":
        raise UnsupportedSyntax("it has an unusual redirect")
    target = _word(found["target"], home)
    if target.text == "/dev/null" or (found["sign"] == ">&" and target.text in ("1", "2")):
        return
    if target.variable or target.text.startswith("/dev/"):  # Bash dials /dev/tcp/HOST/PORT.
        raise UnsupportedSyntax("it has an unusual redirect")
    (plain.reads if found["sign"] == "<" else plain.writes).append(target)


def _word(source: str, home: str) -> Word:
    text, glob, variable, at = "", False, False, 0
    if source == "~" or source.startswith("~/"):
        text, at = home, 1
    while at < len(source):
        piece = PIECE.match(source, at)
        if not piece or not piece.lastgroup or (at == 0 and source[0] in "~#"):
            raise UnsupportedSyntax("it has a substitution or an expansion")
        at, value = piece.end(), piece[piece.lastgroup]
        match piece.lastgroup:
            case "double":
                variable |= bool(re.search(VARIABLE, re.sub(r"\\.", " ", value)))
                value = re.sub(r'\\([$`"\\])', r"\1", value)
            case "variable":
                variable = True
            case "bare":
                glob |= bool(re.search(r"[*?[]", value)) and source != "["
                variable |= bool(re.search("[=:]~", value))
        text += value
    return Word(text, glob, variable)
