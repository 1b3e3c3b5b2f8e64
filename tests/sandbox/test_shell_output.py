import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remind.sandbox.shell.output import (
    HEAD_BYTES,
    MAX_UPDATE_BYTES,
    TAIL_BYTES,
    BoundedOutput,
    LiveOutput,
    clean_output,
)

NUMBERS = b"".join(b"%d\n" % number for number in range(20_000))


def test_a_progress_bar_leaves_its_last_frame():
    assert clean_output("10%\r\x1b[K50%\r100%\r\x1b[K\nnext\r\n") == "100%\nnext\n"


def test_only_the_warning_that_the_proxy_causes_in_node_is_dropped():
    hint = "(Use `node --trace-warnings ...` to show where the warning was created)\n"
    other = f"(node:3) [DEP0005] DeprecationWarning: Buffer()\n{hint}"
    assert clean_output(f"(node:3) [UNDICI-EHPA] Warning: experimental\n{hint}{other}") == other


@pytest.mark.parametrize(
    ("frame", "shown"),
    [
        ("\r{}%", "old\n9999%"),
        ("\x1b[2K\x1b[1G{}%", "old\n9999%"),
        ("\b\b\b\b{:4}", "old\n9999"),
        ("\x1b[2Aa {0}\nb {0}\n", "a 9999\nb 9999\n"),
    ],
)
def test_redrawn_output_does_not_count_towards_the_limit(frame, shown):
    data = ("first\nkept\nold\n" + "".join(map(frame.format, range(10_000)))).encode()
    capture = BoundedOutput()
    for start in range(0, len(data), 997):
        capture.write(data[start : start + 997])
    text = capture.finish()
    assert text.startswith("first\n") and text.endswith(shown) and len(text) < 40


@given(st.lists(st.integers(0, 25_000), max_size=5))
def test_what_is_kept_does_not_depend_on_how_it_arrives(sizes):
    data = NUMBERS[: sum(sizes)]
    whole, pieces = BoundedOutput(), BoundedOutput()
    whole.write(data)
    for index, size in enumerate(sizes):
        pieces.write(data[sum(sizes[:index]) :][:size])
    assert pieces.finish() == (text := whole.finish())
    assert (text == data.decode()) == (len(data) <= HEAD_BYTES + TAIL_BYTES)


def test_escapes_and_characters_may_be_split_anywhere():
    data = "\x1b[1;31m修复\x1b[0m\x1b]0;title\x1b\\ é\r\n".encode()
    shown = []
    live = LiveOutput(shown.append)
    for byte in data:
        live.write(bytes([byte]))
        live.flush()
    assert "".join(shown) == "修复 é\n"


def test_heavy_output_uses_constant_memory_and_bounded_updates():
    capture, shown = BoundedOutput(), []
    live = LiveOutput(lambda text: shown.append(len(text)))
    chunk = b"line\n" * 20_000
    tracemalloc.start()
    for _ in range(500):
        capture.write(chunk)
        live.write(chunk)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    capture.write(b"1%\rlast")
    assert capture.finish().endswith("line\nlast")
    assert peak < 1_000_000 and max(shown) < MAX_UPDATE_BYTES + 10
