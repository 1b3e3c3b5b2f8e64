"""The background jobs of one shell, and what the model and the user are told about them."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from remind.core.errors import RemindError
from remind.sandbox.shell.jobs import Job

if TYPE_CHECKING:
    from remind.sandbox.network.gateway import Gateway
    from remind.sandbox.shell.bash import Bash

URL_CHECK_DELAYS = (*[0.5] * 10, *[2.0] * 30)  # Seconds.


class JobTable:
    """Jobs in the order that they started. `gateway` returns that of the running sandbox."""

    def __init__(
        self, gateway: Callable[[], "Gateway | None"], warn_user: Callable[[str], None]
    ) -> None:
        self.all: list[Job] = []
        self._gateway, self._warn_user = gateway, warn_user
        self._outside_shells: dict[Job, Bash] = {}
        self._stop_notices: list[str] = []

    def add(self, job: Job, outside_shell: "Bash | None") -> None:
        """List a started job. One that runs outside the sandbox has a shell of its own."""
        self.all.append(job)
        if outside_shell:
            self._outside_shells[job] = outside_shell
        threading.Thread(target=self._announce_urls, args=[job], daemon=True).start()

    def get(self, id: int) -> Job:
        for job in self.all:
            if job.id == id:
                return job
        raise RemindError(f"There is no job {id}. List the jobs to see their ids.")

    def urls(self, job: Job) -> list[str]:
        """Return the addresses at which the user can open the job's servers."""
        from remind.sandbox.network.servers import listening_ports

        gateway = None if job in self._outside_shells else self._gateway()
        find_ports = gateway.reachable_ports if gateway else listening_ports
        ports = find_ports(job.processes()) if job.running else []
        return [f"http://localhost:{port}" for port in ports]

    def running_inside(self) -> list[Job]:
        """Return the jobs that would end with the persistent shell."""
        return [job for job in self.all if job.running and job not in self._outside_shells]

    def stop_inside(self, reason: str) -> None:
        """Stop the jobs of the persistent shell, which is about to end for `reason`."""
        for job in self.running_inside():
            job.stop(f"was ended because {reason}")
            job.exit_reported = True
            self._stop_notices.append(f"Job {job.id} was ended because {reason}.")

    def stop_outside(self) -> None:
        while self._outside_shells:
            job, bash = self._outside_shells.popitem()
            job.stop()
            bash.terminal.close()

    def take_stop_notices(self) -> list[str]:
        """Return a notice for each job that `stop_inside` has ended since the last call."""
        notices, self._stop_notices = self._stop_notices, []
        return notices

    def take_exit_notices(self) -> list[str]:
        """Return a notice for each job that has ended without the model being told."""
        ended = [job for job in self.all if not job.running and not job.exit_reported]
        for job in ended:
            job.exit_reported = True
        return [f"{job.describe_exit()} The jobs tool reads its output." for job in ended]

    def _announce_urls(self, job: Job) -> None:
        """Tell the user where a new job's server is, if one appears."""
        for seconds in URL_CHECK_DELAYS:
            job.wait(seconds)
            if urls := self.urls(job):
                self._warn_user(f"Job {job.id} is at {', '.join(urls)}")
            if urls or not job.running:
                return
