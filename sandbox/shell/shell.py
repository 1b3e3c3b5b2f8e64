"""The agent's shell: confined where that is possible, and kept from one command to the next."""

import os
import shlex
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from remind.config.settings import SandboxSettings
from remind.core.actions import Outcome
from remind.core.errors import RemindError
from remind.sandbox.confinement.backends import TMP, unavailable
from remind.sandbox.confinement.places import Places
from remind.sandbox.confinement.refusals import refusal
from remind.sandbox.confinement.rules import Confinement
from remind.sandbox.shell import environment
from remind.sandbox.shell.execution import Show, execute, reject_command
from remind.sandbox.shell.jobs import Job
from remind.sandbox.shell.output import remark
from remind.sandbox.shell.state import BUILTINS, ShellState

if TYPE_CHECKING:
    from remind.sandbox.shell.bash import Bash


class Shell:
    """Starts at the first command. Commands take turns; the rest is free for any thread."""

    def __init__(self, root: Path, state: Path, settings: SandboxSettings) -> None:
        self._root = root.resolve()
        self._state_dir = state
        self._settings = settings
        self._places = Places(self._root, settings)
        self._allowed = settings.network
        self._pristine = environment.inherited(self._root)
        self._state = ShellState.fresh(self._root, self._pristine)
        self._bash: Bash | None = None
        self._confinement: Confinement | None = None
        self._online = False  # Whether the running sandbox has the network.
        self._tmp: Path | None = None
        self._jobs: list[Job] = []
        self._news: list[str] = []
        self._turn = threading.RLock()
        self._closing = False

    @cached_property
    def why_unconfined(self) -> str:
        return unavailable() if self._settings.confine else "the sandbox is turned off"

    @property
    def confined(self) -> bool:
        return not self.why_unconfined

    @property
    def network(self) -> bool:
        """Whether the next command can reach the network."""
        return self._allowed or not self.confined

    def set_network(self, allowed: bool) -> None:
        self._allowed = allowed

    @property
    def cwd(self) -> Path:
        """The working directory, as a path that we can open."""
        cwd = os.fsdecode(self._state.cwd)
        return self._root if cwd == str(self._root) else self.host_path(Path(cwd))

    @property
    def environ(self) -> Mapping[str, str]:
        return self._state.environ

    def shadows(self, name: str) -> bool:
        """Whether a command has defined a function or an alias of this name."""
        return name in self._state.definitions

    def knows(self, name: str) -> bool:
        """Whether the shell would find something to run by this name."""
        if name in BUILTINS or self.shadows(name):
            return True
        cwd = self.cwd
        folders = [""] if "/" in name else os.get_exec_path(self.environ)
        return any(shutil.which(self.host_path(cwd / folder / name)) for folder in folders)

    def hides(self, path: Path) -> bool:
        """Whether this resolved path is private, confined or not."""
        return self._places.private([path]) is not None

    def host_path(self, path: Path) -> Path:
        """Where we find what the shell calls `path`: its /tmp is not ours."""
        plain = Path(os.path.normpath(path))
        in_doubt = plain.is_relative_to(TMP) and not plain.is_relative_to(self._root)
        if in_doubt and self.confined and self._rules().access(plain) == "private":
            return self._scratch() / plain.relative_to(TMP)
        return path

    def run(
        self,
        command: str,
        *,
        timeout: float,
        on_output: Show | None = None,
        stop: threading.Event | None = None,
    ) -> Outcome:
        """Run `command` as `bash -c` would, but keep its directory, variables and functions."""
        if refused := reject_command(command) or self._displaced():
            return refused
        with self._turn:
            bash = self._ready()
            outcome = execute(bash, command, timeout, on_output, self._stopped(stop))
            self._state = bash.state
            failed = {outcome.exit_code, *outcome.pipe_status} - {0, 128 + signal.SIGPIPE}
            why = ""
            if failed and outcome.ending == "exited" and self._confinement:
                why = refusal(command, outcome.output, self._confinement, self._online)
            if self._confinement:
                why = self._confinement.sweep() or why
            if not self._root.is_dir():  # Be there, and not above it, if it comes back.
                self._end("the repository was deleted")
                self._state = ShellState.fresh(self._root, self._pristine)
            news, self._news = self._news, []
            return replace(
                outcome,
                output=remark(outcome.output, *news, why),
                ending="blocked" if why else outcome.ending,
                cwd=str(self.cwd),
            )

    def run_outside(
        self,
        command: str,
        *,
        timeout: float,
        on_output: Show | None = None,
        stop: threading.Event | None = None,
    ) -> Outcome:
        """Run `command` unconfined, in a new shell that has only the directory from this one."""
        from remind.sandbox.shell.bash import Bash

        if not self.confined or reject_command(command) or not os.path.isdir(self.cwd):
            return self.run(command, timeout=timeout, on_output=on_output, stop=stop)
        with self._turn:
            rules = self._rules()
            environ = environment.off_path(
                self._pristine,
                lambda folder: (
                    not folder.is_absolute() or rules.access(folder.resolve()) == "write"
                ),
            )
            bash = Bash(ShellState.fresh(self.cwd, environ))
            try:
                outcome = execute(bash, command, timeout, on_output, self._stopped(stop))
            finally:
                bash.terminal.close()
            return replace(outcome, cwd=str(self.cwd))

    def start_job(self, command: str) -> Outcome:
        """Start `command` in the background, with the shell's directory, variables and network."""
        if refused := reject_command(command) or self._displaced():
            return refused
        with self._turn, tempfile.TemporaryDirectory(dir=self._scratch()) as folder:
            bash = self._ready()
            job = Job(len(self._jobs) + 1, command, Path(folder))
            try:
                launch = shlex.join(["__remind_job", *map(str, job.pipes), command])
                outcome = execute(bash, launch, self._settings.timeout, None, self._stopped())
            finally:
                job.follow(bash.started_job())
            self._jobs.append(job)
            news, self._news = self._news, []
        said = remark(outcome.output, *news, f"Started job {job.id}. The jobs tool reads its log.")
        return Outcome(said, None, "background", str(self.cwd))

    def jobs(self) -> list[Job]:
        return list(self._jobs)

    def read_job(self, id: int) -> str:
        return self._job(id).report()

    def stop_job(self, id: int) -> str:
        self._job(id).stop()
        return self.read_job(id)

    def close(self) -> None:
        """End the present command, the jobs and all else that was started, and clean up."""
        self._closing = True
        with self._turn:
            self._closing = False
            self._end("the shell was closed")
            if self._tmp:
                shutil.rmtree(self._tmp, ignore_errors=True)
                self._tmp = None

    def _job(self, id: int) -> Job:
        for job in self._jobs:
            if job.id == id:
                return job
        raise RemindError(f"There is no job {id}.")

    def _displaced(self) -> Outcome | None:
        """A command that was meant for a deleted directory could do harm in its parent."""
        with self._turn:
            was = self.cwd
            # We do not see every folder that a confined shell sees.
            if os.path.isdir(was) or (self.confined and not was.is_relative_to(self._root)):
                return None
            bash = self._ready()
            execute(bash, ":", self._settings.timeout, None, self._stopped())
            self._state = bash.state
            said = f"[Not run: {was} was deleted. The shell is now in {self.cwd}.]"
            return Outcome(said, ending="skipped", cwd=str(self.cwd))

    def _scratch(self) -> Path:
        """The private temporary folder."""
        if self._tmp is None:
            self._tmp = Path(tempfile.mkdtemp(prefix="remind-")).resolve()
        self._tmp.mkdir(mode=0o700, exist_ok=True)
        return self._tmp

    def _rules(self) -> Confinement:
        if self._confinement is None:
            tmp = self._scratch()
            self._confinement = Confinement(self._root, self._state_dir, tmp, self._settings)
        return self._confinement

    def _ready(self) -> "Bash":
        """The running shell, made anew if it no longer enforces what it should."""
        from remind.sandbox.shell.bash import Bash

        if self._bash and not self._bash.terminal.alive:
            self._end("the shell was killed")
        elif self._confinement and self._confinement.stale:
            self._end("the sandbox restarted to guard a file that had changed")
        elif self._bash and self._online != self.network:
            self._end("the sandbox restarted to change its network access")
        if self._bash is None:
            self._online = self.network
            wrapper = self._rules().wrapper(self._online) if self.confined else []
            if self.confined and not self._state.variables:
                self._state = ShellState.fresh(self._root, self._pristine | self._rules().environ)
            self._bash = Bash(self._state, wrapper, litter=[self._scratch()])
        return self._bash

    def _end(self, why: str) -> None:
        for job in self._jobs:
            if job.running:
                job.stop(f"was ended because {why}")
                self._news.append(f"Job {job.id} was ended because {why}.")
        if self._bash:
            self._bash.terminal.close()
        if self._confinement:
            self._confinement.close()
        self._bash = self._confinement = None

    def _stopped(self, stop: threading.Event | None = None) -> Callable[[], bool]:
        return lambda: self._closing or bool(stop and stop.is_set())
