from remind.core.unified_diff import parse_diff


def test_an_empty_diff_has_no_lines():
    assert list(parse_diff("")) == []


def test_a_removed_line_that_looks_like_a_header_stays_in_its_hunk():
    diff = "--- a/x.sql\n+++ b/x.sql\n@@ -3 +3 @@\n--- comment\n+select 1\n"
    assert [tuple(line) for line in parse_diff(diff)] == [
        ("-", "-- comment", "x.sql", 3),
        ("+", "select 1", "x.sql", 3),
    ]
