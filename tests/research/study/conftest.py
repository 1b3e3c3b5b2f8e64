import pytest

from remind.research.study.checker import Checker
from remind.sandbox.confinement.backends import unavailable


@pytest.fixture
def checker():
    with Checker(confine=not unavailable()) as checker:
        yield checker
