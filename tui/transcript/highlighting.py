"""Syntax highlighting in the colours of the current theme."""

from functools import lru_cache

from textual.content import Content
from textual.highlight import HighlightTheme, highlight

MAX_CHARACTERS = 30_000  # Highlighting longer code would block the UI.


class SyntaxTheme(HighlightTheme):
    STYLES = {
        ("Comment",): "italic $foreground 55%",
        ("Generic", "Deleted"): "$error",
        ("Generic", "Heading"): "bold $primary",
        ("Generic", "Inserted"): "$success",
        ("Keyword",): "$accent",
        ("Literal", "Number"): "$warning",
        ("Literal", "String"): "$success",
        ("Name", "Builtin"): "$secondary",
        ("Name", "Class"): "$warning",
        ("Name", "Decorator"): "$secondary",
        ("Name", "Function"): "$primary",
        ("Name", "Tag"): "$primary",
        ("Operator", "Word"): "$accent",
    }


@lru_cache(maxsize=1024)
def highlight_code(code: str, language: str) -> Content:
    """Add colours to `code` without changing its text, which must already be printable."""
    if not language or len(code) > MAX_CHARACTERS:
        return Content(code)
    spans = highlight(code, language=language, theme=SyntaxTheme, tab_size=0).spans
    return Content(code, [span for span in spans if span.style != "$text"])
