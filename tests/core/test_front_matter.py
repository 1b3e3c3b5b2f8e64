import pytest

from remind.core.errors import UsageError
from remind.core.front_matter import parse_document


def fields(text):
    return parse_document(f"---\n{text}\n---\nBody\n---\nMore")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("x: Use when: it fails", "Use when: it fails"),
        ("x: >\n  two\n  lines\ny: z", "two lines"),
        ('x: "a \\"b\\""', 'a "b"'),
        ("x: [number] [priority]", "[number] [priority]"),
        ("x: [number]", "[number]"),
        ("x: no", "no"),
        ("metadata:\n  x: nested", ""),
    ],
)
def test_text_is_read_as_its_author_meant_it(source, text):
    assert (fields(source).text("x"), fields(source).body) == (text, "Body\n---\nMore")


@pytest.mark.parametrize(
    "source",
    [
        "x: *.{ts,tsx}, src/**",
        "x: '*.{ts,tsx},src/**'",
        'x: ["*.{ts,tsx}", src/**]',
        "x: [*.{ts,tsx}, src/**]",
        "x:\n  - *.{ts,tsx}\n  - src/**",
        "x:\n- '*.{ts,tsx}' # Comment\n- src/**",
    ],
)
def test_a_list_may_be_yaml_or_text(source):
    assert fields(source).items("x") == ("*.{ts,tsx}", "src/**")


@pytest.mark.parametrize("text", ["---\nx: y\n", "---\n- x\n---\n", "---\nx: [y\n---\n"])
def test_malformed_front_matter_is_an_error(text):
    with pytest.raises(UsageError, match="front matter"):
        parse_document(text)
