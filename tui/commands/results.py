"""Displays the result of a slash command, in the transcript or in a dialog."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, assert_never

from remind.agent.commands.results import (
    CommandResult,
    DiffResult,
    DraftResult,
    MenuResult,
    TableResult,
    TextResult,
)
from remind.tui.dialogs import LIST_HEIGHT, Dialog, DialogOption
from remind.tui.threads import run_in_thread
from remind.tui.transcript.diffs import diff_entries
from remind.tui.transcript.entries import KeyValueEntry, TextEntry
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.rows import MUTED, plain

if TYPE_CHECKING:
    from remind.tui.screen import MainScreen


async def show_result(screen: MainScreen, result: CommandResult) -> None:
    match result:
        case None:
            pass
        case TextResult(text):
            screen.show_notice(text)
        case DraftResult(text):
            screen.prompt.restore_unsent([text])
        case TableResult(title, rows):
            for entry in table_entries(title, rows):
                screen.transcript.add(entry)
        case DiffResult(title, diff):
            entries = await run_in_thread(lambda: list(diff_entries(diff, titled=True)))
            screen.app.push_screen(Dialog(title, entries, wide=True))
        case MenuResult():
            if line := await screen.app.push_screen_wait(menu_dialog(result)):
                screen.submit(line)
        case _:
            assert_never(result)


def menu_dialog(menu: MenuResult) -> Dialog:
    """Build a dialog whose result is the line to submit."""
    entries = [TextEntry(plain(menu.text))] if menu.text else []
    options = [DialogOption(item.line, item.label, item.detail) for item in menu.items]
    return Dialog(
        menu.title, entries, options, search=len(options) > LIST_HEIGHT, wide=bool(menu.text)
    )


def table_entries(
    title: str, rows: Iterable[tuple[str, str]], label_style: str = MUTED
) -> list[PagerEntry]:
    """Return a heading, and a table of labels and values below it."""
    pairs = [(label, plain(value)) for label, value in rows]
    return [
        TextEntry(plain(title, "bold $primary")),
        KeyValueEntry(pairs, label_style, spaced=False),
    ]
