import time
from contextlib import suppress

import psutil
import pytest

from remind.config.settings import SandboxSettings
from remind.sandbox.shell.shell import Shell


@pytest.fixture
def open_shell(repo, home):
    """Make shells that are closed after the test. `shell(command)` runs one with a long timeout."""
    made = []

    class Patient(Shell):
        def __call__(self, command, timeout=60, **options):
            return self.run(command, timeout=timeout, **options)

    def open_shell(root=repo, grants=None, **settings):
        state, warnings = home / "remind" / "state", []
        made.append(
            Patient(root, state, SandboxSettings(**settings), grants, warn_user=warnings.append)
        )
        made[-1].warnings = warnings
        assert made[-1].confined == settings.get("confine", True), made[-1].why_unconfined
        return made[-1]

    yield open_shell
    for shell in made:
        shell.close()


@pytest.fixture(params=[True, False], ids=["confined", "unconfined"])
def either_shell(request, open_shell):
    return open_shell(confine=request.param)


@pytest.fixture
def until():
    def until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)

    return until


@pytest.fixture
def sleepers(repo):
    """The arguments of the `sleep` processes that run in this test's repository."""

    def sleepers():
        asleep = [
            process for process in psutil.process_iter(["name"]) if process.info["name"] == "sleep"
        ]
        found = []
        for process in asleep:
            with suppress(psutil.Error):
                if process.cwd() == str(repo):
                    found += process.cmdline()[1:]
        return sorted(found)

    return sleepers
