"""The agent's shell: sandboxed where possible, with state that persists between commands."""

import itertools
import os
import shlex
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from remind.config.settings import SandboxSettings
from remind.core.actions import Outcome
from remind.core.errors import RemindError
from remind.sandbox.confinement.backends import HAS_SEPARATE_TMP, TMP, unavailable
from remind.sandbox.confinement.denials import explain_denial, refused_folder
from remind.sandbox.confinement.file_access import FileAccess
from remind.sandbox.confinement.path_rules import PathRules
from remind.sandbox.grants import Grant, Grants
from remind.sandbox.shell import environment
from remind.sandbox.shell.execution import OutputCallback, execute, reject_command
from remind.sandbox.shell.jobs import Job
from remind.sandbox.shell.output import append_notices
from remind.sandbox.shell.profile import explain_missing_command
from remind.sandbox.shell.state import BUILTINS, ShellState

if TYPE_CHECKING:
    from remind.sandbox.network.gateway import Gateway
    from remind.sandbox.shell.bash import Bash
    from remind.sandbox.shell.user_command import LendTerminal

URL_CHECK_DELAYS = (*[0.5] * 10, *[2.0] * 30)  # Seconds.
MAX_FOLDER_QUESTIONS = 3  # For one command.


class Shell:
    """A shell that starts on first use. Commands run one at a time; any thread may call it.

    It starts in `start_dir` if that is in the repository. `warn_user` is called, on any thread,
    with what the user should know at once, such as the end of a background job.
    """

    def __init__(
        self,
        root: Path,
        state_dir: Path,
        settings: SandboxSettings,
        grants: Grants | None = None,
        *,
        start_dir: Path | None = None,
        warn_user: Callable[[str], None] = lambda text: None,
    ) -> None:
        self.grants = grants or Grants(root, settings)
        self._root = root.resolve()
        in_repository = start_dir and start_dir.is_relative_to(self._root)
        self.start_dir = start_dir if start_dir and in_repository else self._root
        self._warn_user = warn_user
        self._settings = settings
        self._path_rules = PathRules(self._root, settings)
        self._network_allowed = settings.network
        self.initial_environ = environment.initial_environment(self._root)
        self._shell_state = ShellState.initial(self.start_dir, self.initial_environ)
        self._bash: Bash | None = None
        self.files = FileAccess(
            self._root, state_dir, settings, self.grants, self._sandbox_tmp, warn_user
        )
        self._gateway: Gateway | None = None  # Present while a sandbox runs without the network.
        self._proxy_variables: dict[str, str] = {}
        self._started_with_network = False  # Whether the running sandbox has the network.
        self._tmp: Path | None = None
        self._jobs: list[Job] = []
        self._outside_jobs: dict[Job, Bash] = {}  # Each has a shell of its own.
        self._pending_notices: list[str] = []
        self._log_numbers = itertools.count(1)
        self._lock = threading.RLock()
        self._closing = False

    @cached_property
    def why_unconfined(self) -> str:
        """The reason that commands run without the sandbox, or "" if they are confined."""
        return unavailable() if self._settings.confine else "the sandbox is turned off"

    @property
    def confined(self) -> bool:
        return not self.why_unconfined

    @property
    def network(self) -> bool:
        """Whether the next command has the whole network, rather than only what is granted."""
        return self._network_allowed or not self.confined

    @property
    def granted(self) -> list[str]:
        """What the user has allowed in the sandbox for more than one action."""
        return [*map(str, self.grants.lasting), *(["network"] if self._network_allowed else [])]

    def set_network(self, allowed: bool) -> None:
        self._network_allowed = allowed

    @property
    def cwd(self) -> Path:
        """The working directory, as a path that remind's own process can open."""
        cwd = os.fsdecode(self._shell_state.cwd)
        return self._root if cwd == str(self._root) else self.path_outside_sandbox(Path(cwd))

    @property
    def environ(self) -> Mapping[str, str]:
        return self._shell_state.environ

    def shadows(self, name: str) -> bool:
        """Return whether the shell has a function or an alias called `name`."""
        return name in self._shell_state.definitions

    def knows(self, name: str) -> bool:
        """Return whether `name` is a builtin, function, alias or program in this shell."""
        if name in BUILTINS or self.shadows(name):
            return True
        cwd = self.cwd
        folders = [""] if "/" in name else os.get_exec_path(self.environ)
        return any(
            shutil.which(self.path_outside_sandbox(cwd / folder / name)) for folder in folders
        )

    def hides(self, path: Path) -> bool:
        """Return whether the resolved `path` is private: one that the agent must not read.

        This also applies without the sandbox.
        """
        return self._path_rules.find_private([path]) is not None

    def may_write(self, path: Path) -> bool:
        """Return whether confined commands can change the resolved `path`, as seen from outside."""
        return self.files.may_write(path)

    @property
    def tmp(self) -> Path:
        """A temporary folder that has the same path inside and outside the sandbox."""
        return self._sandbox_tmp()

    def outside_environ(self) -> dict[str, str]:
        """Return the environment for running outside. Its PATH has nothing that the agent wrote."""
        return environment.without_path_entries(
            self.initial_environ,
            lambda folder: not folder.is_absolute() or self.may_write(folder.resolve()),
        )

    def path_outside_sandbox(self, path: Path) -> Path:
        """Return where `path` is outside the sandbox. Only its /tmp and its layers differ."""
        normalized = Path(os.path.normpath(path))
        may_be_sandbox_tmp = normalized.is_relative_to(TMP) and not normalized.is_relative_to(
            self._root
        )
        if (
            may_be_sandbox_tmp
            and self.confined
            and self.files.rules.access(normalized) == "sandbox_tmp"
        ):
            return self._sandbox_tmp() / normalized.relative_to(TMP)
        return self.files.private_copy(normalized) or path

    def run(
        self,
        command: str,
        *,
        timeout: float,
        on_output: OutputCallback | None = None,
        stop: threading.Event | None = None,
    ) -> Outcome:
        """Run `command` as `bash -c` would, but keep its directory, variables and functions.

        If it fails for want of a folder, the user is asked for that folder, and it runs again.
        """
        if rejection := reject_command(command) or self._reject_if_cwd_deleted():
            return rejection
        with self._lock:
            should_stop = self._stop_condition(stop)
            self._running_bash()
            state, notices = self._shell_state, []
            outcome = self._run_once(command, timeout, on_output, should_stop)
            for _ in range(MAX_FOLDER_QUESTIONS):
                if not (grant := self._missing_folder(command, outcome)):
                    break
                reason = f"$ {command}\n\nIt failed. It will run again, in a restarted sandbox."
                if (decision := self.grants.request(grant, reason=reason)) != "allowed":
                    notices.append(grant.refusal(decision))
                    break
                with suppress(OSError):
                    os.makedirs(grant.value, exist_ok=True)
                notices.append(
                    f"The command was refused permission to {grant}, got it, and ran again."
                )
                self._shell_state = state
                outcome = self._run_once(command, timeout, on_output, should_stop)
            if self._shell_state.cwd != state.cwd:
                notices.append(f"The shell is now in {self._describe_cwd()}.")
            return replace(outcome, output=append_notices(outcome.output, *notices))

    def _run_once(
        self,
        command: str,
        timeout: float,
        on_output: OutputCallback | None,
        should_stop: Callable[[], bool],
    ) -> Outcome:
        bash, started = self._running_bash(), time.time_ns()
        if self._gateway:
            self._gateway.begin_command(command)
        with self.files.guarded(self._is_busy):
            outcome = execute(bash, command, timeout, on_output, should_stop, self._create_log)
        self._shell_state = bash.state
        network_notices, refused = self._gateway.end_command() if self._gateway else ([], False)
        failed = {outcome.exit_code, *outcome.pipe_status} - {0, 128 + signal.SIGPIPE}
        denials = self.files.take_reverts()
        if self.confined and failed and outcome.ending == "exited" and not network_notices:
            network = self._started_with_network
            denials.append(explain_denial(command, outcome.output, self.files.rules, network))
        if not self._root.is_dir():  # Start again at the root if it is recreated.
            self._shut_down("the repository was deleted")
            self._shell_state = ShellState.initial(self._root, self.initial_environ)
        notices, self._pending_notices = [*self._pending_notices, *network_notices], []
        notices.append(explain_missing_command(outcome.output, self.hides))
        if self.confined:
            notices.append(self.files.layers.explain_private_write(command, since=started))
        return replace(
            outcome,
            output=append_notices(outcome.output, *notices, *denials),
            ending="blocked" if any(denials) or (refused and failed) else outcome.ending,
            cwd=str(self.cwd),
        )

    def _missing_folder(self, command: str, outcome: Outcome) -> Grant | None:
        if outcome.ending != "blocked" or not self.confined:
            return None
        folder = refused_folder(command, outcome.output, self.files.rules, self.cwd)
        grant = Grant("folder", str(folder))
        return grant if folder and not self.grants.allows(grant) else None

    def run_outside(
        self,
        command: str,
        *,
        timeout: float,
        on_output: OutputCallback | None = None,
        stop: threading.Event | None = None,
    ) -> Outcome:
        """Run `command` without the sandbox, in a new shell that shares only the directory."""
        if not self.confined or reject_command(command) or not os.path.isdir(self.cwd):
            return self.run(command, timeout=timeout, on_output=on_output, stop=stop)
        with self._lock, self.files.unguarded():
            self.files.refresh()
            bash = self._outside_bash()
            try:
                outcome = execute(
                    bash, command, timeout, on_output, self._stop_condition(stop), self._create_log
                )
            finally:
                bash.terminal.close()
            return replace(outcome, cwd=str(self.cwd), ran_outside=True)

    def run_as_user(
        self,
        command: str,
        on_output: OutputCallback,
        stop: threading.Event,
        lend_terminal: "LendTerminal | None",
    ) -> Outcome:
        """Run the user's own command, unconfined. Only one like `cd` runs in this shell."""
        from remind.sandbox.shell.user_command import only_changes_shell, run_as_user

        if only_changes_shell(command) or reject_command(command) or not os.path.isdir(self.cwd):
            return self.run(command, timeout=self._settings.timeout, on_output=on_output, stop=stop)
        with self._lock, self.files.unguarded():
            self.files.refresh()
            should_stop = self._stop_condition(stop)
            return run_as_user(
                command, self.cwd, on_output, should_stop, self._create_log, lend_terminal
            )

    def start_job(self, command: str, *, label: str = "", outside: bool = False) -> Outcome:
        """Start `command` in the background, with the shell's directory, variables and network.

        It is listed as `label`, if given. With `outside`, it runs as in `run_outside`.
        """
        outside, label = outside and self.confined, label or command
        if rejection := reject_command(command) or self._reject_if_cwd_deleted():
            return rejection
        with self._lock, tempfile.TemporaryDirectory(dir=self._sandbox_tmp()) as folder:
            bash = self._outside_bash() if outside else self._running_bash()
            if self._gateway:
                self._gateway.begin_command(command, background=True)
            job = Job(
                len(self._jobs) + 1,
                label,
                Path(folder),
                self._create_log,
                lambda job: self._warn_user(job.describe_exit()),
            )
            if outside:
                self._outside_jobs[job] = bash
            self.files.check()
            try:
                launch = shlex.join(["__remind_job", *map(str, job.pipes), command])
                with self.files.guarded(self._is_busy):
                    outcome = execute(
                        bash,
                        launch,
                        self._settings.timeout,
                        on_output=None,
                        should_stop=self._stop_condition(),
                    )
            finally:
                job.start_reading(bash.last_job_group())
            self._jobs.append(job)
            threading.Thread(target=self._announce_urls, args=[job], daemon=True).start()
            notices, self._pending_notices = self._pending_notices, []
        message = append_notices(
            outcome.output, *notices, f"Started job {job.id}. The jobs tool reads its log."
        )
        return Outcome(
            message, exit_code=None, ending="background", cwd=str(self.cwd), ran_outside=outside
        )

    def jobs(self) -> list[Job]:
        return list(self._jobs)

    def read_job(self, id: int) -> str:
        notices = self._gateway.end_command()[0] if self._gateway else []
        return append_notices(self._job(id).report(), *notices)

    def job_urls(self, job: Job) -> list[str]:
        """Return the addresses at which the user can open the job's servers."""
        from remind.sandbox.network.servers import listening_ports

        gateway = None if job in self._outside_jobs else self._gateway
        find_ports = gateway.reachable_ports if gateway else listening_ports
        ports = find_ports(job.processes()) if job.running else []
        return [f"http://localhost:{port}" for port in ports]

    def stop_job(self, id: int) -> str:
        self._job(id).stop()
        return self.read_job(id)

    def take_notices(self) -> list[str]:
        """Return what happened between commands that the model has not been told."""
        notices, self._pending_notices = [*self._pending_notices, *self.files.take_reverts()], []
        for job in self._jobs:
            if not job.running and not job.exit_reported:
                job.exit_reported = True
                notices.append(f"{job.describe_exit()} The jobs tool reads its output.")
        return notices

    def close(self) -> None:
        """Stop the current command and all background processes, and delete the sandbox's /tmp."""
        self._closing = True
        with self._lock:
            self._closing = False
            while self._outside_jobs:
                job, bash = self._outside_jobs.popitem()
                job.stop()
                bash.terminal.close()
            self._shut_down("the shell was closed")
            self.files.layers.close()
            if self._tmp:
                shutil.rmtree(self._tmp, ignore_errors=True)
                self._tmp = None

    def _job(self, id: int) -> Job:
        for job in self._jobs:
            if job.id == id:
                return job
        raise RemindError(f"There is no job {id}. List the jobs to see their ids.")

    def _reject_if_cwd_deleted(self) -> Outcome | None:
        """If the working directory was deleted, move to its parent and return a skipped outcome.

        A command written for the deleted directory could do damage in the parent.
        """
        with self._lock:
            old_cwd = self.cwd
            # Some folders outside the repository exist only inside the sandbox.
            if os.path.isdir(old_cwd) or (self.confined and not old_cwd.is_relative_to(self._root)):
                return None
            bash = self._running_bash()
            execute(
                bash,
                ":",
                self._settings.timeout,
                on_output=None,
                should_stop=self._stop_condition(),
            )
            self._shell_state = bash.state
            message = f"[Not run: {old_cwd} was deleted. The shell is now in {self.cwd}.]"
            return Outcome(message, ending="skipped", cwd=str(self.cwd))

    def _describe_cwd(self) -> str:
        cwd = Path(os.fsdecode(self._shell_state.cwd))
        if cwd == self._root:
            return "the repository's top folder"
        return str(cwd.relative_to(self._root) if cwd.is_relative_to(self._root) else cwd)

    def _create_log(self) -> tuple[BinaryIO, str]:
        """Create a file for long output. Return it, and its path as the shell sees it."""
        path = self._sandbox_tmp() / f"remind-output-{next(self._log_numbers)}.log"
        in_shell = TMP / path.name if self.confined and HAS_SEPARATE_TMP else path
        return path.open("xb", buffering=0), str(in_shell)

    def _sandbox_tmp(self) -> Path:
        """Return the sandbox's temporary folder as seen from outside, creating it if needed."""
        if self._tmp is None:
            self._tmp = Path(tempfile.mkdtemp(prefix="remind-")).resolve()
        self._tmp.mkdir(mode=0o700, exist_ok=True)
        return self._tmp

    def _running_bash(self) -> "Bash":
        """Return the shell process, restarting it if it died or its sandbox is out of date."""
        from remind.sandbox.shell.bash import Bash

        if reason := self._restart_reason():
            self._shut_down(reason)
        if self._bash is None:
            self._started_with_network = self.network
            wrapper = self.files.start(self.network) if self.confined else []
            if self.confined and not self._shell_state.variables:
                self._shell_state = ShellState.initial(
                    self.start_dir, self.initial_environ | self.files.rules.environ
                )
            if self.confined:
                self._open_gateway()
            self._bash = Bash(self._shell_state, wrapper, [self._sandbox_tmp()], self.grants.clock)
            if self._gateway:
                try:
                    self._gateway.attach(self._bash.start())
                except RemindError:
                    self._shut_down("the shell did not start")
                    raise
        return self._bash

    def _outside_bash(self) -> "Bash":
        from remind.sandbox.shell.bash import Bash

        return Bash(ShellState.initial(self.cwd, self.outside_environ()))

    def _announce_urls(self, job: Job) -> None:
        """Tell the user where a new job's server is, if one appears."""
        for seconds in URL_CHECK_DELAYS:
            job.wait(seconds)
            if urls := self.job_urls(job):
                self._warn_user(f"Job {job.id} is at {', '.join(urls)}")
            if urls or not job.running:
                return

    def _is_busy(self) -> bool:
        return bool(self._bash and self._bash.has_background_processes())

    def _restart_reason(self) -> str:
        bash = self._bash
        if bash and not bash.terminal.alive:
            return "the shell was killed"
        if reason := self.files.restart_reason(self._is_busy):
            return f"the sandbox restarted {reason}"
        if bash and self._started_with_network != self.network:
            return "the sandbox restarted to change its network access"
        return ""

    def _open_gateway(self) -> None:
        """Point the next sandbox at a new proxy, or with the whole network, at the user's own."""
        from remind.sandbox.network.gateway import Gateway
        from remind.sandbox.network.variables import proxy_variables

        self._gateway = gateway = None if self._started_with_network else Gateway(self.grants)
        previous = self._proxy_variables
        self._proxy_variables = proxy_variables(gateway.proxy_port, self.tmp) if gateway else {}
        # An ordinary restart keeps what the agent has done to these variables.
        if self._proxy_variables != previous or not self._shell_state.variables:
            own = {name: self.initial_environ.get(name) for name in previous}
            self._shell_state = self._shell_state.with_variables(own | self._proxy_variables)

    def _shut_down(self, reason: str) -> None:
        for job in self._jobs:
            if job.running and job not in self._outside_jobs:
                job.stop(f"was ended because {reason}")
                job.exit_reported = True
                self._pending_notices.append(f"Job {job.id} was ended because {reason}.")
        if self._bash:
            self._bash.terminal.close()
        self.files.stop()
        if self._gateway:
            self._gateway.close()
        self._bash = self._gateway = None

    def _stop_condition(self, stop: threading.Event | None = None) -> Callable[[], bool]:
        return lambda: self._closing or bool(stop and stop.is_set())
