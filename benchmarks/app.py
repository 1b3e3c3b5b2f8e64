"""The installed app in a pseudo-terminal: start-up, keys, appends, idling, resuming, floods."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import pexpect
import psutil

from remind.agent import events as e
from remind.agent.session_log import Log, log_dir
from remind.core.actions import Action, Outcome
from remind.models import Reply
from remind.testing import ScriptedServer

BARE = """
from textual.app import App
from textual.widgets import TextArea

class Bare(App):
    def compose(self):
        yield TextArea(placeholder="Describe a task")

Bare().run()
"""
REMIND = [str(Path(sys.executable).with_name("remind"))]
CLEARED_PREFIXES = ("ANTHROPIC_", "CLAUDE_", "OPENAI_", "REMIND_", "GIT_")
LARGE = 100_000  # Files.
STARTS, RESUMES, KEYS, APPENDS, IDLE_SECONDS = 7, 3, 100, 40, 20


class AppProcess:
    def __init__(self, command: list[str], root: Path) -> None:
        self.began = time.perf_counter()
        self.child = pexpect.spawn(
            command[0], command[1:], cwd=root, dimensions=(40, 120), encoding="utf-8", timeout=120
        )
        self.child.delaybeforesend = self.child.delayafterread = None
        self.process = psutil.Process(self.child.pid)

    def wait_for(self, text: str) -> float:
        """Wait until `text` is drawn, and return the seconds since the process started."""
        self.child.expect_exact(text)
        return time.perf_counter() - self.began

    def cpu(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))

    def drain_output(self, seconds: float) -> None:
        with suppress(pexpect.TIMEOUT):
            self.child.expect_exact("\0", timeout=seconds, searchwindowsize=1)
        self.child.expect(".*")

    def wait_until_idle(self) -> None:
        """Wait until the app has finished its background imports."""
        before = -1.0
        while self.cpu() - before > 0.03:
            before = self.cpu()
            self.drain_output(1)

    def echo(self, number: int) -> float:
        """Type a character that is not on the screen, and return the seconds until it appears."""
        letter, began = chr(0x4E00 + number), time.perf_counter()
        self.child.send(letter)
        self.child.expect_exact(letter)
        return time.perf_counter() - began


@contextmanager
def running(command: list[str], root: Path) -> Iterator[AppProcess]:
    terminal = AppProcess(command, root)
    try:
        yield terminal
    finally:
        terminal.child.send("\x11")
        terminal.child.expect(pexpect.EOF)


def write_session(root: Path, events: int) -> list[str]:
    """Write a session of that many events, and return the command that resumes it."""
    log = Log(log_dir(root) / f"s{events}s.jsonl")
    for step in range(1, events // 4 + 1):
        text = f"Step **{step}** is done:\n\n- one `thing`\n- and another\n\nend-of-{step}."
        log.append(e.MessageSent(f"Please do step {step}."), 0)
        log.append(e.UserRan(Action.bash("seq 20"), Outcome("line\n" * 20, 0)), 0)
        log.append(e.ModelReplied(step, Reply(({"type": "text", "text": text},), "end_turn")), 0)
        log.append(e.Reminded("The header row is still missing."), 0)
    log.close()
    return [*REMIND, "--resume", f"s{events}s"]


def repository(root: Path, files: int) -> Path:
    """A git repository with that many empty files in its index, a hundred to a folder."""
    subprocess.run(["git", "init", "-q", root], check=True)
    for number in range(files):
        folder = root / f"d{number // 100}"
        folder.mkdir(exist_ok=True)
        (folder / f"f{number}.py").touch()
    subprocess.run(["git", "add", "."], cwd=root, check=True)
    return root


def measure_startup(root: Path, large: Path) -> None:
    """Time three startups, and compare each with the previous one."""
    starts = {
        "bare Textual app": ([sys.executable, "-c", BARE], root),
        "empty repository": (REMIND, root),
        f"{LARGE:,} files": (REMIND, large),
    }
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in starts}
    for _ in range(STARTS):
        for name, (command, folder) in starts.items():
            with running(command, folder) as app:
                app.wait_for("escribe a task")
                app.echo(0)
                times[name].append((time.perf_counter() - app.began, app.cpu()))
    for column, label in enumerate(("wall", "CPU")):
        medians = {name: statistics.median(row[column] for row in times[name]) for name in times}
        for (baseline, base), (name, measured) in pairwise(medians.items()):
            print(
                f"start to first key echoed, {label}: {name} {measured:.2f} s; "
                f"{baseline} {base:.2f} s; ratio {measured / base:.2f}"
            )


def measure_resume(root: Path, sessions: dict[int, list[str]]) -> None:
    """`/resume` in an app that has started, from Enter until the last answer is drawn."""
    baseline = None
    for events, command in sessions.items():
        times = []
        with running(REMIND, root) as app:
            app.wait_for("memory agent")
            for _ in range(RESUMES):
                app.child.send(f"\x1b[200~/resume {command[-1]}\x1b[201~")
                app.wait_until_idle()
                began, cpu = time.perf_counter() - app.began, app.cpu()
                app.child.send("\r")
                times.append((app.wait_for(f"end-of-{events // 4}.") - began, app.cpu() - cpu))
                app.child.send("/new\r")
                app.wait_until_idle()
        wall, cpu = map(statistics.median, zip(*times, strict=True))
        comparison = f"; {baseline[0]:,} events {baseline[1]:.2f} s" if baseline else ""
        ratio = f"; ratio {wall / baseline[1]:.2f}" if baseline else ""
        print(f"resuming {events:,} events: {wall:.2f} s ({cpu:.2f} s CPU){comparison}{ratio}")
        baseline = events, wall


def measure_interaction(root: Path, command: list[str]) -> dict[str, float]:
    with running(command, root) as app:
        app.wait_for("memory agent")
        app.wait_until_idle()
        began = app.cpu()
        app.drain_output(IDLE_SECONDS)
        idle = (app.cpu() - began) / IDLE_SECONDS

        app.child.send("\x1b[O\x1b[I")  # The terminal loses the focus, and regains it.
        began = app.cpu()
        delay = statistics.median(app.echo(number) for number in range(KEYS))
        key = (app.cpu() - began) / KEYS
        app.child.send("\x03")

        began = app.cpu()
        for number in range(KEYS, KEYS + APPENDS):
            app.child.send(f"\x1b[200~/{chr(0x4E00 + number)}\x1b[201~\r")
            app.wait_for(f"no command /{chr(0x4E00 + number)}")
        append = (app.cpu() - began) / APPENDS
    return {
        "a key, ms": delay * 1000,
        "a key, ms of CPU": key * 1000,
        "sending and appending, ms of CPU": append * 1000,
        "idle, % of a core": idle * 100,
    }


def measure_flood(root: Path, quiet_ms: float) -> None:
    with running(REMIND, root) as app:
        app.wait_for("memory agent")
        app.wait_until_idle()
        app.child.send("!yes flo''od\r")
        app.wait_for("flood")
        delays = [app.echo(number) for number in range(KEYS)]
    print(
        f"key during `yes`: median {statistics.median(delays) * 1000:.0f} ms, "
        f"worst {max(delays) * 1000:.0f} ms; with no command {quiet_ms:.0f} ms"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ScriptedServer() as server:
        for name in [name for name in os.environ if name.startswith(CLEARED_PREFIXES)]:
            del os.environ[name]
        os.environ.update(
            HOME=folder,
            REMIND_HOME=f"{folder}/home",
            ANTHROPIC_API_KEY="dummy",
            ANTHROPIC_BASE_URL=server.url,
            TERM="xterm-256color",
        )
        root = repository(Path(folder, "repo").resolve(), 0)
        sessions = {events: write_session(root, events) for events in (4, 500, 5000)}
        measure_startup(root, repository(root.with_name("large"), LARGE))
        measure_resume(root, sessions)
        empty, long = measure_interaction(root, REMIND), measure_interaction(root, sessions[5000])
        for what, figure in long.items():
            ratio = f"; ratio {figure / empty[what]:.2f}" if empty[what] else ""
            print(f"{what}: 5,000 messages {figure:.1f}; empty session {empty[what]:.1f}{ratio}")
        measure_flood(root, empty["a key, ms"])


if __name__ == "__main__":
    main()
