"""Attach the files that a message mentions as `@path`. A mention of no existing file is ignored."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from remind.agent.events import Attachment
from remind.sandbox.approval.policy import Policy
from remind.sandbox.files import reading

FILE_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|(\S+))')
PRIVATE_FILE_NOTICE = "Not attached: this file is private. Reading it needs the user's approval."


def attachments(text: str, root: Path, policy: Policy) -> tuple[Attachment, ...]:
    return tuple(
        _attach(name, path, policy) for name, path in dict(_mentioned_files(text, root)).items()
    )


def _mentioned_files(text: str, root: Path) -> Iterator[tuple[str, Path]]:
    for quoted, bare in FILE_MENTION.findall(text):
        for name in [quoted] if quoted else [bare, bare.rstrip(".,;:!?)")]:
            if name and os.path.exists(path := root / os.path.expanduser(name)):
                yield name, path
                break


def _attach(name: str, path: Path, policy: Policy) -> Attachment:
    # A pasted log, or a link in the repository, can name a file that the user did not mean.
    if policy.judge_read(str(path)).ask:
        return Attachment(name, PRIVATE_FILE_NOTICE)
    read = reading.read(path)
    return Attachment(name, read.output, read.image)
