"""The agent's shell: sandboxed where possible, with state that persists between commands."""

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

from remind.bash.effects import has_one_effect
from remind.config.settings import SandboxSettings
from remind.core.actions import Outcome
from remind.core.text import one_line
from remind.sandbox.confinement.backends import HAS_SEPARATE_TMP, TMP, unavailable
from remind.sandbox.confinement.denials import RETRY_ADVICE, explain_denial, refused_folder
from remind.sandbox.confinement.file_access import FileAccess
from remind.sandbox.confinement.path_rules import PathRules
from remind.sandbox.grants import Grant, Grants
from remind.sandbox.shell import environment
from remind.sandbox.shell.execution import OutputCallback, execute, reject_command
from remind.sandbox.shell.job_table import JobTable
from remind.sandbox.shell.jobs import Job
from remind.sandbox.shell.lifecycle import ShellLifecycle
from remind.sandbox.shell.output import append_notices
from remind.sandbox.shell.profile import explain_missing_command
from remind.sandbox.shell.state import BUILTINS, ShellState
from remind.sandbox.shell.temporary_folder import TemporaryFolder

if TYPE_CHECKING:
    from remind.sandbox.shell.bash import Bash
    from remind.sandbox.shell.user_command import LendTerminal

MAX_FOLDER_QUESTIONS = 3  # For one command.
RUN_THE_REST = "Run the part that failed again, in the sandbox."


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
        self._tmp = TemporaryFolder()
        self.files = FileAccess(
            self._root, state_dir, settings, self.grants, self._tmp.path, warn_user
        )
        self._jobs: JobTable = JobTable(lambda: self._lifecycle.gateway, warn_user)
        self._lifecycle = ShellLifecycle(
            self.start_dir,
            self.initial_environ,
            self.files,
            self.grants,
            self._tmp,
            before_stop=self._jobs.stop_inside,
        )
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
        cwd = os.fsdecode(self._lifecycle.state.cwd)
        return self._root if cwd == str(self._root) else self.path_outside_sandbox(Path(cwd))

    @property
    def environ(self) -> Mapping[str, str]:
        return self._lifecycle.state.environ

    def shadows(self, name: str) -> bool:
        """Return whether the shell has a function or an alias called `name`."""
        return name in self._lifecycle.state.definitions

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

    def is_temporary(self, path: Path) -> bool:
        """Return whether the resolved `path` is in a temporary folder of the sandbox."""
        return self.confined and (
            path.is_relative_to(self.tmp) or self.files.rules.access(path) == "shared_tmp"
        )

    @property
    def tmp(self) -> Path:
        """A temporary folder that has the same path inside and outside the sandbox."""
        return self._tmp.path()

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
            return self.tmp / normalized.relative_to(TMP)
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

        If it fails for want of a folder, the user is asked for that folder. It then runs again,
        unless that could repeat a part of it that succeeded.
        """
        if rejection := reject_command(command) or self._reject_if_cwd_deleted():
            return rejection
        with self._lock:
            should_stop = self._stop_condition(stop)
            self._running_bash()
            state, gateway = self._lifecycle.state, self._lifecycle.gateway
            notices = gateway.request_closed_ports(command) if gateway else []
            outcome = self._run_once(command, timeout, on_output, should_stop)
            for _ in range(MAX_FOLDER_QUESTIONS):
                if not (grant := self._missing_folder(command, outcome)):
                    break
                will_repeat = has_one_effect(command)
                reason = self._folder_reason(command, will_repeat)
                if (decision := self.grants.request(grant, reason=reason)) != "allowed":
                    notices.append(grant.refusal(decision))
                    break
                with suppress(OSError):
                    os.makedirs(grant.value, exist_ok=True)
                if not will_repeat:
                    notices.append(f"The user has now given permission to {grant}. {RUN_THE_REST}")
                    self.grants.keep_for_next_action(grant)
                    outcome = replace(
                        outcome, output=outcome.output.replace(f" {RETRY_ADVICE}", "")
                    )
                    break
                notices.append(
                    f"The command was refused permission to {grant}, got it, and ran again."
                )
                self._lifecycle.state = state
                outcome = self._run_once(command, timeout, on_output, should_stop)
            if self._lifecycle.state.cwd != state.cwd:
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
        if gateway := self._lifecycle.gateway:
            gateway.begin_command(command)
        with self.files.guarded(self._lifecycle.is_busy):
            outcome = execute(bash, command, timeout, on_output, should_stop, self._create_log)
        self._lifecycle.state = bash.state
        network_notices, refused = self._take_network_notices()
        failed = {outcome.exit_code, *outcome.pipe_status} - {0, 128 + signal.SIGPIPE}
        denials = self.files.take_reverts()
        if self.confined and failed and outcome.ending == "exited" and not network_notices:
            network = self._lifecycle.gateway is None
            denials.append(
                explain_denial(command, outcome.output, self.files.rules, network, self.cwd)
            )
        if not self._root.is_dir():  # Start again at the root if it is recreated.
            self._lifecycle.stop("the repository was deleted")
            self._lifecycle.state = ShellState.initial(self._root, self.initial_environ)
        notices = [*self._jobs.take_stop_notices(), *network_notices]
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

    def _folder_reason(self, command: str, will_repeat: bool) -> str:
        jobs = ", ".join(one_line(job.command, 40) for job in self._jobs.running_inside())
        effects = ["It failed.", "It will run again." if will_repeat else ""]
        effects.append(f"The sandbox will restart, which ends: {jobs}" if jobs else "")
        return f"$ {command}\n\n{' '.join(filter(None, effects))}"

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
        with self._lock, tempfile.TemporaryDirectory(dir=self.tmp) as folder:
            bash = self._outside_bash() if outside else self._running_bash()
            if gateway := self._lifecycle.gateway:
                gateway.begin_command(command, background=True)
            job = Job(
                len(self._jobs.all) + 1,
                label,
                Path(folder),
                self._create_log,
                lambda job: self._warn_user(job.describe_exit()),
            )
            self.files.check()
            try:
                launch = shlex.join(["__remind_job", *map(str, job.pipes), command])
                with self.files.guarded(self._lifecycle.is_busy):
                    outcome = self._run_internal(bash, launch)
            finally:
                job.start_reading(bash.last_job_group())
                self._jobs.add(job, outside_shell=bash if outside else None)
            notices = self._jobs.take_stop_notices()
        message = append_notices(
            outcome.output, *notices, f"Started job {job.id}. The jobs tool reads its log."
        )
        return Outcome(
            message, exit_code=None, ending="background", cwd=str(self.cwd), ran_outside=outside
        )

    def jobs(self) -> list[Job]:
        return list(self._jobs.all)

    def read_job(self, id: int) -> str:
        notices = self._take_network_notices()[0]
        return append_notices(self._jobs.get(id).report(), *notices)

    def peek_job(self, id: int) -> str:
        """Return a job's latest output for the user. The model still gets all that is new to it."""
        return self._jobs.get(id).peek()

    def job_urls(self, job: Job) -> list[str]:
        """Return the addresses at which the user can open the job's servers."""
        return self._jobs.urls(job)

    def stop_job(self, id: int) -> str:
        self._jobs.get(id).stop()
        return self.read_job(id)

    def take_notices(self) -> list[str]:
        """Return what happened between commands that the model has not been told."""
        stopped, exited = self._jobs.take_stop_notices(), self._jobs.take_exit_notices()
        return [*stopped, *self.files.take_reverts(), *exited]

    def close(self) -> None:
        """Stop the current command and all background processes, and delete the sandbox's /tmp."""
        self._closing = True
        with self._lock:
            self._closing = False
            self._jobs.stop_outside()
            self._lifecycle.stop("the shell was closed")
            self.files.layers.close()
            self._tmp.delete()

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
            self._run_internal(bash, ":")
            self._lifecycle.state = bash.state
            message = f"[Not run: {old_cwd} was deleted. The shell is now in {self.cwd}.]"
            return Outcome(message, ending="skipped", cwd=str(self.cwd))

    def _describe_cwd(self) -> str:
        cwd = Path(os.fsdecode(self._lifecycle.state.cwd))
        if cwd == self._root:
            return "the repository's top folder"
        return str(cwd.relative_to(self._root) if cwd.is_relative_to(self._root) else cwd)

    def _create_log(self) -> tuple[BinaryIO, str]:
        """Create a file for long output. Return it, and its path as the shell sees it."""
        path = self._tmp.new_log_path()
        in_shell = TMP / path.name if self.confined and HAS_SEPARATE_TMP else path
        return path.open("xb", buffering=0), str(in_shell)

    def _running_bash(self) -> "Bash":
        return self._lifecycle.running_bash(confined=self.confined, network=self.network)

    def _run_internal(self, bash: "Bash", command: str) -> Outcome:
        """Run a short command of remind's own, with the default timeout."""
        return execute(bash, command, self._settings.timeout, None, self._stop_condition())

    def _take_network_notices(self) -> tuple[list[str], bool]:
        gateway = self._lifecycle.gateway
        return gateway.end_command() if gateway else ([], False)

    def _outside_bash(self) -> "Bash":
        from remind.sandbox.shell.bash import Bash

        return Bash(ShellState.initial(self.cwd, self.outside_environ()))

    def _stop_condition(self, stop: threading.Event | None = None) -> Callable[[], bool]:
        return lambda: self._closing or bool(stop and stop.is_set())
