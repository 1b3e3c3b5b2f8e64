"""Plain-text pages for the line printers."""

from larder.core import settings

WIDTH = 64


def heading(title):
    return [title.upper(), "=" * WIDTH]


def letterhead():
    return [settings.text("company", key) for key in ("name", "address", "vat_number")] + [""]


def row(left, right=""):
    right = str(right)
    room = WIDTH - len(right) - 1
    return f"{left[:room]:<{room}} {right}".rstrip()


def rule():
    return "-" * WIDTH


def page(lines):
    return "\n".join(lines) + "\n"
