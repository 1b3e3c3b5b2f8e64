"""Splits source code into tokens, ignoring layout, comments and the style of quotes.

The tokens are part of stored fingerprints: after a change here, stored edits may no longer match.
"""

import posixpath
import re
from collections.abc import Iterator

PYTHON_SUFFIXES = (".py", ".pyi")
SLASH_COMMENT_SUFFIXES = (
    *(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".jsonc", ".go", ".rs"),
    *(".java", ".kt", ".swift", ".cs", ".c", ".h", ".cc", ".cpp", ".php"),
)
NO_COMMENT_SUFFIXES = (".md", ".rst", ".txt", ".html", ".css", ".json", ".csv")

# An unclosed string ends with its line, which keeps the scan linear.
STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
LONG_STRING = r'''"""(?s:.*?)(?:"""|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z)'''
WORD_OR_OPERATOR = r"\w+|[=!<>]=+|&&|\|\||=>|\S"
# A comment that disables a check is kept as a token, because adding one is a common wrong fix.
DIRECTIVE = r"type: ?ignore|noqa|no cover|pylint:|@ts-\w+|eslint-disable|nolint|go:build"
# The start of a type, a function, a method or a test. The last group that matches is its name.
DEFINITION_START = (
    r"(?<!\S)(?:(?P<type>class|impl|interface) (\w+)|(?:def|function|fn|func) (?:\* )?(\w+)"
    r"|func \( [^()]{0,80}\) (\w+)|(?:const|let) (\w+) = (?:async |function |\( [^()]{0,200}\) =>)"
    r"|(?:test|it|describe) (?:\. \w+ )?\( (\"\S*)"
    r"|(?<=[{}] )(?:(?:async|static|public|private) )*(?!(?:if|for|while|switch|catch) )"
    r"(\w+) \( [^()]{0,200}\) (?:: [^{}()]{0,80})?\{)"
)
DEDENT = "⇤"  # The token for the end of an indented block in Python.
SPACE = "␣"  # Replaces whitespace inside a string, so that the string remains one token.
TRIPLE_QUOTES = ('"""', "'''")
BRACKET_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def tokens(path: str, text: str) -> str:
    """Return the tokens of `text`, joined by spaces. The suffix of `path` selects the language."""
    suffix = posixpath.splitext(path)[1].lower()
    found = _python_tokens(text) if suffix in PYTHON_SUFFIXES else _generic_tokens(suffix, text)
    return " ".join(found)


def definitions(stream: str) -> dict[str, tuple[int, int]]:
    """Map the name of each definition in the output of `tokens` to its start and end offsets.

    A definition extends to the start of the next one. The text before the first has an empty name.
    """
    starts, enclosing_type = {"": 0}, ""
    for match in re.finditer(DEFINITION_START, stream):
        name = match[match.lastindex or 0]
        if match["type"]:
            enclosing_type = name
        elif enclosing_type:
            name = f"{enclosing_type}.{name}"
        starts[f"{name}#{len(starts)}" if name in starts else name] = match.start()
    ends = [*list(starts.values())[1:], len(stream)]
    return dict(zip(starts, zip(starts.values(), ends, strict=True), strict=True))


def _generic_tokens(suffix: str, text: str) -> Iterator[str]:
    """Tokenise any language but Python, dropping trailing commas and C-style semicolons."""
    c_style = suffix in SLASH_COMMENT_SUFFIXES
    if c_style:
        comments = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
    elif suffix in NO_COMMENT_SUFFIXES:
        comments = r"(?!)"  # Never matches.
    else:
        comments = r"(?<!\S)#[^\n]*"
    pattern = rf"({comments})|({STRING}|`[^`$]{{0,2000}}+`)|,(?=\s*[\]}})])|({WORD_OR_OPERATOR})"
    for comment, string, other in re.findall(pattern, text):
        if comment:
            yield from re.findall(DIRECTIVE, comment)
        elif string:
            yield _string_token(string)
        elif other and not (c_style and other == ";"):
            yield other


def _python_tokens(text: str) -> list[str]:
    """Tokenise Python, dropping docstrings. The end of a block is a token; its width is not."""
    found: list[str] = []
    indents = [len(text) - len(text.lstrip(" \t"))]
    bracket_depth = 0
    new_indent = None  # The width of the current line's indent, until its first token is read.
    pattern = (
        rf"(\n[ \t]*)|(#[^\n]*)|({LONG_STRING}|{STRING})"
        rf"|\\\n|,(?=\s*[\]}}]|\s*\n\s*\))|({WORD_OR_OPERATOR})"
    )
    for newline, comment, string, other in re.findall(pattern, text):
        starts_statement = new_indent is not None or not found
        if newline and bracket_depth <= 0:
            new_indent = len(newline) - 1
        elif comment:
            found += [directive.replace(" ", "") for directive in re.findall(DIRECTIVE, comment)]
        elif starts_statement and string.startswith(TRIPLE_QUOTES):
            continue  # A docstring.
        elif string or other:
            if new_indent is not None:
                found += [DEDENT] * _close_blocks(indents, new_indent)
                new_indent = None
            bracket_depth += BRACKET_DEPTH.get(other, 0)
            found.append(other or _string_token(string))
    return found


def _close_blocks(indents: list[int], width: int) -> int:
    """Update the stack of indents for a line of this width. Return how many blocks it closes."""
    closed = 0
    while indents and width < indents[-1]:
        indents.pop()
        closed += 1
    if not indents or width > indents[-1]:
        indents.append(width)
    return closed


def _string_token(literal: str) -> str:
    quote = literal[:3] if literal.startswith(TRIPLE_QUOTES) else literal[0]
    body = literal[len(quote) :].removesuffix(quote).replace("\\'", "'").replace('\\"', '"')
    return '"' + re.sub(r"\s", SPACE, body) + '"'
