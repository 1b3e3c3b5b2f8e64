"""Measure the sandbox's proxy against a direct connection, with a server on loopback."""

import os
import socket
import statistics
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

from remind.config.settings import SandboxSettings
from remind.sandbox.shell.shell import Shell

ADDRESS = "127.0.0.2"  # Unlike 127.0.0.1, this is reached through the proxy.
MEGABYTES = 200
ROUNDS = 9
# Discarding the data shows the proxy's cost at its largest. A real download is saved.
TARGETS = {"saved to a file": "$TMPDIR/download", "discarded": "/dev/null"}


def serve(listener: socket.socket) -> None:
    megabyte = os.urandom(1_000_000)
    while True:
        with listener.accept()[0] as client:
            client.recv(65_536)
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d000000\r\n\r\n" % MEGABYTES)
            for _ in range(MEGABYTES):
                client.sendall(megabyte)


def seconds(shell: Shell, command: str) -> float:
    began = time.perf_counter()
    outcome = shell.run(command, timeout=120)
    assert outcome.ok, outcome.output
    return time.perf_counter() - began


def compare(direct: Shell, proxied: Shell, command: str, rounds: int) -> tuple[float, float]:
    """Return the median seconds in each shell. The two alternate, so that noise affects both."""
    pairs = [(seconds(direct, command), seconds(proxied, command)) for _ in range(rounds)]
    first, second = map(statistics.median, zip(*pairs, strict=True))
    return first, second


def main() -> None:
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    listener = socket.create_server((ADDRESS, 0))
    threading.Thread(target=serve, args=[listener], daemon=True).start()
    host = f"{ADDRESS}:{listener.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "repo")
        root.mkdir()
        direct = Shell(root, Path(folder, "direct"), SandboxSettings(network=True))
        proxied = Shell(root, Path(folder, "proxied"), SandboxSettings(hosts=(host,)))
        with closing(direct), closing(proxied):
            starts = []
            for _ in range(ROUNDS):
                direct.close()
                proxied.close()
                starts.append(compare(direct, proxied, "true", 1))
            without, with_proxy = map(statistics.median, zip(*starts, strict=True))
            print(f"first command: {1000 * with_proxy:.0f} ms; {1000 * without:.0f} ms without")
            without, with_proxy = compare(direct, proxied, "true", 300)
            print(f"later commands: {1000 * with_proxy:.2f} ms; {1000 * without:.2f} ms without")
            for label, target in TARGETS.items():
                command = f"curl -sfp -o {target} http://{host}/ && rm -f $TMPDIR/download"
                without, with_proxy = compare(direct, proxied, command, ROUNDS)
                print(
                    f"download, {label}: {MEGABYTES / with_proxy:,.0f} MB/s, "
                    f"{without / with_proxy:.0%} of the direct speed"
                )
            cpu = time.process_time()
            time.sleep(3)
            print(f"idle: {(time.process_time() - cpu) / 3:.1%} of a core")


if __name__ == "__main__":
    main()
