"""Measure how long a host agent waits for an action's hooks, against a bare start of Python."""

import fcntl
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from remind import Memory
from remind.core.paths import config_dir
from remind.hooks import client
from remind.hooks.command import hook_command
from remind.hosts import all_hosts

ROUNDS = 30
FAILURES = 1_000
TARGET = 6  # Times a bare start, for both hooks of an action.
BARE = [sys.executable, "-c", ""]


def event(root: Path, name: str, tool: str, input: dict[str, str], **more: object) -> bytes:
    fields = {"session_id": "s", "cwd": str(root), "hook_event_name": name, "tool_name": tool}
    return json.dumps({**fields, "tool_input": input, **more}).encode()


def measure(command: list[str], stdin: bytes, server: psutil.Process) -> tuple[float, float, bytes]:
    """Run a command. Return its wall time, its CPU time with the server's, and its output."""

    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime + sum(server.cpu_times()[:2])

    used, began = cpu(), time.perf_counter()
    output = subprocess.run(command, input=stdin, capture_output=True, check=True).stdout
    return time.perf_counter() - began, cpu() - used, output


def installed_command(root: Path) -> list[str]:
    """Install the hooks, and return the command as a host agent runs it."""
    host = all_hosts()["claude-code"]
    host.install(file := host.hooks_file(root), hook_command(host, for_user=False))
    [group] = json.loads(file.read_text())["hooks"]["PreToolUse"]
    return ["/bin/sh", "-c", group["hooks"][0]["command"]]


def start_server(hook: list[str], root: Path) -> psutil.Process:
    """Have the first hook of a session start the hook server, and return the server's process."""
    subprocess.run(hook, input=event(root, "SessionStart", "", {}), capture_output=True, check=True)
    folder = client.server_folder()
    while not os.path.exists(os.path.join(folder, client.SOCKET_FILE)):
        time.sleep(0.05)
    return psutil.Process(int(Path(folder, client.SERVER_FILE).read_text()))


def actions(root: Path, n: int) -> dict[str, list[bytes]]:
    """Return the events of each kind of action, for round number `n`."""

    def both(tool: str, input: dict[str, str], response: object) -> list[bytes]:
        after = event(root, "PostToolUse", tool, input, tool_response=response)
        return [event(root, "PreToolUse", tool, input), after]

    command = {"command": "cd src && pytest -q 2>&1 | tail"}
    edit = {"file_path": str(root / "app.py"), "old_string": f"{n}", "new_string": f"{n + 1}"}
    return {
        "a command": both("Bash", command, {"stdout": "3 passed"}),
        "an edit": both("Edit", edit, {}),
        "a held command": [event(root, "PreToolUse", "Bash", {"command": f"tool{n}"})],
    }


def prepare(home: Path) -> Path:
    """Create a config file and a store of failures under `home`, and return the repository."""
    for name in [n for n in os.environ if n.startswith(("CLAUDE_", "REMIND_", "XDG_", "PYTHON"))]:
        del os.environ[name]
    os.environ["HOME"] = str(home)
    config_dir().mkdir(parents=True)
    (config_dir() / "config.toml").write_text('[app]\ntheme = "light"\n')
    root = home / "repo"
    (root / ".git").mkdir(parents=True)
    (root / "app.py").write_text("limit = 30\n")
    with Memory(root) as memory:
        for n in range(FAILURES):
            output = f"bash: tool{n}: command not found"
            memory.result({"tool": "bash", "command": f"tool{n} -q"}, 127, output)
    return root


def main() -> None:
    times: dict[str, list[list[float]]] = {}

    def run(name: str, command: list[str], events: list[bytes]) -> None:
        walls, cpus, outputs = zip(*(measure(command, e, server) for e in events), strict=True)
        assert (b"deny" in outputs[0]) == ("held" in name), (name, outputs)
        times.setdefault(name, []).append([sum(walls) * 1000, sum(cpus) * 1000])

    with tempfile.TemporaryDirectory() as home:
        root = prepare(Path(home).resolve())
        hook = installed_command(root)
        server = start_server(hook, root)
        for n in range(ROUNDS + 1):  # Interleaved, so that load affects all cases equally.
            run("bare Python", BARE, [b""])
            for name, events in actions(root, n).items():
                run(name, hook, events)
            with open(Path(client.server_folder(), client.TURN_FILE), "ab") as turn:
                fcntl.flock(turn, fcntl.LOCK_EX)
                run("a command, while the server is busy", hook, actions(root, n)["a command"])
        print(f"The server uses {server.memory_info().rss / 1e6:.0f} MB.")
        server.terminate()
        assert not [*Path(home).rglob("hook-faults.log")]
    # The server's CPU time is counted in whole clock ticks, so only its mean is accurate.
    results = {
        name: (statistics.median(r[0] for r in runs[1:]), statistics.mean(r[1] for r in runs[1:]))
        for name, runs in times.items()
    }
    bare_wall, bare_cpu = results["bare Python"]
    for name, (wall, cpu) in results.items():
        ratios = f"{wall / bare_wall:.1f} and {cpu / bare_cpu:.1f} times bare Python"
        target = f" (target: {TARGET})" if name in ("a command", "an edit") else ""
        print(f"{name}: {wall:.0f} ms, {cpu:.0f} ms of CPU; {ratios}{target}")


if __name__ == "__main__":
    main()
