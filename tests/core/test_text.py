import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from remind.core.text import clip, printable


def test_escape_sequences_are_dropped_whole():
    assert printable("a\x1b]52;c;aGk=\x07b\x1b[2Jc\x9b31md\x1b(B\t\n") == "abcd\t\n"


@given(st.text(st.characters() | st.sampled_from("\x1b[]\x9b\x07\ud800")))
def test_no_control_character_survives(text):
    kinds = {unicodedata.category(char) for char in printable(text) if char not in "\n\t"}
    assert not kinds & {"Cc", "Cs"}


@given(st.text(min_size=1), st.integers(10, 50))
def test_clipping_keeps_the_ending_within_the_limit(text, limit):
    assert len(clip(text * 9, limit)) <= limit and clip(text * 9, limit).endswith(text[-1])
