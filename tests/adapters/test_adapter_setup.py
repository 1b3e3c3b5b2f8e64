import subprocess
import sys
from importlib.util import find_spec

import pytest

from remind.adapters.arguments import checked, model_settings
from remind.core.errors import MissingExtra, UsageError


def test_a_model_is_named_with_its_provider():
    expected = {"agent.provider": "openai", "agent.model": "org/model"}
    assert model_settings("openai/org/model") == expected


@pytest.mark.parametrize("name", [None, "model", "anthropic/", "gemini/model"])
def test_any_other_name_is_refused(name):
    with pytest.raises(UsageError, match="anthropic/MODEL or openai/MODEL"):
        model_settings(name)


def test_arguments_are_checked_as_settings():
    with pytest.raises(UsageError, match="memory.gate should be true or false"):
        checked({"memory.gate": "off"})


@pytest.mark.skipif(bool(find_spec("harbor")), reason="Harbor is installed")
def test_without_harbor_the_install_command_is_given():
    with pytest.raises(MissingExtra, match=r"pip install '\.\[harbor\]'"):
        import remind.adapters.harbor  # noqa: F401


@pytest.mark.skipif(bool(find_spec("tau2")), reason="τ²-Bench is installed")
def test_without_tau2_bench_one_line_says_how_to_get_it():
    command = [sys.executable, "-m", "remind.adapters.tau2", "run"]
    ran = subprocess.run(command, capture_output=True, text=True)
    (line,) = ran.stderr.splitlines()
    assert ran.returncode and "sierra-research/tau2-bench" in line
