"""Exits the process cleanly when its terminal is closed."""

import os
import select
import signal
from collections.abc import Callable
from threading import Lock, Thread


def on_hangup(clean_up: Callable[[], None]) -> None:
    """Call `clean_up` and exit the process when the terminal closes.

    A normal Textual shutdown would block forever, trying to write its last frame.
    """
    lock = Lock()

    def exit_process() -> None:
        with lock:
            try:
                clean_up()
            finally:
                os._exit(128 + signal.SIGHUP)

    def poll_terminal() -> None:  # Under nohup or setsid, SIGHUP is not delivered.
        terminal = select.poll()
        terminal.register(0, 0)
        if any(event & select.POLLHUP for _, event in terminal.poll()):
            exit_process()

    signal.signal(signal.SIGHUP, lambda *_: Thread(target=exit_process).start())
    Thread(target=poll_terminal, daemon=True).start()
