"""Carrying out an action, once it has been decided on."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from remind.agent.mcp import McpServers
from remind.core.actions import Action, Outcome
from remind.core.errors import RemindError
from remind.sandbox.files import edits, reading
from remind.sandbox.shell.shell import Shell

JOB_GRACE = 0.25  # Seconds.
MAX_TIMEOUT = 24 * 3_600


@dataclass(frozen=True)
class Tools:
    root: Path
    shell: Shell
    servers: McpServers
    timeout: float

    def locate(self, path: str) -> Path:
        return self.shell.host_path(self.shell.cwd / os.path.expanduser(path))

    def plan(self, action: Action) -> edits.Change:
        return edits.plan(action, self.locate(action.path))

    def run(self, action: Action, on_output: Callable[[str], None], stop: Event) -> Outcome:
        """A tool's failure is an outcome, for the model to read."""
        try:
            return self._run(action, on_output, stop)
        except (RemindError, OSError) as error:
            return Outcome(str(error), exit_code=1)

    def _run(self, action: Action, on_output: Callable[[str], None], stop: Event) -> Outcome:
        given = action.input.get
        match action.tool:
            case "bash" if given("background") and not given("outside"):
                return self._start_job(action.command)
            case "bash":
                run = self.shell.run_outside if given("outside") else self.shell.run
                asked = given("timeout") or 0
                timeout = min(asked, MAX_TIMEOUT) if asked > 0 else self.timeout
                return run(action.command, timeout=timeout, on_output=on_output, stop=stop)
            case "read_file":
                return reading.read(self.locate(action.path), given("offset") or 1, given("limit"))
            case "edit_file" | "write_file":
                return self.plan(action).apply()
            case "jobs":
                return Outcome(self._jobs(given("id"), given("stop")), exit_code=0)
            case _:
                return self.servers.call(action, stop)

    def _start_job(self, command: str) -> Outcome:
        """A job that fails at once is told as a failure, so that the model and the gate see it."""
        started = self.shell.start_job(command)
        if started.ending == "background":
            job = self.shell.jobs()[-1]
            job.wait(JOB_GRACE)
            if job.exit_code:
                return Outcome(job.report(), job.exit_code, cwd=started.cwd)
        return started

    def _jobs(self, id: int | None, stop: bool | None) -> str:
        if id is not None:
            return self.shell.stop_job(id) if stop else self.shell.read_job(id)
        lines = [
            f"{job.id}: {'running' if job.running else f'exit {job.exit_code}'}: {job.command}"
            for job in self.shell.jobs()
        ]
        return "\n".join(lines) or "There are no jobs."
