"""The other coding agents ("host agents") that can use remind's memory through their hooks.

Each module directly in this package defines one host, as `HOST`. The module `claude_code` is the
host that users call `claude-code`. The package `common` has the interface and the shared parts.
"""

import os
from importlib import import_module

from remind.hosts.common.host import Host


def all_hosts() -> dict[str, Host]:
    """Return every host agent by its name, in alphabetical order."""
    # Hooks call this, and `pkgutil` is slow to import.
    files = sorted(file for folder in __path__ for file in os.listdir(folder))
    modules = [file[:-3] for file in files if file.endswith(".py") and file[0].isalpha()]
    hosts: list[Host] = [import_module(f"{__name__}.{module}").HOST for module in modules]
    return {host.name: host for host in hosts}
