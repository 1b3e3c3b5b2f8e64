"""Prepare the terminal for a full-screen command. This must run before Textual is imported."""

import os
import sys

from remind.core.errors import UsageError


def prepare_terminal(alternative: str) -> None:
    """Raise a UsageError that suggests the command `alternative` if there is no terminal."""
    if not (os.isatty(0) and os.isatty(1) and os.isatty(2)):
        raise UsageError(f"This needs a terminal. Without one, use: {alternative}")
    if "iTerm" in os.environ.get("TERM_PROGRAM", "") + os.environ.get("LC_TERMINAL", ""):
        # iTerm2 drops input-method text when the Kitty keyboard protocol is on.
        os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    sys.setswitchinterval(0.001)  # Keeps typing responsive while another thread imports modules.
