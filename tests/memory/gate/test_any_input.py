import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from remind.core.redact import redact
from remind.memory.gate.edits.tokens import definitions, tokens

WORDS = "cd python git make npm uv run cat sed -i -m -c -C export timeout bash test apply a.py ./a"
SIGNS = "| || && ; & > 2>&1 < << <<< E ( ) { } $( ` ' \" \\ $x * # = ~ / .. --x --"
ODD = ["\n", " ", "\0", "\ud800", "\U000e0067", "é", "def f(", '"""', "/*", "token="]
PIECES = WORDS.split() + SIGNS.split() + ODD
TEXT = st.lists(st.sampled_from(PIECES), max_size=14).flatmap(
    lambda words: st.sampled_from([" ".join(words), "".join(words)])
)
ERRORS = st.sampled_from(["", "bash: python: command not found", "a.py: No such file or directory"])
LARGE = [
    piece * (100_000 // len(piece))
    for piece in (
        "a|",
        "$(",
        "a && ",
        "<<a\n",
        "'",
        '"\\',
        "/*",
        "(",
        "sk-",
        "token",
        "://a:",
        "a.",
    )
]


@settings(max_examples=120)
@given(command=TEXT, output=TEXT | ERRORS, exit_code=st.sampled_from([0, 1, 124, None]))
def test_no_command_or_output_breaks_the_gate(agent, detached, command, output, exit_code):
    for each in (agent, detached):
        each.saw(command, output, exit_code)
        advisory = each.propose(command)
        assert advisory is None or len(advisory.text) <= 500


@given(path=st.sampled_from(["a.py", "a.ts", "a.toml", "\0", "\ud800"]), old=TEXT, new=TEXT)
def test_an_edit_marked_as_a_mistake_is_always_recognised(detached, path, old, new):
    action = {"tool": "edit_file", "path": path, "old": old, "new": new}
    detached.start()
    detached.saw(action)
    detached.gate.mark_mistake("no", step=detached.step, author="user")
    assert detached.propose(action)


@given(TEXT)
def test_redacting_twice_changes_nothing(text):
    assert redact(redact(text)) == redact(text)


@pytest.mark.timeout(20)  # Far above a linear scan of this input, and far below a quadratic one.
@pytest.mark.parametrize("text", LARGE, ids=lambda text: repr(text[:5]))
def test_large_input_does_not_stall(detached, text):
    detached.saw(text, text, 1)
    assert all(len(note.text) < 400 for note in detached.failures())
    for path, header in (("a.py", "def first():"), ("a.ts", "function first() {")):
        stream = tokens(path, f"{header}\n{text}")
        assert definitions(stream) == {"": (0, 0), "first": (0, len(stream))}
