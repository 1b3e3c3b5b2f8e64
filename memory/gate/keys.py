"""The keys under which failures and mistakes are found again. This is a stored format.

A key is a hash of its parts, so whatever changes their text makes stored entries unreachable.
The callers' choice of parts, their order, and whether each is a list or a tuple are all part of the
format. tests/compatibility checks the keys against stored values.
"""

import zlib
from hashlib import blake2b

from remind.memory.gate.key_redaction import redact_for_key


def digest(*parts: object, secret: bool = True) -> str:
    """Return the key for `parts`. Pass `secret=False` to skip redaction if they contain no secret.

    Secrets are redacted before hashing, so that a key cannot be used to guess one. An eight-bit
    checksum is kept, so that commands with different secrets usually have different keys.
    """
    text = serialise(parts)
    if secret and (safe := redact_for_key(text)) != text:
        text = f"{safe} {zlib.crc32(text.encode()) & 255}"
    return blake2b(text.encode(), digest_size=12).hexdigest()


def serialise(value: object) -> str:
    """Return a JSON value or a tuple as a Python literal. Raise TypeError for anything else.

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
