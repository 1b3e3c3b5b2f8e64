"""An edit's fingerprint: for each definition that it changes, the tokens removed and added."""

import json
import posixpath
import re
from itertools import pairwise
from typing import NamedTuple

from remind.core.redact import redact
from remind.core.text import encodable, one_line
from remind.memory.gate.dependencies import Reader
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.gate.tokens import DEDENT, definitions, tokens

MAX_TEXT = 30_000  # About as much as can be compared in the time that matching may take.
MARGIN = 20  # The lines kept on each side of a change in a longer text.
CONTEXT = 4  # Tokens on each side, which tell one place in a definition from another.
NAMES = r"((?:\w+ , ){0,5}\w+)"
BINDERS = rf"\b(?:for|lambda) {NAMES} (?:in|:)|\( {NAMES} \) =>|\b(\w+) =>"


class Hunk(NamedTuple):
    definition: str | None  # None where only a piece of the file was seen.
    lead: str
    removed: str
    added: str
    trail: str

    def __str__(self) -> str:
        old, new = (one_line(part.replace("␣", " ").replace(DEDENT, ""), 40) for part in self[2:4])
        return (
            f"`{old}` → `{new}`"
            if old and new
            else f"adding `{new}`"
            if new
            else f"removing `{old}`"
        )

    def repeats(self, other: "Hunk") -> bool:
        names = [self.definition, other.definition]
        return (
            (self.removed, self.added) == (other.removed, other.added)
            and (None in names or names[0] == names[1])
            and (self.lead.endswith(other.lead) or other.lead.endswith(self.lead))
            and (self.trail.startswith(other.trail) or other.trail.startswith(self.trail))
        )

    def inverse(self) -> "Hunk":
        return self._replace(removed=self.added, added=self.removed)


class Fingerprint(NamedTuple):
    path: str
    hunks: list[Hunk]
    whole: str = ""  # The tokens of a file that was written over an unknown one. Never stored.

    def repeats(self, other: "Fingerprint") -> bool:
        """Whether this edit makes all the changes of `other`, and no other in those definitions."""
        return _same_file(self.path, other.path) and all(
            any(mine.repeats(hunk) for mine in self.hunks) or self._contains(hunk)
            for hunk in other.hunks
        )

    def inverse(self) -> "Fingerprint":
        return self._replace(hunks=[hunk.inverse() for hunk in self.hunks])

    def dumps(self) -> str:
        return json.dumps([redact(self.path), self.hunks])

    @classmethod
    def loads(cls, text: str) -> "Fingerprint":
        path, hunks = json.loads(text)
        return cls(path, [Hunk(*hunk) for hunk in hunks])

    def _contains(self, hunk: Hunk) -> bool:
        lead, removed, added, trail = hunk[1:]
        before, after = (
            f" {' '.join(f'{lead} {part} {trail}'.split())} " for part in (removed, added)
        )
        if after.count(" ") <= 3 or after not in self.whole:
            return False
        name = (hunk.definition or "").rpartition(".")[2]
        rest = self.whole.replace(after, " ")
        return before not in rest and name in self.whole


def fingerprint(attempt: ParsedAction, read: Reader | None) -> Fingerprint | None:
    """Of an edit, a write or a `cat > file`. `read` gives files as they are before it."""
    action = attempt.action
    if action.tool == "edit_file":
        path = attempt.place.resolve(action.path)
        old, new = (str(action.input.get(name, "")) for name in ("old", "new"))
        before = read(path) if read else None
        count = before.count(old) if before and old else 0
        if not (before and count) or count > 1 and len(before) + count * len(new) > MAX_TEXT:
            return _compare(path, old, new, whole=False)
        after = before.replace(old, new, count if action.input.get("replace_all") else 1)
        return _compare(path, before, after, whole=True)
    if len(attempt.drafts) != 1:
        return None
    [(path, text)] = attempt.drafts.items()
    before = read(path) if read else None
    found = _compare(path, before or "", text, whole=True)
    return found._replace(whole=f" {_stream(path, text)} ") if found and before is None else found


def _compare(path: str, before: str, after: str, *, whole: bool) -> Fingerprint | None:
    if max(len(before), len(after)) > MAX_TEXT:
        (before, after), whole = _narrowed(before, after), False
    if max(len(before), len(after)) > MAX_TEXT:
        return None
    old, new = _stream(path, before), _stream(path, after)
    olds, news = definitions(old), definitions(new)
    hunks = []
    for name in olds | news:
        (a, b), (c, d) = olds.get(name, (0, 0)), news.get(name, (0, 0))
        if old[a:b].strip() != new[c:d].strip():
            # A definition that is only added or only removed is its own context.
            reach = 200 if name in olds and name in news else 0
            around = (old[max(a - reach, 0) : a], old[b : b + reach])
            known = name if whole else None
            hunks.append(_hunk(known, old[a:b].split(), new[c:d].split(), around))
    hunks = [h for h in hunks if (h.removed + h.added).strip(f"{DEDENT} ")] or hunks
    # Whether an import comes with an edit or apart from it makes no other edit of it.
    hunks = [hunk for hunk in hunks if not _only_imports(hunk)] or hunks
    return Fingerprint(encodable(path), hunks) if hunks else None


def _narrowed(before: str, after: str) -> tuple[str, str]:
    """Both texts without the lines that they share at either end, but for a margin."""
    old, new = before.splitlines(), after.splitlines()
    start = _shared(old, new)
    end = max(_shared(old[start:][::-1], new[start:][::-1]) - MARGIN, 0)
    start = max(start - MARGIN, 0)
    head = "\n".join(old[:start])
    if head.count('"""') % 2:  # A cut within a docstring would turn the code after it into one.
        start = head.count("\n", 0, head.rindex('"""'))
    return "\n".join(old[start : len(old) - end]), "\n".join(new[start : len(new) - end])


def _hunk(name: str | None, old: list[str], new: list[str], around: tuple[str, str]) -> Hunk:
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    before = (around[0].split() + old[:start])[-CONTEXT:]
    after = (old[len(old) - end :] + around[1].split())[:CONTEXT]
    parts = (before, old[start : len(old) - end], new[start : len(new) - end], after)
    lead, removed, added, trail = (" ".join(part) for part in parts)
    return Hunk(name, lead, _anonymous(removed), _anonymous(added), trail)


def _anonymous(stream: str) -> str:
    """Number the variables that these tokens bind themselves: their names make no other edit."""
    bound = (name for found in re.findall(BINDERS, stream) for name in "".join(found).split(" , "))
    numbers = {name: f"${number}" for number, name in enumerate(dict.fromkeys(bound))}
    words = ["", *stream.split()]
    return " ".join(
        word if last == "." else numbers.get(word, word) for last, word in pairwise(words)
    )


def _shared(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _only_imports(hunk: Hunk) -> bool:
    words = f"{hunk.lead.rpartition(' ')[2]} {hunk.removed} {hunk.added}".split()
    return not hunk.definition and "import" in words and not {"=", "(", "@"} & {*words}


def _stream(path: str, text: str) -> str:
    return tokens(path, redact(encodable(text)).replace("\r\n", "\n"))


def _same_file(first: str, second: str) -> bool:
    """With no root to go by, an absolute path may be the same file as a relative one."""
    shorter, longer = sorted((first, second), key=posixpath.isabs)
    return (
        first == second
        or not posixpath.isabs(shorter)
        and longer[0] == "/"
        and longer.endswith(f"/{shorter}")
    )
