"""Fingerprints of edits, which are equal for edits that differ only in formatting.

A fingerprint has one hunk for each definition (a function, a class) that the edit changes. A hunk
holds the tokens removed and added there, joined by spaces.
"""

import json
import posixpath
import re
from itertools import pairwise
from typing import NamedTuple

from remind.core.actions import Replacement
from remind.core.redact import redact
from remind.core.text import encodable, one_line
from remind.memory.gate.dependencies import Reader
from remind.memory.gate.edits.tokens import DEDENT, SPACE, definitions, tokens
from remind.memory.gate.key_redaction import redact_for_key
from remind.memory.gate.parsed_action import ParsedAction

MAX_TEXT = 30_000  # Characters. Comparing more would delay the action noticeably.
MARGIN_LINES = 20  # Kept on each side of the change when a longer text is trimmed.
CONTEXT_TOKENS = 4  # Kept on each side of a hunk, to tell places in one definition apart.
CONTEXT_CHARACTERS = 200  # How far outside its definition a hunk's context may be taken from.
MIN_SEARCHED_TOKENS = 3  # A shorter sequence would be found in a file by chance.
NAME_LIST = r"((?:\w+ , ){0,5}\w+)"
# The variables of a loop, a comprehension, a lambda or an arrow function.
BOUND_VARIABLES = rf"\b(?:for|lambda) {NAME_LIST} (?:in|:)|\( {NAME_LIST} \) =>|\b(\w+) =>"


class Hunk(NamedTuple):
    """The change to one definition. The order of the fields is a stored format."""

    definition: str | None  # Empty at the top of a file; None if only part of the file was seen.
    before: str  # The unchanged tokens before the change.
    removed: str
    added: str
    after: str  # The unchanged tokens after the change.

    def __str__(self) -> str:
        old, new = _excerpt(self.removed), _excerpt(self.added)
        if old and new:
            return f"`{old}` → `{new}`"
        return f"adding `{new}`" if new else f"removing `{old}`"

    def repeats(self, other: "Hunk") -> bool:
        """Return whether both make the same change in the same place, as far as each can tell."""
        names = (self.definition, other.definition)
        return (
            (self.removed, self.added) == (other.removed, other.added)
            and (None in names or self.definition == other.definition)
            and (self.before.endswith(other.before) or other.before.endswith(self.before))
            and (self.after.startswith(other.after) or other.after.startswith(self.after))
        )

    def inverse(self) -> "Hunk":
        return self._replace(removed=self.added, added=self.removed)


class Fingerprint(NamedTuple):
    """The changes that one edit makes to one file."""

    path: str
    hunks: list[Hunk]
    # All the new tokens, if the edit overwrites a file whose old text is unknown. Never stored.
    file_tokens: str = ""

    def repeats(self, other: "Fingerprint") -> bool:
        """Return whether this edit changes each definition of `other` exactly as `other` does."""
        return same_file(self.path, other.path) and all(
            any(own.repeats(hunk) for own in self.hunks) or self._file_shows(hunk)
            for hunk in other.hunks
        )

    def inverse(self) -> "Fingerprint":
        """Return the fingerprint of the edit that reverts this one."""
        return self._replace(hunks=[hunk.inverse() for hunk in self.hunks])

    def as_stored(self) -> "Fingerprint":
        """Return this fingerprint as it would be read back from the store."""
        return Fingerprint(redact(self.path), self.hunks)

    def dumps(self) -> str:
        return json.dumps([redact(self.path), self.hunks])

    @classmethod
    def loads(cls, text: str) -> "Fingerprint":
        path, hunks = json.loads(text)
        return cls(path, [Hunk(*hunk) for hunk in hunks])

    def _file_shows(self, hunk: Hunk) -> bool:
        """Return whether `file_tokens` has the hunk's new code, and nowhere its old code."""
        old = f"{hunk.before} {hunk.removed} {hunk.after}".split()
        new = f"{hunk.before} {hunk.added} {hunk.after}".split()
        old_code, new_code = f" {' '.join(old)} ", f" {' '.join(new)} "
        if len(new) < MIN_SEARCHED_TOKENS or new_code not in self.file_tokens:
            return False
        name = (hunk.definition or "").rpartition(".")[2]
        elsewhere = self.file_tokens.replace(new_code, " ")
        return old_code not in elsewhere and name in self.file_tokens


def fingerprint(parsed: ParsedAction, read: Reader | None) -> Fingerprint | None:
    """Return the fingerprint of an edit, or of a command that writes one file (`cat > file`).

    `read` returns a file's text as it is before the action. The result is None for any other
    action, for an edit that changes no token, and for one that is too large to compare.
    """
    if replacement := parsed.action.replacement:
        path = parsed.context.resolve(parsed.action.path)
        return _of_replacement(path, read(path) if read else None, replacement)
    if len(parsed.drafts) != 1:
        return None
    [(path, new_text)] = parsed.drafts.items()
    old_text = read(path) if read else None
    edit = _compare(path, old_text or "", new_text, whole_file=True)
    if edit and old_text is None:
        return edit._replace(file_tokens=f" {_redacted_tokens(path, new_text)} ")
    return edit


