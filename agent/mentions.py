"""Attach the files that a message mentions as `@path`. A mention of no existing file is ignored."""

import os
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from remind.agent.events import Attachment
from remind.sandbox.approval.policy import Policy
from remind.sandbox.files import reading

FILE_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|(\S+))')
PRIVATE_FILE_NOTICE = "Not attached: this file is private. Reading it needs the user's approval."


def attachments(text: str, start_dir: Path, root: Path, policy: Policy) -> tuple[Attachment, ...]:
    """Read each mentioned file from the folder that the user started in, or else from `root`."""
    return tuple(
        _attach(name, path, policy)
        for name, path in dict(_mentioned_files(text, (start_dir, root))).items()
    )


def _mentioned_files(text: str, folders: tuple[Path, ...]) -> Iterator[tuple[str, Path]]:
    for quoted, bare in FILE_MENTION.findall(text):
        names = [quoted] if quoted else [bare, bare.rstrip(".,;:!?)")]
        for name, folder in product(names, folders):
            if name and os.path.exists(path := folder / os.path.expanduser(name)):
                yield name, path
                break


def _attach(name: str, path: Path, policy: Policy) -> Attachment:
    # A pasted log, or a link in the repository, can name a file that the user did not mean.
    if policy.judge_read(str(path)).ask:
        return Attachment(name, PRIVATE_FILE_NOTICE)
    read = reading.read(path)
    return Attachment(name, read.output, read.image)
