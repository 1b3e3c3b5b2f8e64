"""Start, restart and stop the persistent bash, together with its sandbox and its proxy."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from remind.core.errors import RemindError
from remind.sandbox.confinement.file_access import FileAccess
from remind.sandbox.grants import Grants
from remind.sandbox.shell.state import ShellState
from remind.sandbox.shell.temporary_folder import TemporaryFolder

if TYPE_CHECKING:
    from remind.sandbox.network.gateway import Gateway
    from remind.sandbox.shell.bash import Bash


class ShellLifecycle:
    """Keeps one bash running under the current rules. Not thread-safe.

    Each new bash starts from `state`. `before_stop` is called with the reason for each stop.
    """

    def __init__(
        self,
        start_dir: Path,
        environ: dict[str, str],
        files: FileAccess,
        grants: Grants,
        tmp: TemporaryFolder,
        before_stop: Callable[[str], None],
    ) -> None:
        self.state = ShellState.initial(start_dir, environ)
        self.gateway: Gateway | None = None  # Present while a sandbox runs without the network.
        self._start_dir, self._environ = start_dir, environ
        self._files, self._grants, self._tmp = files, grants, tmp
        self._before_stop = before_stop
        self._bash: Bash | None = None
        self._has_network = False  # Whether the running bash has the whole network.
        self._proxy_variables: dict[str, str] = {}

    def running_bash(self, *, confined: bool, network: bool) -> "Bash":
        """Return the shell process, restarting it if it died or its sandbox is out of date."""
        if reason := self._restart_reason(network):
            self.stop(reason)
        return self._bash or self._start(confined, network)

    def is_busy(self) -> bool:
        """Return whether a process that an earlier command started is still running."""
        return bool(self._bash and self._bash.has_background_processes())

    def stop(self, reason: str) -> None:
        self._before_stop(reason)
        if self._bash:
            self._bash.terminal.close()
        self._files.stop()
        if self.gateway:
            self.gateway.close()
        self._bash = self.gateway = None

    def _restart_reason(self, network: bool) -> str:
        if self._bash and not self._bash.terminal.alive:
            return "the shell was killed"
        if reason := self._files.restart_reason(self.is_busy):
            return f"the sandbox restarted {reason}"
        if self._bash and self._has_network != network:
            return "the sandbox restarted to change its network access"
        if self.gateway and self.gateway.needs_restart:
            return "the sandbox restarted to change the ports that it can reach"
        return ""

    def _start(self, confined: bool, network: bool) -> "Bash":
        from remind.sandbox.shell.bash import Bash

        self._has_network = network
        wrapper = self._prepare_sandbox(network) if confined else []
        self._bash = bash = Bash(self.state, wrapper, [self._tmp.path()], self._grants.clock)
        if confined:
            try:
                pid = bash.start()
            except RemindError:
                self.stop("the shell did not start")
                raise
            self._files.attach(bash.supervisor_pid)
            if self.gateway:
                self.gateway.attach(pid)
        return bash

    def _prepare_sandbox(self, network: bool) -> list[str]:
        """Set up the files, the proxy and their variables. Return the prefix that confines bash."""
        from remind.sandbox.network.gateway import Gateway

        self.gateway = None if network else Gateway(self._grants)
        wrapper = self._files.start(network, self.gateway.closed_ports if self.gateway else ())
        if not self.state.variables:
            environ = self._environ | self._files.rules.environ
            self.state = ShellState.initial(self._start_dir, environ)
        self._set_proxy_variables()
        return wrapper

    def _set_proxy_variables(self) -> None:
        """Point programs at the gateway's proxy, or with the whole network, at the user's own."""
        from remind.sandbox.network.variables import proxy_variables

        previous, gateway = self._proxy_variables, self.gateway
        current = proxy_variables(gateway.proxy_port, self._tmp.path()) if gateway else {}
        # An ordinary restart keeps what the agent has done to these variables.
        if current != previous or not self.state.variables:
            own = {name: self._environ.get(name) for name in previous}
            self.state = self.state.with_variables(own | current)
        self._proxy_variables = current
