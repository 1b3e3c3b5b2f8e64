"""Encode git objects, loose or in a pack. The formats are in git's `gitformat-pack` manual."""

import hashlib
import struct
import zlib
from collections.abc import Sequence
from typing import Literal, NamedTuple

COMPRESSION_LEVEL = 1
PACK_VERSION = 2
PACK_TYPES = {"tree": 2, "blob": 3}


class GitObject(NamedTuple):
    kind: Literal["blob", "tree"]
    data: bytes

    @property
    def id(self) -> str:
        return hashlib.sha1(self._with_header(), usedforsecurity=False).hexdigest()

    def loose(self) -> bytes:
        return zlib.compress(self._with_header(), COMPRESSION_LEVEL)

    def packed(self) -> bytes:
        # The type and four bits of the size, then seven bits a byte. A high bit means "more".
        size = len(self.data)
        header = bytearray([PACK_TYPES[self.kind] << 4 | size & 0x0F])
        size >>= 4
        while size:
            header[-1] |= 0x80
            header.append(size & 0x7F)
            size >>= 7
        return bytes(header) + zlib.compress(self.data, COMPRESSION_LEVEL)

    def _with_header(self) -> bytes:
        return f"{self.kind} {len(self.data)}\0".encode() + self.data


def pack(objects: Sequence[GitObject]) -> bytes:
    header = b"PACK" + struct.pack(">II", PACK_VERSION, len(objects))
    data = header + b"".join(item.packed() for item in objects)
    return data + hashlib.sha1(data, usedforsecurity=False).digest()
