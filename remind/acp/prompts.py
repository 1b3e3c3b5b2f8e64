"""Convert the content blocks of a prompt to the line that a user would type in the app."""

import base64
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from acp import schema

from remind.core.errors import UsageError

LINE_FRAGMENT = re.compile(r"L(\d+)[:-]L?(\d+)")  # How editors link to a selection.


def prompt_text(blocks: Sequence[object], folder: Path) -> str:
    """Return the prompt with its files and images as `@` mentions, which the session attaches.

    Content that is in no file is saved in `folder`.
    """
    text = "".join(_block_text(block, folder) for block in blocks)
    if not text.strip():
        raise UsageError("The message is empty.")
    return text


def _block_text(block: object, folder: Path) -> str:
    match block:
        case schema.TextContentBlock():
            return block.text
        case schema.ResourceContentBlock():
            return _link_text(block.uri)
        case schema.EmbeddedResourceContentBlock(resource=schema.TextResourceContents() as file):
            return _embedded_text(file, folder)
        case schema.EmbeddedResourceContentBlock():
            return _link_text(block.resource.uri)
        case schema.ImageContentBlock():
            return _link_text(_save_image(block.data, folder).as_uri())
    raise UsageError("remind accepts text, files and images, but not audio.")


def _embedded_text(file: schema.TextResourceContents, folder: Path) -> str:
    """Mention the saved file, or a copy if the editor's text differs.

    In the message itself, a file's text would count as the user's words, and each `@` as a mention.
    """
    data = file.text.encode(errors="replace")
    path = Path(unquote(urlsplit(file.uri).path))
    with suppress(OSError, ValueError):
        is_comparable = file.uri.startswith("file:") and path.stat().st_size == len(data)
        if is_comparable and path.is_file() and path.read_bytes() == data:
            return _link_text(file.uri)
    copy = _link_text(_save(data, "text", folder).as_uri())
    return f" {unquote(file.uri.removeprefix('file://'))} (copied from the editor to{copy}) "


def _link_text(uri: str) -> str:
    if not uri.startswith("file:"):
        return f" {uri} "
    parts = urlsplit(uri)
    lines = LINE_FRAGMENT.fullmatch(parts.fragment)
    suffix = f":{lines[1]}-{lines[2]}" if lines else ""
    return f' @"{unquote(parts.path)}"{suffix} '


def _save_image(encoded: str, folder: Path) -> Path:
    try:
        return _save(base64.b64decode(encoded), "image", folder)
    except ValueError:
        raise UsageError("An image in the message is not valid base64.") from None


def _save(data: bytes, kind: str, folder: Path) -> Path:
    path = folder / f"{kind}-{len(list(folder.iterdir())) + 1}"
    path.write_bytes(data)
    return path
