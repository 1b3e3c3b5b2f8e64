"""A script that has a program run on the other side of the sandbox, with this process's streams.

    launcher.py call SOCKET PROGRAM ARGUMENT...      Inside: ask remind to run PROGRAM outside.
    launcher.py hook DESCRIPTOR HOOK ARGUMENT...     Outside: have that caller run a git hook.

It uses only the standard library, because it runs with `python -I -S`.
"""

import json
import os
import signal
import socket
import sys
from contextlib import suppress

LENGTH_BYTES = 4
HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


def send(connection: socket.socket, message: object, streams: tuple[int, ...] = ()) -> None:
    data = json.dumps(message).encode()
    socket.send_fds(connection, [len(data).to_bytes(LENGTH_BYTES)], streams)
    connection.sendall(data)


def receive(connection: socket.socket) -> tuple[bytes, list[int]]:
    """Return the JSON text of the next message, and the descriptors that came with it."""
    length, streams, _, _ = socket.recv_fds(connection, LENGTH_BYTES, 3)
    remaining, data = int.from_bytes(length), b""
    while remaining and (part := connection.recv(min(remaining, 1 << 16))):
        data += part
        remaining -= len(part)
    return data, streams


def request(connection: socket.socket, argv: list[str], environ: dict[str, str]) -> int | None:
    """Return the exit status of `argv`, or None if the other side does not run it."""
    send(connection, {"argv": argv, "cwd": os.getcwd(), "environ": environ}, (0, 1, 2))
    while True:
        data, streams = receive(connection)
        message = json.loads(data or "1")
        if not isinstance(message, dict):
            return None if message is None else int(message)
        send(connection, run_hook(message["argv"], message["cwd"], message["environ"], streams))


def run_hook(argv: list[str], cwd: str, environ: dict[str, str], streams: list[int]) -> int:
    import subprocess

    stdin, stdout, stderr = streams
    # As in git, the shell runs a hook that has no `#!` line.
    command = ["/bin/sh", "-c", '"$@"', "sh", *argv]
    status = subprocess.call(
        command, stdin=stdin, stdout=stdout, stderr=stderr, cwd=cwd, env=os.environ | environ
    )
    for stream in streams:
        os.close(stream)
    return status


def main(mode: str, address: str, *argv: str) -> int | str | None:
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    if mode == "hook":
        environ = {name: os.environ[name] for name in HOOK_VARIABLES if name in os.environ}
        return request(socket.socket(fileno=int(address)), list(argv), environ)
    with socket.socket(socket.AF_UNIX) as connection:
        # The socket is gone once its command line has ended, but a function may outlive that.
        if connection.connect_ex(address) == 0:
            status = request(connection, list(argv), dict(os.environ))
            if status is not None:
                return status
    with suppress(FileNotFoundError):
        os.execvp(argv[0], argv)
    print(f"bash: {argv[0]}: command not found", file=sys.stderr)
    return 127


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