def _of_replacement(path: str, text: str | None, replacement: Replacement) -> Fingerprint | None:
    """Compare the whole file if its `text` is known, or else only the old and new snippets."""
    old, new, replace_all = replacement
    if text and old and (count := text.count(old)):
        too_large = count > 1 and len(text) + count * len(new) > MAX_TEXT
        if not too_large:
            new_text = text.replace(old, new, count if replace_all else 1)
            return _compare(path, text, new_text, whole_file=True)
    return _compare(path, old, new, whole_file=False)


def _compare(path: str, old_text: str, new_text: str, *, whole_file: bool) -> Fingerprint | None:
    if max(len(old_text), len(new_text)) > MAX_TEXT:
        old_text, new_text = _trim_common_lines(old_text, new_text)
        whole_file = False
    if max(len(old_text), len(new_text)) > MAX_TEXT:
        return None
    old, new = _redacted_tokens(path, old_text), _redacted_tokens(path, new_text)
    old_spans, new_spans = definitions(old), definitions(new)
    hunks = []
    for name in old_spans | new_spans:
        start, end = old_spans.get(name, (0, 0))
        old_body, new_body = old[start:end], new[slice(*new_spans.get(name, (0, 0)))]
        if old_body.strip() == new_body.strip():
            continue
        # A definition that is added or removed as a whole is identified without context.
        reach = CONTEXT_CHARACTERS if name in old_spans and name in new_spans else 0
        around = (old[max(start - reach, 0) : start], old[end : end + reach])
        hunks.append(_hunk(name if whole_file else None, old_body, new_body, around))
    hunks = [hunk for hunk in hunks if not _only_dedents(hunk)] or hunks
    # An edit is the same whether the import that it needs is added with it or separately.
    hunks = [hunk for hunk in hunks if not _only_imports(hunk)] or hunks
    return Fingerprint(encodable(path), hunks) if hunks else None


def _trim_common_lines(old_text: str, new_text: str) -> tuple[str, str]:
    """Remove the lines that both texts share at their start and end, except for a margin."""
    old, new = old_text.splitlines(), new_text.splitlines()
    start, end = _common_ends(old, new)
    start, end = max(start - MARGIN_LINES, 0), max(end - MARGIN_LINES, 0)
    head = "\n".join(old[:start])
    if head.count('"""') % 2:  # After a cut inside a docstring, code would be read as a string.
        start = head.count("\n", 0, head.rindex('"""'))
    return "\n".join(old[start : len(old) - end]), "\n".join(new[start : len(new) - end])


def _hunk(name: str | None, old_body: str, new_body: str, around: tuple[str, str]) -> Hunk:
    """Build a definition's hunk. `around` holds the tokens before and after the definition."""
    old, new = old_body.split(), new_body.split()
    start, end = _common_ends(old, new)
    return Hunk(
        name,
        before=" ".join((around[0].split() + old[:start])[-CONTEXT_TOKENS:]),
        removed=_number_bound_variables(" ".join(old[start : len(old) - end])),
        added=_number_bound_variables(" ".join(new[start : len(new) - end])),
        after=" ".join((old[len(old) - end :] + around[1].split())[:CONTEXT_TOKENS]),
    )


def _number_bound_variables(stream: str) -> str:
    """Rename loop and lambda variables to `$0`, `$1`..., so that their names do not matter."""
    matches = re.findall(BOUND_VARIABLES, stream)
    names = dict.fromkeys(name for groups in matches for name in "".join(groups).split(" , "))
    numbers = {name: f"${number}" for number, name in enumerate(names)}
    return " ".join(
        token if previous == "." else numbers.get(token, token)
        for previous, token in pairwise(["", *stream.split()])
    )


def _common_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """Return how many items the lists share at their start, and then at their end."""
    start = _common_prefix_length(old, new)
    return start, _common_prefix_length(old[start:][::-1], new[start:][::-1])


def _common_prefix_length(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _only_dedents(hunk: Hunk) -> bool:
    return not (hunk.removed + hunk.added).strip(f"{DEDENT} ")


def _only_imports(hunk: Hunk) -> bool:
    words = {*hunk.before.split()[-1:], *hunk.removed.split(), *hunk.added.split()}
    return not hunk.definition and "import" in words and words.isdisjoint({"=", "(", "@"})


def _redacted_tokens(path: str, text: str) -> str:
    # Unlike a key, the tokens can be read, so the current rules apply as well.
    return tokens(path, redact(redact_for_key(encodable(text))).replace("\r\n", "\n"))


def _excerpt(stream: str) -> str:
    return one_line(stream.replace(SPACE, " ").replace(DEDENT, ""), 40)


def same_file(first: str, second: str) -> bool:
    """Compare paths. The root may be unknown, so an absolute path matches its relative suffix."""
    if posixpath.isabs(first) == posixpath.isabs(second):
        return first == second
    relative, absolute = sorted((first, second), key=posixpath.isabs)
    return absolute.endswith(f"/{relative}")
