"""Open a transcript that may be compressed, as Codex's older rollouts are."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

COMPRESSED_SUFFIX = ".zst"


@contextmanager
def open_transcript(path: Path) -> Iterator[BinaryIO]:
    """Open the uncompressed bytes of `path`. Damaged data raises OSError."""
    with path.open("rb") as file:
        if path.suffix != COMPRESSED_SUFFIX:
            yield file
            return
        import zstandard

        try:
            reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            yield io.BufferedReader(reader)
        except zstandard.ZstdError as error:
            raise OSError(None, f"not valid Zstandard data ({error})") from error
