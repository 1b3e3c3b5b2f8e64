"""The notes pane with a large store: opening it, a keypress, an arriving note, and idling."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from textual import events
from textual.app import App, ComposeResult

from remind.memory.database import Database
from remind.memory.note import KINDS
from remind.memory.notes import Notes
from remind.tui.notes.pane import NotesPane

SIZES = (10, 1_000, 10_000)
PRESSES = 50
IDLE_SECONDS = 5


class PaneApp(App[None]):
    def __init__(self, pane: NotesPane) -> None:
        super().__init__()
        self.pane = pane

    def compose(self) -> ComposeResult:
        yield self.pane


async def drawn(app: PaneApp, ready: Callable[[], object]) -> None:
    while not ready():
        await asyncio.sleep(0.005)
    painted = asyncio.Event()
    app.call_after_refresh(painted.set)
    await painted.wait()


async def measure(notes: Notes, size: int) -> str:
    wall = time.perf_counter()
    app = PaneApp(NotesPane(notes, ""))
    note_list = app.pane.list
    async with app.run_test(size=(44, 40)):
        await drawn(app, lambda: len(note_list.items) == size)
        opening = time.perf_counter() - wall

        cpu = time.process_time()
        for key in ("down", "up") * (PRESSES // 2):
            app.post_message(events.Key(key, None))
            await drawn(app, lambda key=key: note_list.cursor == (key == "down"))  # type: ignore[misc]
        press = (time.process_time() - cpu) / PRESSES

        cpu = time.process_time()
        await asyncio.sleep(IDLE_SECONDS)
        idle = (time.process_time() - cpu) / IDLE_SECONDS

        notes.add("One more", author="memory")
        cpu = time.process_time()
        await drawn(app, lambda: len(note_list.items) > size)
        update = time.process_time() - cpu

        cpu = time.thread_time()
        app.post_message(events.Key("d", "d"))
        await drawn(app, lambda: len(note_list.items) == size)
        delete = time.thread_time() - cpu
    figures = "".join(f"{seconds * 1e3:>10.1f}" for seconds in (opening, press, update, delete))
    return f"{size:>7,}{figures}{idle:>9.2%}"


def main() -> None:
    print("The notes pane, in ms. Opening is wall time with the app's start; the rest are CPU.")
    print("Deleting counts only the thread that draws. The first row is the baseline.")
    print("  notes   opening  keypress  new note  deleting     idle")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, closing(Database(Path(folder, "db"))) as db:
            notes = Notes(db)
            with db.transaction():
                for n in range(size):
                    text = f"Module {n} reads its settings from conf/{n}.toml before it starts"
                    notes.add(text, kind=KINDS[n % len(KINDS)], author="memory", step=n + 1)
            print(asyncio.run(measure(notes, size)))


if __name__ == "__main__":
    main()
