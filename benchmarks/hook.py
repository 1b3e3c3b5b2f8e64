"""Measure the latency of one hook, against starting the same Python with no program."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 30
FAILURES = 1_000
TARGET = 7  # Times a bare start, before an action.
HOOK = [str(Path(sys.executable).with_name("remind-hook")), "claude-code"]


def event(root: Path, name: str, tool: str, input: dict[str, str], **more: object) -> bytes:
    fields = {"session_id": "s", "cwd": str(root), "hook_event_name": name, "tool_name": tool}
    return json.dumps({**fields, "tool_input": input, **more}).encode()


def measure(command: list[str], stdin: bytes) -> tuple[float, float, bytes]:
    """Run a command, and return its wall time and CPU time in milliseconds, and its output."""

    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began, used = time.perf_counter(), cpu()
    output = subprocess.run(command, input=stdin, capture_output=True, check=True).stdout
    return (time.perf_counter() - began) * 1000, (cpu() - used) * 1000, output


def prepare(home: Path) -> Path:
    """Create a config file and a store of failures under `home`, and return the repository."""
    from remind import Memory
    from remind.core.paths import config_dir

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
    with tempfile.TemporaryDirectory() as home:
        root = prepare(Path(home).resolve())
        edit = {"file_path": str(root / "app.py"), "old_string": "30", "new_string": "60"}
        command, passed = {"command": "cd src && pytest -q 2>&1 | tail"}, {"stdout": "3 passed"}
        times: dict[str, list[tuple[float, float]]] = {}
        for n in range(ROUNDS + 1):  # Interleaved, so that load affects all cases equally.
            runs = {
                "bare Python": None,
                "before a command": event(root, "PreToolUse", "Bash", command),
                "before a held command": event(root, "PreToolUse", "Bash", {"command": f"tool{n}"}),
                "before an edit": event(root, "PreToolUse", "Edit", edit),
                "after a command": event(
                    root, "PostToolUse", "Bash", command, tool_response=passed
                ),
            }
            for name, stdin in runs.items():
                wall, cpu, output = measure(
                    HOOK if stdin else [sys.executable, "-c", ""], stdin or b""
                )
                assert (b"deny" in output) == ("held" in name), (name, output)
                times.setdefault(name, []).append((wall, cpu))
        assert not [*Path(home).rglob("hook-faults.log")]
    medians = {k: [*map(statistics.median, zip(*v[1:], strict=True))] for k, v in times.items()}
    bare_wall, bare_cpu = medians["bare Python"]
    for name, (wall, cpu) in medians.items():
        ratios = f"{wall / bare_wall:.1f} and {cpu / bare_cpu:.1f} times bare Python"
        target = f" (target: {TARGET})" if name.startswith("before") else ""
        print(f"{name}: {wall:.0f} ms, {cpu:.0f} ms of CPU; {ratios}{target}")


if __name__ == "__main__":
    main()
