"""Convert the content blocks of a prompt to the line that a user would type in the app."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from acp import schema

from remind.agent.markdown_export import code_block
from remind.core.errors import UsageError

LINE_FRAGMENT = re.compile(r"L(\d+)[:-]L?(\d+)")  # How editors link to a selection.


def prompt_text(blocks: Sequence[object], image_folder: Path) -> str:
    """Return the prompt with its files and images as `@` mentions, which the session attaches."""
    text = "".join(_block_text(block, image_folder) for block in blocks)
    if not text.strip():
        raise UsageError("The message is empty.")
    return text


def _block_text(block: object, image_folder: Path) -> str:
    match block:
        case schema.TextContentBlock():
            return block.text
        case schema.ResourceContentBlock():
            return _link_text(block.uri)
        case schema.EmbeddedResourceContentBlock(resource=schema.TextResourceContents() as file):
            # The editor's text may differ from the saved file.
            return f"\n\n{unquote(file.uri.removeprefix('file://'))}:\n{code_block(file.text)}\n"
        case schema.EmbeddedResourceContentBlock():
            return _link_text(block.resource.uri)
        case schema.ImageContentBlock():
            return _link_text(_save_image(block.data, image_folder).as_uri())
    raise UsageError("remind accepts text, files and images, but not audio.")


def _link_text(uri: str) -> str:
    if not uri.startswith("file:"):
        return f" {uri} "
    parts = urlsplit(uri)
    lines = LINE_FRAGMENT.fullmatch(parts.fragment)
    suffix = f":{lines[1]}-{lines[2]}" if lines else ""
    return f' @"{unquote(parts.path)}"{suffix} '


def _save_image(encoded: str, folder: Path) -> Path:
    path = folder / f"image-{len(list(folder.iterdir())) + 1}"
    try:
        path.write_bytes(base64.b64decode(encoded))
    except ValueError:
        raise UsageError("An image in the message is not valid base64.") from None
    return path
