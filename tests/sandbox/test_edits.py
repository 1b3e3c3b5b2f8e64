import codecs
import os
import resource
import stat
import subprocess
from contextlib import contextmanager

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from remind.core.errors import RemindError
from remind.sandbox.files.diffs import unified_diff
from remind.sandbox.files.edits import plan_edit, plan_write


@pytest.fixture
def path(tmp_path):
    return tmp_path / "f"


def edit(path, old, new, **more):
    return plan_edit(path, old, new, name=path.name, **more)


def write(path, content):
    return plan_write(path, content, name=path.name)


def edit_error(path, data, old, new="something else"):
    path.write_bytes(data)
    with pytest.raises(RemindError) as error:
        edit(path, old, new)
    assert path.read_bytes() == data
    return str(error.value)


@contextmanager
def full_disk(room):
    """The kernel refuses to let a file grow past `room` bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("data", "old", "new", "result"),
    [
        (b"a=1\r\nb=2\r\nc=3", "a=1\nb=2", "a=1\nx=0\nb=2", b"a=1\r\nx=0\r\nb=2\r\nc=3"),
        (b"a=1\r\nb=2\nc=3\r\n", "a=1\nb=2", "a=1\nx=0\nb=2", b"a=1\r\nx=0\r\nb=2\nc=3\r\n"),
        (b"a\r\nb\nc\r\nd", "a\nb\nc\nd", "a\nb\nc\nD", b"a\r\nb\nc\r\nD"),
        (b"a\r\nb\r\nc\nd\ne\n", "a", "a\nx", b"a\r\nx\r\nb\r\nc\nd\ne\n"),
        (b"a\r\nb\r\n", "\nb", "", b"a\r\n"),
        (b"a\rb\r", "a\nb", "a\nx\nb", b"a\rx\rb\r"),
        (b"a\nb\n", "a\r\nb", "a\r\nc", b"a\nc\n"),
        (b"a\r\nb\n", "a\r\n", "a\n", b"a\nb\n"),
        (b"Le caf\xe9 co\xfbte 1\n", "coûte 1", "coûte 1 €", b"Le caf\xe9 co\xfbte 1 \x80\n"),
        (b"\xc3\xa9\xc3\xa9\xff x", "x", "y", b"\xc3\xa9\xc3\xa9\xff y"),
        (b"\xef\xbb\xbfa\n", "a", r"\1 \g<0>", b"\xef\xbb\xbf\\1 \\g<0>\n"),
    ],
)
def test_only_the_matched_bytes_change(path, data, old, new, result):
    path.write_bytes(data)
    assert edit(path, old, new).apply().ok
    assert path.read_bytes() == result


LINES = st.lists(st.text("ab é€\t", max_size=5), max_size=4)
SAVED = st.sampled_from(
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (b"", "cp1252"),
    ]
)
AROUND = st.lists(st.sampled_from(["a", "é ", "\t", "\n", "\r\n", "\x0c"]), max_size=8).map("".join)


@given(
    saved=SAVED, end=st.sampled_from(["\n", "\r\n"]), around=st.tuples(AROUND, AROUND), new=LINES
)
def test_an_edit_keeps_encoding_line_ends_and_all_else(tmp_path_factory, saved, end, around, new):
    path = tmp_path_factory.getbasetemp() / "edited"
    mark, encoding = saved

    def saved_as(middle):
        return mark + f"Le café coûte très cher à Noël. {around[0]}{middle}{around[1]}".encode(
            encoding
        )

    path.write_bytes(saved_as(f"<{end}>"))
    assert edit(path, "<\n>", "\n".join(new)).new == saved_as(end.join(new))


@given(data=st.binary(max_size=40), old=st.text(max_size=6), new=st.text(max_size=6))
def test_any_edit_of_any_file_gives_a_change_or_a_reason(tmp_path_factory, data, old, new):
    path = tmp_path_factory.getbasetemp() / "anything"
    path.write_bytes(data)
    try:
        message = edit(path, old, new).summary
    except RemindError as error:
        message = str(error)
    assert message.encode() and path.read_bytes() == data


def test_a_mismatch_shows_the_nearest_line_and_how_it_differs(path):
    assert edit_error(path, b"x = 1\nlimit = 30  # seconds\n", "limit = 30 # seconds") == (
        "The old text is not in f.\n"
        "The nearest lines are:\n"
        "2\tlimit = 30  # seconds\n"
        "Line 2 differs only in whitespace:\n"
        "  file: 'limit = 30  # seconds'\n"
        "  old:  'limit = 30 # seconds'"
    )


@pytest.mark.parametrize(
    ("data", "old", "message"),
    [
        ("all:\n\techo one\n", "all:\n    echo one", "indentation (the file has a tab)"),
        ("a = 1 \nb = 2\n", "a = 1\nb = 2", "Line 1 differs only in trailing whitespace"),
        ("say “hi”\n", 'say "hi"', r"file: 'say \u201chi\u201d'"),
        ("x\ndef f():\n    return 2\n", "def f():\n    return 1", "Line 3 differs:"),
        ("x\ntotal = price * count + tax\n", "price * cuont", "2\ttotal = price * count + tax"),
        ("first\nsecond\n", "1\tfirst\n2\tsecond", "Leave out the line numbers"),
        ("x\nsomething else\n", "the old line", "already at line 2"),
        ("last", "last\n", "line breaks at the start and end"),
        ("last", "last\nmore", "The file ends there"),
        ("abc\n", "unrelated words", "Nothing in it is similar"),
        ("abc\n", "", "`old` is empty"),
        ("abc\n", "something else", "are the same"),
        ("x = 1\ny\nx = 1\n", "x = 1", "more than once, at lines 1, 3."),
        ("aaa", "aa", "more than once"),
        ("x\n" * 50, "x", "9, 10 and more"),
        ("\0\0\0x", "x", "binary"),
        ("x", "\ud83d", "surrogate"),
    ],
)
def test_a_failed_edit_explains_the_cause(path, data, old, message):
    assert message in edit_error(path, data.encode(), old)


def test_a_character_that_the_encoding_lacks_is_refused(path):
    assert "saved as cp1252, which cannot encode '→'" in edit_error(
        path, b"Le caf\xe9 co\xfbte x", "x", "→"
    )


def test_a_file_that_cannot_be_encoded_back_exactly_is_not_edited(path):
    # cp932 has two codes for U+2252, and Python writes the other one.
    data = "これは日本語の文章です。値は x です。".encode("cp932") + b"\x87\x90"
    assert "without changing other bytes" in edit_error(path, data, "x", "y")


def test_replace_all(path):
    path.write_bytes(b"x\r\ny\r\nx\r\n")
    outcome = edit(path, "x", "a\nb", replace_all=True).apply()
    assert outcome.output == "Edited f at lines 1, 3."
    assert path.read_bytes() == b"a\r\nb\r\ny\r\na\r\nb\r\n"


def test_mode_owner_and_links_survive(path, tmp_path):
    path.write_text("one")
    path.chmod(0o750)
    if os.geteuid() == 0:
        os.chown(path, 1234, 1234)
    owner = path.stat().st_uid
    (link := tmp_path / "link").symlink_to("f")
    edit(link, "one", "two").apply()
    assert link.is_symlink() and path.read_text() == "two"

    (twin := tmp_path / "twin").hardlink_to(path)
    for text in ("a longer text", "a"):
        write(twin, text).apply()
        assert path.read_text() == text
    assert (stat.S_IMODE(path.stat().st_mode), path.stat().st_uid) == (0o750, owner)


def test_writing_keeps_encoding_and_line_ends(path):
    path.write_bytes("old\r\n".encode("utf-16"))
    assert write(path, "né\nw\n").apply().output == "Wrote f (2 lines)."
    assert path.read_bytes() == "né\r\nw\r\n".encode("utf-16")


def test_writing_makes_folders_but_planning_does_not(tmp_path):
    change = write(path := tmp_path / "a" / "b" / "f", "x\r\n")
    assert not any(tmp_path.iterdir())
    assert change.apply().diff == "--- /dev/null\n+++ b/f\n@@ -0,0 +1,1 @@\n+x\n"
    assert path.read_bytes() == b"x\r\n"


def test_pipes_folders_and_missing_files_are_refused(path, tmp_path):
    with pytest.raises(RemindError, match="use write_file"):
        edit(path, "a", "b")
    with pytest.raises(RemindError, match="Is a directory"):
        write(tmp_path, "x")
    os.mkfifo(path)
    with pytest.raises(RemindError, match="Not a regular file"):
        write(path, "x")


def test_a_file_that_changed_after_the_preview_is_left_alone(path):
    path.write_text("one")
    change = edit(path, "one", "two")
    path.write_text("one, and the user's")
    assert "it has changed" in change.apply().output
    assert path.read_text() == "one, and the user's"


def test_a_folder_swapped_for_a_link_is_not_followed(tmp_path):
    change = write(tmp_path / "a" / "f", "x")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "a").symlink_to("elsewhere")
    assert not change.apply().ok and not (tmp_path / "elsewhere" / "f").exists()


@pytest.mark.parametrize("linked", [False, True])
def test_a_full_disk_loses_nothing(path, tmp_path, linked):
    path.write_text("precious")
    if linked:
        (tmp_path / "twin").hardlink_to(path)
    names, change = sorted(tmp_path.iterdir()), write(path, "x" * 5000)
    with full_disk(100):
        outcome = change.apply()
    assert outcome.exit_code == 1 and "was not changed" in outcome.output
    assert path.read_text() == "precious" and sorted(tmp_path.iterdir()) == names


def test_a_change_all_over_a_long_file_is_shown_line_by_line(path):
    path.write_text("".join(f"{number % 150}\n" for number in range(15_000)))
    diff = edit(path, "\n77\n", "\nx\n", replace_all=True).diff
    assert diff.startswith("--- a/f\n+++ b/f\n@@ -75,7 +75,7 @@\n 74\n")
    assert diff.count("\n-77\n+x\n") == 100


TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n", "d"]), max_size=30).map("".join)


@settings(max_examples=50)
@given(head=TEXTS, old=TEXTS, new=TEXTS, tail=TEXTS)
def test_git_can_apply_every_diff(tmp_path_factory, head, old, new, tail):
    assume(old != new)
    path = tmp_path_factory.getbasetemp() / "patched"
    before, after = (f"{head}{middle}{tail}".encode() for middle in (old, new))
    path.write_bytes(before)
    patch = unified_diff(path.name, before, after).encode()
    subprocess.run(
        ["git", "apply", "--whitespace=nowarn"], input=patch, cwd=path.parent, check=True
    )
    assert path.read_bytes() == after
