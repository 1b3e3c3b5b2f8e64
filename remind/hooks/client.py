"""Pass a hook's event to the hook server, which has memory loaded already. See `server.py`.

A request is one byte that carries a file descriptor, and then the hook's arguments, directory,
environment and input. The descriptor holds the lock on the turn file. That lock admits one request
at a time, and lasts until the server has finished too, so no hook is stuck behind a slow one.
The response is `ACCEPTED` and then the reply.

This module is all that most hooks load, so it imports nothing slow.
"""

import _socket  # The module `socket` takes as long to import as Python takes to start.
import fcntl
import marshal
import os
import sys
import time
import zlib

from remind.core.user_folders import data_folder

SOCKET_FILE = "socket"
TURN_FILE = "turn.lock"
SERVER_FILE = "server.lock"  # Locked for as long as a server runs, and holds its process id.
MOUNT_NAMESPACE = "/proc/self/ns/mnt"  # Linux only.
ACCEPTED = b"+"
TURN_WAIT = 0.1  # Seconds. Parallel calls wait for each other, unless loading memory is quicker.


def server_folder() -> str:
    """Return the folder of the server for processes like this one.

    A request carries a directory and an environment. Anything else that could change an answer
    selects another server: the copy of remind, the user, and the view of the file system.
    """
    root = os.stat("/")  # Containers and machines may share a home.
    mounts = os.readlink(MOUNT_NAMESPACE) if os.path.exists(MOUNT_NAMESPACE) else ""
    view = (os.uname().nodename, root.st_dev, root.st_ino, mounts, sys.getfilesystemencoding())
    identity = ascii((sys.prefix, __file__, os.geteuid(), os.path.expanduser("~"), view))
    return os.path.join(data_folder(), "hook-servers", f"{zlib.crc32(identity.encode()):08x}")


def forward(installation: str, payload: bytes) -> str | None:
    """Return the server's reply, or None if no server has accepted the event."""
    response = b""
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        folder, cwd = server_folder(), os.getcwd()
        with open(os.path.join(folder, TURN_FILE), "ab") as turn:
            _take_turn(turn.fileno())
            os.chdir(folder)  # A socket's address is too short for some absolute paths.
            try:
                connection.connect(SOCKET_FILE)
            finally:
                os.chdir(cwd)
            descriptor = turn.fileno().to_bytes(4, sys.byteorder)
            connection.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptor)])
        connection.sendall(marshal.dumps((installation, cwd, dict(os.environ), payload)))
        connection.shutdown(_socket.SHUT_WR)
        while chunk := connection.recv(65_536):
            response += chunk
    except OSError:
        pass  # The server is absent or busy, or it has ended.
    finally:
        connection.close()
    return response.removeprefix(ACCEPTED).decode() if response else None


def start_server() -> None:
    """Start a server in the background, unless one is running or cannot be started."""
    try:
        os.makedirs(data_folder(), 0o700, exist_ok=True)
        os.makedirs(folder := server_folder(), 0o700, exist_ok=True)
        with open(os.path.join(folder, SERVER_FILE), "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            lock.truncate(0)
            from subprocess import DEVNULL, Popen

            # The server inherits the lock as its stdout. An inherited pipe would block the host.
            command = [sys.executable, "-P", "-m", "remind.hooks.server"]
            Popen(
                command,
                cwd=folder,
                umask=0o077,  # Otherwise the first hook's would apply to all later ones.
                stdin=DEVNULL,
                stdout=lock,
                stderr=DEVNULL,
                start_new_session=True,
            )
    except OSError:
        pass  # Hooks work without a server.


def _take_turn(descriptor: int) -> None:
    """Lock the turn file, or raise BlockingIOError after `TURN_WAIT`."""
    deadline = time.monotonic() + TURN_WAIT
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.005)
