"""The hook server: a background process that handles hooks' events with memory already loaded.

It handles one event at a time, with that hook's directory and environment, and keeps no state
between events. It may therefore end at any time, and the next hook starts another. It ends when it
is idle, when its socket is deleted or replaced, when remind's code has changed, or when an event
takes too long. `client.py` describes the protocol.
"""

import fcntl
import marshal
import os
import signal
import socket
import sys
import threading
import time
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path

from remind.hooks import dispatch
from remind.hooks.client import ACCEPTED, SOCKET_FILE, TURN_FILE
from remind.hosts.common.hook_files import FINISH_TIMEOUT

IDLE_SECONDS = 120
POLL_SECONDS = 1.0  # How often an idle server checks whether to end.


class Server:
    """Serves the socket in the current directory."""

    def __init__(self) -> None:
        self._folder = Path.cwd()
        self._versions: dict[str, tuple[int, ...]] = {}  # Of the files of remind's loaded modules.

    def run(self) -> None:
        import_module("remind.hooks.handlers")  # So that the first event does not wait for it.
        address = self._folder / SOCKET_FILE
        address.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(SOCKET_FILE)
            bound = os.stat(SOCKET_FILE)
            listener.listen()
            listener.settimeout(POLL_SECONDS)
            self._code_has_changed()
            deadline = time.monotonic() + IDLE_SECONDS
            while time.monotonic() < deadline and _is_at(address, bound):
                try:
                    connection, _ = listener.accept()
                except TimeoutError:
                    continue
                with connection:
                    if self._code_has_changed():
                        break
                    _reap_children()
                    self._serve(connection)
                if threading.active_count() > 1:
                    break  # An abandoned review must not see the environment of a later hook.
                if self._code_has_changed():  # Also registers the modules that this event loaded.
                    break
                deadline = time.monotonic() + IDLE_SECONDS

    def _serve(self, connection: socket.socket) -> None:
        signal.alarm(FINISH_TIMEOUT)  # Ends the process. No host agent waits any longer.
        # The errors of a hook that was ended before it had sent its request or read the reply.
        with suppress(OSError, EOFError, ValueError), ExitStack() as cleanup:
            cleanup.callback(signal.alarm, 0)
            _, descriptors, _, _ = socket.recv_fds(connection, 1, 1)
            [turn] = descriptors
            cleanup.callback(os.close, turn)
            if not self._is_turn_file(turn):
                return
            with connection.makefile("rb") as request:
                installation, cwd, environment, payload = marshal.loads(request.read())
            if not dispatch.named_host(installation):
                return  # The hook then shows its usage.
            os.chdir(cwd)
            cleanup.callback(os.chdir, "/")
            os.environ.clear()
            os.environ.update(environment)
            time.tzset()
            connection.sendall(ACCEPTED)
            connection.sendall(dispatch.reply_to(installation, payload).encode())

    def _is_turn_file(self, descriptor: int) -> bool:
        """Return whether a client has the turn file open for writing.

        A sandboxed command may be able to connect to any socket that it can see. It must not have
        this process, which is outside its sandbox, run git with an environment of its choice.
        """
        is_writable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_WRONLY
        return is_writable and _is_at(self._folder / TURN_FILE, os.fstat(descriptor))

    def _code_has_changed(self) -> bool:
        """Return whether a module's file has changed since this method first saw it loaded."""
        modules = [module for name, module in sys.modules.items() if name.startswith("remind.")]
        try:
            versions = {file: _version(file) for module in modules if (file := module.__file__)}
        except OSError:
            return True
        earlier, self._versions = self._versions, versions
        return not earlier.items() <= versions.items()


def _reap_children() -> None:
    """Collect ended review processes. One that was killed would otherwise keep its lease."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _version(file: str) -> tuple[int, ...]:
    """Return a value that changes with a file, even if an installer preserves its time."""
    status = os.stat(file)
    return status.st_ino, status.st_size, status.st_mtime_ns


def _is_at(path: Path, file: os.stat_result) -> bool:
    """Return whether `file` has been neither deleted from `path` nor replaced."""
    try:
        return os.path.samestat(path.stat(), file)
    except OSError:
        return False


if __name__ == "__main__":
    print(os.getpid(), flush=True)
    Server().run()
