"""Validate an image before it is sent. One that the API rejects would fail every later request."""

import base64
import struct
from collections.abc import Callable

from remind.core.actions import Image
from remind.core.errors import RemindError

MAX_BYTES = 3_750_000  # 5 MB in base64.
MAX_SIDE = 8000


def _png_size(data: bytes) -> tuple[int, ...]:
    return struct.unpack_from(">II", data, 16) if b"IEND" in data else (0, 0)


def _gif_size(data: bytes) -> tuple[int, ...]:
    return struct.unpack_from("<HH", data, 6) if data.endswith(b";") else (0, 0)


def _jpeg_size(data: bytes) -> tuple[int, ...]:
    offset = 2
    while True:
        marker, length = struct.unpack_from(">xBH", data, offset)
        if 0xC0 <= marker <= 0xCF and marker not in (0xC4, 0xC8, 0xCC):
            complete = b"\xff\xd9" in data[offset:]
            return struct.unpack_from(">HH", data, offset + 5)[::-1] if complete else (0, 0)
        offset += 1 if marker == 0xFF else 2 + length


def _webp_size(data: bytes) -> tuple[int, ...]:
    length, chunk_type = struct.unpack_from("<I4x4s", data, 4)
    if len(data) < length + 8:
        return 0, 0
    if chunk_type == b"VP8X":
        return tuple(int.from_bytes(data[offset : offset + 3], "little") + 1 for offset in (24, 27))
    if chunk_type == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    return tuple(side & 0x3FFF for side in struct.unpack_from("<HH", data, 26))


# Each row: the media type, the signature's offset, the signature, and a function that returns the
# width and height (zero for a truncated file).
IMAGE_FORMATS: tuple[tuple[str, int, bytes, Callable[[bytes], tuple[int, ...]]], ...] = (
    ("image/png", 0, b"\x89PNG\r\n\x1a\n", _png_size),
    ("image/jpeg", 0, b"\xff\xd8\xff", _jpeg_size),
    ("image/gif", 0, b"GIF87a", _gif_size),
    ("image/gif", 0, b"GIF89a", _gif_size),
    ("image/webp", 8, b"WEBPVP8", _webp_size),
)


def as_image(data: bytes) -> tuple[Image, str] | None:
    """Return the image and a short description, or None if `data` is not an image.

    Raises RemindError if the image is damaged or too large to send.
    """
    for media_type, offset, signature, read_size in IMAGE_FORMATS:
        if not data.startswith(signature, offset):
            continue
        if len(data) > MAX_BYTES:
            raise RemindError(f"the image is over {MAX_BYTES:,} bytes; make a smaller copy")
        try:
            width, height = read_size(data)
        except struct.error:
            width = height = 0
        if not (width and height):
            raise RemindError("the image is damaged or truncated")
        if max(width, height) > MAX_SIDE:
            raise RemindError(f"the image is over {MAX_SIDE} pixels a side; make a smaller copy")
        return Image(media_type, base64.b64encode(data).decode()), f"{media_type}, {width}x{height}"
    return None
