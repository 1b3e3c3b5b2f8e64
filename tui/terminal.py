"""The terminal beyond the screen: lending it to an editor, and noticing that it has gone."""

import os
import select
import signal
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from threading import Lock, Thread

from remind.core.errors import RemindError
from remind.core.text import read_text

DRAFT_BYTES = 50_000_000


def run_editor(path: Path) -> int:
    """Run the user's editor on a file, while the app is suspended. Return its exit status."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    ours = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the editor's now.
    try:
        return subprocess.run(["/bin/sh", "-c", f'{editor} "$1"', "sh", path]).returncode
    finally:
        signal.signal(signal.SIGINT, ours)


def edited(text: str, lend: Callable[[Path], int]) -> str:
    with tempfile.TemporaryDirectory(prefix="remind-") as folder:
        path = Path(folder, "message.md")
        path.write_text(text, "utf-8")
        if status := lend(path):
            raise RemindError(f"The editor ($VISUAL or $EDITOR) ended with status {status}.")
        return read_text(path, DRAFT_BYTES).rstrip("\n")


def on_hangup(clean_up: Callable[[], None]) -> None:
    """When the terminal closes, clean up and end the process.

    The app cannot end in its usual way then: it would wait for ever to write its last frame.
    """
    once = Lock()

    def end() -> None:
        with once:
            try:
                clean_up()
            finally:
                os._exit(128 + signal.SIGHUP)

    def watch() -> None:  # Under nohup or setsid, no signal comes.
        terminal = select.poll()
        terminal.register(0, 0)
        if any(event & select.POLLHUP for _, event in terminal.poll()):
            end()

    signal.signal(signal.SIGHUP, lambda *_: Thread(target=end).start())
    Thread(target=watch, daemon=True).start()
