"""What every full-screen command does before Textual is imported."""

import os
import sys

from remind.core.errors import UsageError


def prepare_terminal(instead: str) -> None:
    """`instead` is the command to suggest where there is no terminal."""
    if not (os.isatty(0) and os.isatty(1) and os.isatty(2)):
        raise UsageError(f"This needs a terminal. Without one, use: {instead}")
    if "iTerm" in os.environ.get("TERM_PROGRAM", "") + os.environ.get("LC_TERMINAL", ""):
        # With this protocol on, iTerm2 loses what an input method types. Textual reads it once.
        os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    sys.setswitchinterval(0.001)  # Keys must not wait long for a thread that is loading modules.
