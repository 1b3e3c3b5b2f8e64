"""Find and read transcript files. A file's format is recognised from its content."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from remind.core.encoding import DecodedText, decode
from remind.core.errors import UsageError
from remind.core.files import read_up_to
from remind.core.text import one_line
from remind.history import atif, mini_swe_agent
from remind.hosts import all_hosts
from remind.hosts.common.compression import open_transcript
from remind.hosts.common.transcript import Transcript, TranscriptFile

FILE_LIMIT = 500_000_000  # Bytes.
NO_HISTORY = "Found no history of this repository. Name the transcript files to read."


def host_transcripts(root: Path) -> list[Path]:
    """Return host agents' transcripts of the repository at `root`."""
    return [file for host in all_hosts().values() for file in host.find_transcripts(root)]


def read_transcript(path: Path) -> Transcript:
    """Read a file in any supported format, or raise UsageError.

    Steps that have no timestamp get the file's modification time.
    """
    try:
        stat = path.stat()
        file = TranscriptFile(path, _read_content(path, stat.st_size))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    transcript = Transcript(stat.st_mtime, encoding_notice=file.content.encoding_notice(path))
    try:
        _parse(file, transcript)
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    file_id = one_line(str(path.resolve()), 1_000)  # For a session whose id is not recorded.
    transcript.messages = [
        replace(message, session=message.session or file_id) for message in transcript.messages
    ]
    return transcript


def _read_content(path: Path, size: int) -> DecodedText:
    if size <= FILE_LIMIT:  # Checked first, so that a huge file is not loaded.
        with open_transcript(path) as file:
            data = read_up_to(file, FILE_LIMIT + 1)
        if len(data) <= FILE_LIMIT:
            return decode(data)
    raise UsageError(f"{path}: larger than the limit of {FILE_LIMIT:,} bytes")


def _parse(file: TranscriptFile, transcript: Transcript) -> None:
    if not file.lines:
        raise UsageError("empty")
    hosts = all_hosts().values()
    for host in hosts:
        if host.recognises_transcript(file):
            host.read_transcript(file, transcript)
            return
    match file.document():
        case {"schema_version": str(version), "steps": [*steps]} as trajectory if (
            version.startswith("ATIF")
        ):
            atif.read(version, steps, transcript)
            atif.read_messages(trajectory, transcript)
        case {"messages": [*messages]} | [*messages] if _is_conversation(messages):
            mini_swe_agent.read(messages, transcript)
        case None if file.lines[0].lstrip().startswith(("{", "[")):
            raise UsageError("not valid JSON; it may be truncated")
        case _:
            titles = ", ".join(host.title for host in hosts)
            raise UsageError(f"not a transcript of {titles}, mini-swe-agent or ATIF")


def _is_conversation(messages: list[Any]) -> bool:
    return any(isinstance(message, dict) and "role" in message for message in messages)
