"""Decode bytes of unknown encoding to text, and encode edited text the same way again."""

from dataclasses import dataclass

BYTE_ORDER_MARK = "\ufeff"
# These encodings use only ASCII bytes, so ASCII text with `+`, `~{` or ESC can be taken for them.
SEVEN_BIT_ENCODINGS = ("utf-7", "hz", "iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext")


@dataclass(frozen=True)
class DecodedText:
    """The contents of a file, with what is needed to write the file back in the same form."""

    data: bytes
    encoding: str
    """The name of a Python codec. `utf-8-sig`, `utf-16` and `utf-32` have a byte-order mark."""
    verbatim: str
    """The text with its original line ends, without a byte-order mark."""

    @property
    def text(self) -> str:
        """The text with `\\n` line ends."""
        return self.verbatim.replace("\r\n", "\n").replace("\r", "\n")

    @property
    def newline(self) -> str:
        """The most common line end. A lone CR counts only in a file that has no LF."""
        if "\n" not in self.verbatim:
            return "\r" if "\r" in self.verbatim else "\n"
        mostly_crlf = 2 * self.verbatim.count("\r\n") > self.verbatim.count("\n")
        return "\r\n" if mostly_crlf else "\n"

    def encoding_notice(self, source: object) -> str:
        """Return a sentence that names the encoding assumed for `source`, or "" for Unicode."""
        if self.encoding.startswith("utf") or self.verbatim.isascii():
            return ""
        return (
            f"{source} is not Unicode, so it was read as {self.encoding}. "
            "If the text looks wrong, save it as UTF-8."
        )

    def encode(self, text: str, *, newline: str | None = None, errors: str = "strict") -> bytes:
        """Encode `text` with the original's encoding, byte-order mark and line ends.

        Pass `newline="\\n"` to leave the line ends of `text` unchanged. Raises UnicodeEncodeError
        if the encoding cannot represent a character.
        """
        text = text.replace("\n", newline or self.newline)
        if self.encoding in ("utf-16", "utf-32"):
            # These two codecs read either byte order, but write only this machine's.
            big_endian = self.data.startswith(BYTE_ORDER_MARK.encode(f"{self.encoding}-be"))
            codec = f"{self.encoding}-{'be' if big_endian else 'le'}"
            return (BYTE_ORDER_MARK + text).encode(codec, errors)
        return text.encode(self.encoding, errors)


def decode(data: bytes, errors: str = "replace") -> DecodedText:
    """Decode `data` in the encoding that chardet detects. `errors` is as for `bytes.decode`."""
    import chardet  # Slow to load, and many commands read no text file.

    detected = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=SEVEN_BIT_ENCODINGS,
        compat_names=False,
        prefer_superset=False,
    )["encoding"]
    # chardet names no encoding for text that is full of control characters.
    encoding = "utf-8" if detected is None or detected == "ascii" else detected
    return DecodedText(data, encoding, data.decode(encoding, errors))
