"""Images for the model. One that the API rejects would spoil every later request, so check here."""

import base64
import struct
from collections.abc import Callable

from remind.core.actions import Image
from remind.core.errors import RemindError

MAX_BYTES = 3_750_000  # 5 MB in base64.
MAX_SIDE = 8000


def _png(data: bytes) -> tuple[int, ...]:
    return struct.unpack_from(">II", data, 16) if b"IEND" in data else (0, 0)


def _gif(data: bytes) -> tuple[int, ...]:
    return struct.unpack_from("<HH", data, 6) if data.endswith(b";") else (0, 0)


def _jpeg(data: bytes) -> tuple[int, ...]:
    at = 2
    while True:
        marker, length = struct.unpack_from(">xBH", data, at)
        if 0xC0 <= marker <= 0xCF and marker not in (0xC4, 0xC8, 0xCC):
            whole = b"\xff\xd9" in data[at:]
            return struct.unpack_from(">HH", data, at + 5)[::-1] if whole else (0, 0)
        at += 1 if marker == 0xFF else 2 + length


def _webp(data: bytes) -> tuple[int, ...]:
    length, form = struct.unpack_from("<I4x4s", data, 4)
    if len(data) < length + 8:
        return 0, 0
    if form == b"VP8X":
        return tuple(int.from_bytes(data[at : at + 3], "little") + 1 for at in (24, 27))
    if form == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    return tuple(side & 0x3FFF for side in struct.unpack_from("<HH", data, 26))


# The media type, where its signature lies, and what gives width and height (0 if it is cut off).
FORMATS: tuple[tuple[str, int, bytes, Callable[[bytes], tuple[int, ...]]], ...] = (
    ("image/png", 0, b"\x89PNG\r\n\x1a\n", _png),
    ("image/jpeg", 0, b"\xff\xd8\xff", _jpeg),
    ("image/gif", 0, b"GIF87a", _gif),
    ("image/gif", 0, b"GIF89a", _gif),
    ("image/webp", 8, b"WEBPVP8", _webp),
)


def as_image(data: bytes) -> tuple[Image, str] | None:
    """The image that `data` is, and a description. Raises RemindError if it cannot be sent."""
    for media_type, offset, signature, measure in FORMATS:
        if not data.startswith(signature, offset):
            continue
        if len(data) > MAX_BYTES:
            raise RemindError(f"the image is over {MAX_BYTES:,} bytes; make a smaller copy")
        try:
            width, height = measure(data)
        except struct.error:
            width = height = 0
        if not (width and height):
            raise RemindError("the image is damaged or cut off")
        if max(width, height) > MAX_SIDE:
            raise RemindError(f"the image is over {MAX_SIDE} pixels a side; make a smaller copy")
        return Image(media_type, base64.b64encode(data).decode()), f"{media_type}, {width}x{height}"
    return None
