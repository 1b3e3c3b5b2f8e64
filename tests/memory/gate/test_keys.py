from datetime import timedelta
from enum import Enum, IntEnum, StrEnum
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remind.memory.gate.keys import digest, serialise

PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(PLAIN)
def test_a_plain_value_is_written_as_its_literal(value):
    assert serialise(value) == repr(value)


def test_a_subclass_is_written_as_its_plain_value():
    class Pair(NamedTuple):
        kind: str
        count: int

    pair = Pair(StrEnum("Kind", ["file"]).file, IntEnum("Count", ["one"]).one)
    assert serialise([pair]) == "[('file', 1)]"


@pytest.mark.parametrize("value", [Path("a"), {"a"}, b"a", Enum("Kind", ["file"]).file, object()])
def test_anything_else_is_refused(value):
    with pytest.raises(TypeError):
        digest("file", [value])


def test_the_lessons_taken_from_a_history_keep_their_keys():
    assert digest("8cfd7d2d8802466f85610093") == "4f603822977366234e980359"
    assert digest("`rg a` failed. What worked: `grep a`") == "21f0fe6f42951d51a424ef70"


def test_a_time_limit_may_be_any_object(detached):
    action = {"tool": "bash", "command": "npm run dev", "timeout": timedelta(seconds=5)}
    detached.saw(action, "", 124)
    assert detached.propose(action)
