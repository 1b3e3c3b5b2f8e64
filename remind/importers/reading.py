"""From a file to a transcript. Its format is told by its content, and nothing in it is run."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from remind.core.errors import UsageError
from remind.core.text import decode, sniff
from remind.importers import atif, claude_code, codex, mini
from remind.importers.results import json_in
from remind.importers.transcript import Transcript

FILE_LIMIT = 500_000_000  # Bytes.
FORMATS = "Claude Code, Codex, mini-swe-agent or ATIF"


def read(path: Path) -> Transcript:
    """Steps with no time of their own get the file's. Raises UsageError for what cannot be read."""
    try:
        stat = path.stat()
        with path.open("rb") as file:
            data = b"" if stat.st_size > FILE_LIMIT else file.read(FILE_LIMIT + 1)
        if max(stat.st_size, len(data)) > FILE_LIMIT:
            raise UsageError(f"larger than the limit of {FILE_LIMIT:,} bytes")
        transcript = Transcript(stat.st_mtime)
        _parse(data, transcript)
        return transcript
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _parse(data: bytes, transcript: Transcript) -> None:
    mark, encoding = sniff(data[:200])
    wide = encoding.startswith(("utf-16", "utf-32"))
    data = data[len(mark) :].decode(encoding, "replace").encode() if wide else data[len(mark) :]
    lines = [line for line in data.splitlines() if line.strip()]
    head = [record for record in map(_json, islice(lines, 50)) if isinstance(record, dict)]
    for reader in (codex, claude_code):
        if any(map(reader.recognises, head)):
            reader.read(_records(lines, transcript), transcript)
            return
    match _json(data):
        case {"schema_version": str(version), "steps": [*steps]} if version.startswith("ATIF"):
            atif.read(version, steps, transcript)
        case {"messages": [*messages]} | [*messages] if _is_conversation(messages):
            mini.read(messages, transcript)
        case None if data.lstrip().startswith((b"{", b"[")):
            raise UsageError("not valid JSON; it may have been cut short")
        case _:
            raise UsageError(f"not a transcript of {FORMATS}" if lines else "empty")


def _is_conversation(messages: list[Any]) -> bool:
    return any(isinstance(message, dict) and "role" in message for message in messages)


def _records(lines: list[bytes], transcript: Transcript) -> Iterator[Any]:
    for line in lines:
        if (record := _json(line)) is None:
            transcript.torn += 1
        else:
            yield record


def _json(data: bytes) -> Any:
    """Each line is decoded alone, so that one torn character spoils no other."""
    return json_in(decode(data))
