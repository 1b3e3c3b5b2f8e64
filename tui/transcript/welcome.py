"""The first entry of every transcript: the logo, the version and the working directory."""

import os
from dataclasses import dataclass
from pathlib import Path

from remind import __version__
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.rows import FAINT, MUTED, ScreenRow, indent, plain, wrap

LOGO = """\
┏━┓┏━╸┏┳┓╻┏┓╻╺┳┓
┣┳┛┣╸ ┃┃┃┃┃┗┫ ┃┃
╹┗╸┗━╸╹ ╹╹╹ ╹╺┻┛"""
TAGLINE = "It does not make the same mistake twice."


@dataclass(eq=False)
class WelcomeEntry(PagerEntry):
    root: Path

    def rows(self, width: int) -> list[ScreenRow]:
        home = Path(os.path.expanduser("~"))
        folder = f"~/{self.root.relative_to(home)}" if home in self.root.parents else str(self.root)
        logo = plain(LOGO, "$primary") + plain(f"  {__version__}", FAINT)
        caption = plain(f"{TAGLINE}\n", MUTED) + plain(folder, FAINT)
        return indent([ScreenRow(), *wrap(logo, width - 2), *wrap(caption, width - 2)], "  ")
