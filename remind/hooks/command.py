"""The command that `remind install` sets a host agent up to run."""

import os
import shutil
import sys

from remind.core.errors import RemindError
from remind.hosts.common.host import Host


def hook_command(host: Host, *, for_user: bool) -> list[str]:
    """Return the command with an absolute path, preferring the program beside the running one.

    Its arguments differ for each installation, so that a second report of an event is recognised.
    """
    running = (sys.executable, sys.argv[0])
    folders = [os.path.dirname(path) for path in running if os.path.isabs(path)]
    program = shutil.which("remind-hook", path=os.pathsep.join([*folders, *os.get_exec_path()]))
    if not program:
        raise RemindError("The program remind-hook was not found. Reinstall remind.")
    return [os.path.abspath(program), host.name, *(["--user"] if for_user else [])]
