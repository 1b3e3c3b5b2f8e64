import base64
import io
import os
import random
import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from remind.core.errors import RemindError
from remind.sandbox.files import images, reading
from remind.sandbox.files.contents import MAX_BYTES
from remind.sandbox.files.reading import read


@pytest.fixture
def file(tmp_path):
    def make(data, name="f"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return make


def png(width, height):
    def chunk(kind, data):
        return struct.pack(">I4s", len(data), kind) + data + zlib.crc32(kind + data).to_bytes(4)

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    pixels = zlib.compress(bytes((width + 1) * height))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def test_lines_are_numbered_and_keep_their_tabs(file):
    outcome = read(file(b"all:\r\n\techo one\x0ctwo\r\n"))
    assert (outcome.output, outcome.exit_code) == ("1\tall:\n2\t\techo one\x0ctwo", 0)


def test_a_page_gives_the_next_offset(file):
    path = file(b"a\nb\nc\nd\n")
    assert read(path, 2, 2).output == "2\tb\n3\tc\n[Lines 2-3 of 4. Continue with offset=4.]"
    assert read(path, 4).output == "4\td"
    assert "past the end; it has 4 lines" in read(path, 5).output


@pytest.mark.parametrize("arguments", [(-1,), ("2",), (1, -5), (1.5,), (True,)])
def test_a_bad_range_is_named(file, arguments):
    outcome = read(file(b"a\n"), *arguments)
    assert not outcome.ok and "whole numbers" in outcome.output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_common_encodings_read_alike(file, encoding):
    assert read(file("café €\n".encode(encoding))).output == "1\tcafé €"


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1252", "Le café coûte 3 €"), ("cp1251", "Не трогай папку gen/")]
)
def test_an_assumed_encoding_is_named(file, encoding, text):
    line, notice = read(file(text.encode(encoding))).output.split("\n")
    assert line == f"1\t{text}" and f"read as {encoding}" in notice


def test_invalid_utf8_is_read_with_a_notice(file):
    output = read(file("size = 1\ngröße ".encode() + b"\xff")).output
    assert output.startswith("1\tsize = 1\n") and "is not Unicode" in output


def test_long_lines_and_long_files_are_bounded(file):
    assert read(file(b"x" * 5000)).output.endswith("[… 3,000 more characters]")
    output = read(file((b"y" * 1000 + b"\n") * 500)).output
    assert len(output) < reading.MAX_CHARACTERS + 100 and "Continue with offset=" in output


def test_a_huge_file_shows_its_start(file):
    path = file(b"line\n" * 2000)
    os.truncate(path, 50 * MAX_BYTES)
    output = read(path, limit=1).output
    assert output.startswith("1\tline\n") and "Only the first 20,000,000 bytes" in output


def test_what_is_not_text_is_refused_at_once(file, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    for path, why in [
        (tmp_path / "pipe", "Not a regular file"),
        (tmp_path / "loop", "symbolic links"),
        (tmp_path / "a\0b", "null"),
        (file(b"\x7fELF\x02\x01\0\0\0"), "a binary file of 9 bytes"),
    ]:
        outcome = read(path)
        assert outcome.exit_code == 1 and why in outcome.output


def test_a_missing_file_suggests_a_similar_name(file, tmp_path):
    file(b"", "settings.py")
    assert "Did you mean settings.py?" in read(tmp_path / "setings.py").output


def test_folders_and_empty_files(file, tmp_path):
    (tmp_path / "src").mkdir()
    assert read(file(b"")).output == "[empty file]"
    assert read(tmp_path).output == "1\tf\n2\tsrc/"
    assert read(tmp_path / "src").output == "[empty folder]"


def test_an_image_is_detected_by_its_signature(file):
    outcome = read(file(png(3, 2), "misnamed.jpg"))
    assert outcome.output == "[image/png, 3x2]"
    assert outcome.image.media_type == "image/png"
    assert base64.b64decode(outcome.image.base64) == png(3, 2)


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("jpeg", {}),
        ("jpeg", {"progressive": True}),
        ("gif", {}),
        ("webp", {}),
        ("webp", {"lossless": True}),
        ("webp", {"xmp": b"<x/>"}),
    ],
)
def test_other_formats_are_measured_and_refused_when_cut_off(tmp_path, form, options):
    path = tmp_path / "picture"
    Image.new("RGB", (31, 17)).save(path, form, **options)
    assert read(path).output == f"[image/{form}, 31x17]"
    os.truncate(path, path.stat().st_size // 2)
    assert "damaged" in read(path).output


@pytest.mark.parametrize(
    ("form", "mode"), [("png", "RGBA"), ("png", "I;16"), ("gif", "P"), ("jpeg", "CMYK")]
)
def test_a_large_image_is_scaled_to_fit(tmp_path, form, mode):
    Image.new(mode, (9000, 90)).save(tmp_path / "wide", form)
    outcome = read(tmp_path / "wide")
    assert outcome.output.endswith("9000x90, shown at 2000x20]")
    sent = Image.open(io.BytesIO(base64.b64decode(outcome.image.base64)))
    assert (sent.size, sent.get_format_mimetype()) == ((2000, 20), outcome.image.media_type)


def test_an_image_of_too_many_bytes_is_compressed(tmp_path):
    noise = random.Random(0).randbytes(1200 * 1200 * 3)
    Image.frombytes("RGB", (1200, 1200), noise).save(tmp_path / "noise", "png", compress_level=0)
    assert len(base64.b64decode(read(tmp_path / "noise").image.base64)) < images.MAX_BYTES


@given(
    st.sampled_from([b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF89a", b"RIFF\0\0\0\0WEBPVP8"]),
    st.binary(max_size=60),
)
def test_any_bytes_after_a_signature_give_an_image_or_a_reason(signature, rest):
    try:
        image, _ = images.as_image(signature + rest)
    except RemindError as error:
        assert "the image" in str(error)
    else:
        assert image.media_type.startswith("image/")
