"""The keys under which failures and mistakes are found again. This is a stored format.

A key is a hash of its parts, so whatever changes their text silently orphans what users have
stored. The callers' choice of parts, their order, and which are lists and which tuples are all
part of the format. tests/compatibility holds them to it.
"""

import zlib
from hashlib import blake2b

from remind.core.redact import redact


def digest(*parts: object, secret: bool = True) -> str:
    """A key for `parts`. Of any secret in them it keeps eight bits, to tell it from another."""
    text = serialise(parts)
    if secret and (safe := redact(text)) != text:
        text = f"{safe} {zlib.crc32(text.encode()) & 255}"
    return blake2b(text.encode(), digest_size=12).hexdigest()


def serialise(value: object) -> str:
    """A JSON value or a tuple as a Python literal. Raises TypeError for anything else.

    A subclass, such as a `StrEnum` or a `NamedTuple`, is written as its plain value, so that no
    name in the code becomes part of a key.
    """
    if isinstance(value, str):
        return str.__repr__(value)
    if isinstance(value, list):
        return f"[{', '.join(map(serialise, value))}]"
    if isinstance(value, tuple):
        items = ", ".join(map(serialise, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float):
        return float.__repr__(value)
    if isinstance(value, dict):
        pairs = (f"{serialise(key)}: {serialise(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    raise TypeError(f"a {type(value).__name__} cannot be part of a stored key")
