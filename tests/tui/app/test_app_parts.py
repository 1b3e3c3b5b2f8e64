"""Tests of the app's components that need no running app."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from remind.core.actions import Action, Outcome
from remind.tui.prompt.file_index import FileIndex
from remind.tui.prompt.history import PromptHistory
from remind.tui.transcript.action_entry import ActionEntry
from remind.tui.transcript.diffs import diff_entries
from remind.tui.transcript.entries import CalloutEntry, ThinkingEntry, UserMessageEntry
from remind.tui.transcript.markdown import MarkdownEntry
from remind.tui.transcript.rows import escape_invisible

PIECES = [
    "\n",
    "\n\n",
    "```",
    "```py\n",
    "- ",
    "1. ",
    "> ",
    "# ",
    "|",
    "|-|-|\n",
    "**",
    "`",
    "[",
    "](",
    ")",
]
PIECES += [
    "word ",
    "\t",
    "    ",
    "修",
    "\x1b[2J",
    "\r",
    "\u2028",
    "\ud800",
    "@@ -1,2 +1,2 @@\n",
    "+",
    "-",
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=40).map("".join)


def drawn(entry, width=60):
    return [(row.margin + row.text + row.suffix).plain.rstrip() for row in entry.rows(width)]


@settings(max_examples=150)
@given(texts, st.integers(8, 60), st.booleans())
def test_any_text_is_drawn_without_a_control_character(text, width, unfolded):
    diff = f"--- a/x.py\n+++ b/x.py\n@@ -1,9 +1,9 @@\n+{text}"
    for entry in (
        MarkdownEntry(text, streaming=unfolded),
        UserMessageEntry(text),
        ThinkingEntry(text),
        CalloutEntry(text, text, text, "$primary", keep=2),
        ActionEntry(Action.bash(text), Outcome(text, 1)),
        ActionEntry(Action(text, {"path": text}), Outcome(diff=diff)),
        *diff_entries(diff, titled=True),
    ):
        entry.unfolded = unfolded
        for row in drawn(entry, width):
            assert not any(letter < " " or "\x7f" <= letter <= "\x9f" for letter in row)
            row.encode()


@settings(max_examples=100)
@given(texts, st.integers(1, 5))
def test_markdown_looks_the_same_whether_streamed_or_not(text, stride):
    streamed = MarkdownEntry()
    for end in range(0, len(text) + stride, stride):
        streamed.text = text[:end]
        rows = drawn(streamed)
    assert rows == drawn(MarkdownEntry(text))


def test_markdown_keeps_what_looks_like_html_and_shows_where_links_lead():
    assert drawn(
        MarkdownEntry("A list<T>, [here](https://example.invalid).\n\n[x]: y\n\n- a\n  1. b")
    ) == [
        "  A list<T>, here (https://example.invalid).",
        "",
        "  [x]: y",
        "",
        "  • a",
        "    1. b",
    ]


def test_a_wide_table_wraps_inside_its_columns():
    rows = drawn(MarkdownEntry("| 名前 | b |\n|-|-|\n| x | one two three four five six |"), 24)
    assert max(map(cell_len, rows)) <= 24
    assert " ".join(rows[2:]).split() == ["x", "one", "two", "three", "four", "five", "six"]


def test_changed_lines_that_look_like_headers_are_not_lost():
    diff = "--- a/q.sql\n+++ b/q.sql\n@@ -4 +4 @@\n--- old\n+++ new\n"
    (part,) = diff_entries(diff + "@@ -9 +9,0 @@\n-gone\n", titled=False)
    assert drawn(part) == ["4 - -- old", "4 + ++ new", "⋮", "9 - gone"]


def test_invisible_characters_are_escaped():
    assert escape_invisible("a\x1b[8m\u200b\u00a0\u3164é修").plain == r"a\x1b[8m\u200b\xa0\u3164é修"


def test_files_are_ranked_by_how_well_they_match(tmp_path):
    for name in ("src/export.py", "reexport.py", "ex/ample/port.py", "node_modules/export.js"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    index = FileIndex(tmp_path)
    assert index.search("Export", 9) == ["src/export.py", "reexport.py", "ex/ample/port.py"]
    assert index.search("", 2) == ["ex/", "src/"]
    assert index.search("[^\\", 9) == []


def test_history_skips_truncated_and_newer_format_lines(tmp_path):
    path = tmp_path / "prompts.jsonl"
    path.write_text(json.dumps({"version": 2, "text": "newer"}) + '\n{"version": 1, "te\n')
    PromptHistory(path).add("kept")
    assert PromptHistory(path).entries == ["kept"]
    assert "newer" in path.read_text()
