"""Comparing short texts by their words, with no model."""

import re

COMMON = frozenset(
    """a about after again all also an and any are as at be because been before being but by can
    could did do does for from had has have here how i if in into is it its just let like make me
    my need needs now of on once one or our out please should so some still than that the their
    them then there these they this those to too up us use user very want wants was we were what
    when where which while who why will with would yet you your""".split()  # noqa: SIM905
)
NEGATIONS = frozenset(("no", "not", "never", "cannot", "without", "nor"))
# Scripts written without spaces are taken a character at a time.
WORD = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:[./-][^\W\u3040-\u9fff]+)*"


def words(text: str) -> list[str]:
    """The telling words in order, each once. A path, a version or a flag's name is one word."""
    found = re.findall(WORD, re.sub(r"n['’]t\b|['’]s\b", _spell_out, text.casefold()))
    return list(dict.fromkeys(word for word in found if word not in COMMON))


def stems(text: str) -> set[str]:
    return {_stem(word) for word in words(text)}


def is_literal(word: str) -> bool:
    """A number, path or identifier: a text with another one says another thing."""
    return re.search(r"[\d./_]", word) is not None


def alike(one: str, other: str) -> bool:
    """Whether two texts say the same. A word may be added more freely than exchanged."""
    first, second = stems(one), stems(other)
    if not first or not second:
        return one == other
    if any(is_literal(word) or word in NEGATIONS for word in first ^ second):
        return False
    nested = first <= second or second <= first
    return len(first & second) >= (0.65 if nested else 0.8) * len(first | second)


def share(text: str, within: str) -> float:
    """How much of `text` is found in `within`, from 0 to 1."""
    wanted = stems(text)
    return len(wanted & stems(within)) / len(wanted) if wanted else 0.0


is_similar = alike
word_overlap = share


def _stem(word: str) -> str:
    return word if is_literal(word) else re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word)


def _spell_out(match: re.Match[str]) -> str:
    return " not" if match[0].startswith("n") else ""
