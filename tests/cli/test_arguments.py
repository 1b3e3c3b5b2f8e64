import subprocess
import sys

import pytest

from remind.cli import main

LIST_MODULES = """
import atexit, sys
from remind.cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_load_neither_settings_nor_providers(flag):
    done = subprocess.run(
        [sys.executable, "-c", LIST_MODULES, flag], capture_output=True, text=True, check=True
    )
    loaded = done.stderr.split()
    assert "remind" in done.stdout and "remind.cli" in loaded
    assert not [name for name in loaded if name.startswith(("remind.config", "remind.models"))]


def test_an_unknown_provider_is_refused_with_the_known_ones(repo, capsys):
    assert main(["run", "Hello", "--provider", "opnai"]) == 2
    assert '"openai", "vertex", not \'opnai\'' in capsys.readouterr().err
