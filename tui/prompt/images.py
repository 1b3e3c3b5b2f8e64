"""Turn an image that is dropped on the terminal, or copied to the clipboard, into a file's path."""

import os
import shlex
import tempfile
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from remind.core.errors import RemindError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


def dropped_images(pasted: str) -> list[str]:
    """Return the image files that a paste names, or [] if it holds anything else.

    A terminal pastes a dropped file as its absolute path: plain, quoted for a shell, or as a URL.
    """
    if _is_image_file(whole := pasted.strip()):
        return [whole]
    if not whole.startswith(("/", "'/", '"/', "file://")):
        return []
    try:
        words = shlex.split(whole)
        paths = [unquote(urlsplit(w).path) if w.startswith("file://") else w for w in words]
    except ValueError:
        return []
    return paths if all(map(_is_image_file, paths)) else []


def save_clipboard_image() -> str:
    """Save the clipboard's image to a file that lasts until the app exits, and return its path."""
    from PIL import Image, ImageGrab

    try:
        image = ImageGrab.grabclipboard()
    except (NotImplementedError, OSError) as error:
        raise RemindError(
            f"The clipboard cannot be read: {error}. Drop the image on the terminal instead."
        ) from error
    if not isinstance(image, Image.Image):
        raise RemindError("The clipboard holds no image. Paste text with your terminal's own key.")
    folder = Path(_clipboard_folder().name)
    path = folder / f"image-{len(os.listdir(folder)) + 1}.png"
    image.save(path)
    return str(path)


def _is_image_file(path: str) -> bool:
    return os.path.isabs(path) and path.lower().endswith(IMAGE_SUFFIXES) and os.path.isfile(path)


@cache
def _clipboard_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="remind-")
