"""Runs the user's external editor."""

import os
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from remind.core.errors import RemindError
from remind.core.files import read_text

MAX_FILE_BYTES = 50_000_000


def run_editor(app: App[Any], path: Path) -> int:
    """Suspend the app, open `path` in the editor, and return the editor's exit status."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    previous_handler = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the editor.
    try:
        with app.suspend():
            return subprocess.run(["/bin/sh", "-c", f'{editor} "$1"', "sh", path]).returncode
    except SuspendNotSupported:
        raise RemindError(
            "This terminal cannot open an external editor. "
            "Edit the text in remind, or use another terminal."
        ) from None
    finally:
        signal.signal(signal.SIGINT, previous_handler)


def editor_error(status: int) -> RemindError:
    return RemindError(f"The editor exited with status {status}. Check $VISUAL or $EDITOR.")


def edit_text(app: App[Any], text: str) -> str:
    """Open `text` in the editor, and return the edited text."""
    with tempfile.TemporaryDirectory(prefix="remind-") as folder:
        path = Path(folder, "message.md")
        path.write_text(text, "utf-8")
        if status := run_editor(app, path):
            raise editor_error(status)
        return read_text(path, MAX_FILE_BYTES).rstrip("\n")
