"""Keep the user's servers from a sandbox that shares the user's loopback, as on macOS."""

from collections.abc import Callable

import psutil

from remind.sandbox.network.servers import listening_ports


class ClosedPorts:
    """The ports that a new sandbox must not reach: those of the user's servers, unless granted.

    The sandbox's rules are fixed when it starts, so a change needs a restart.
    """

    def __init__(self, granted_ports: Callable[[], set[int]]) -> None:
        self._granted_ports = granted_ports
        self._user_ports = set(listening_ports(list(psutil.process_iter())))
        self.ports = self._user_ports - granted_ports()

    @property
    def is_outdated(self) -> bool:
        """Whether the port of one of those servers has been granted or withdrawn since."""
        return self.ports != self._user_ports - self._granted_ports()
