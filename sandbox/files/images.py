"""Validate an image, and scale it to a size that every model API accepts."""

import base64
import re
import warnings
from io import BytesIO
from typing import TYPE_CHECKING

from remind.core.actions import Image
from remind.core.errors import RemindError

if TYPE_CHECKING:
    from PIL.Image import Image as Bitmap

MAX_BYTES = 3_750_000  # 5 MB in base64.
MAX_SIDE = 2000  # Anthropic's limit once a conversation has more than 20 images.
SIGNATURES = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"(?s)RIFF....WEBP",
}


def as_image(data: bytes) -> tuple[Image, str] | None:
    """Return the image and a short description, or None if `data` is not an image.

    Raises RemindError if the image is damaged, or has too many pixels to decode safely.
    """
    format = next((name for name, start in SIGNATURES.items() if re.match(start, data)), None)
    if format is None:
        return None
    bitmap = _decode(data, format)
    size = f"{bitmap.width}x{bitmap.height}"
    if max(bitmap.size) > MAX_SIDE or len(data) > MAX_BYTES:
        bitmap = _scale(bitmap)
        format, data = _encode(bitmap, prefer_jpeg=format == "jpeg")
        size = f"{size}, shown at {bitmap.width}x{bitmap.height}"
    media_type = f"image/{format}"
    return Image(media_type, base64.b64encode(data).decode()), f"{media_type}, {size}"


def _decode(data: bytes, format: str) -> "Bitmap":
    from PIL import Image as pillow  # Slow to load, and few sessions read an image.

    try:
        with warnings.catch_warnings(action="ignore"):  # They would be printed over the app.
            bitmap = pillow.open(BytesIO(data), formats=[format])
            bitmap.load()
    except pillow.DecompressionBombError:
        raise RemindError("the image has too many pixels; make a smaller copy") from None
    except (OSError, SyntaxError, ValueError):
        raise RemindError("the image is damaged or truncated") from None
    return bitmap


def _scale(bitmap: "Bitmap") -> "Bitmap":
    """Return an upright, opaque copy that is at most `MAX_SIDE` pixels a side."""
    from PIL import Image as pillow
    from PIL import ImageOps

    scaled = ImageOps.exif_transpose(bitmap).convert("RGBA")
    scaled.thumbnail((MAX_SIDE, MAX_SIDE))
    return pillow.alpha_composite(pillow.new("RGBA", scaled.size, "white"), scaled).convert("RGB")


def _encode(bitmap: "Bitmap", *, prefer_jpeg: bool) -> tuple[str, bytes]:
    """Return a format and the data. PNG keeps text sharp, but a photograph only fits as JPEG."""
    format = "jpeg" if prefer_jpeg else "png"
    file = BytesIO()
    bitmap.save(file, format)
    if format == "png" and file.tell() > MAX_BYTES:
        return _encode(bitmap, prefer_jpeg=True)
    return format, file.getvalue()
