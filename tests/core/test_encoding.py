import codecs

import pytest

from remind.core.encoding import decode

CONFIG = "[agent]\r\nmodel = 'modèle'\r\n"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "é",
        "plain\n",
        pytest.param("x" * 300_000 + "é", id="first non-ASCII byte far in"),
        "\x1b[31mred\x1b[0m\n",
        "\x1b$B hi \x1b(B",
        "a+b-c +AGE- C++",
        "+/v8 x",
        "~{ab~} x",
        "# coding: latin-1\nname = 'é'\n",
        "%PDF- é",
    ],
)
def test_utf8_and_ascii_are_read_as_utf8(text):
    decoded = decode(text.encode())
    assert (decoded.text, decoded.encoding, decoded.encoding_notice("f")) == (text, "utf-8", "")


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
        (b"", "cp1252"),
    ],
)
def test_edited_text_is_written_back_in_the_original_form(mark, encoding):
    decoded = decode(mark + CONFIG.encode(encoding))
    assert decoded.text == "[agent]\nmodel = 'modèle'\n"
    assert decoded.encode(decoded.text + "x\n") == mark + f"{CONFIG}x\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("text", "encoding"), [("Не трогай gen/", "cp1251"), ("Größe prüfen – 5 €", "cp1252")]
)
def test_a_legacy_encoding_is_detected_and_named(text, encoding):
    decoded = decode(text.encode(encoding))
    assert decoded.text == text
    assert f"f is not Unicode, so it was read as {encoding}." in decoded.encoding_notice("f")
