"""Compare short texts by their words, without a model."""

import re

STOP_WORDS = frozenset(
    """a about after again all also an and any are as at be because been before being but by can
    could did do does for from had has have here how i if in into is it its just let like make me
    my need needs now of on once one or our out please should so some still than that the their
    them then there these they this those to too up us use user very want wants was we were what
    when where which while who why will with would yet you your""".split()  # noqa: SIM905
)
NEGATIONS = frozenset(("no", "not", "never", "cannot", "without", "nor"))
# Scripts written without spaces count each character as a word.
WORD_PATTERN = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:[./-][^\W\u3040-\u9fff]+)*"


def words(text: str) -> list[str]:
    """Return the distinct words in order, without stop words. A path or a version is one word."""
    found = re.findall(
        WORD_PATTERN, re.sub(r"n['’]t\b|['’]s\b", _expand_contraction, text.casefold())
    )
    return list(dict.fromkeys(word for word in found if word not in STOP_WORDS))


def stems(text: str) -> set[str]:
    return {_stem(word) for word in words(text)}


def is_literal(word: str) -> bool:
    """Return whether a word is a number, a path or an identifier, which must match exactly."""
    return re.search(r"[\d./_]", word) is not None


def is_similar(one: str, other: str) -> bool:
    """Return whether two texts mean the same. Added words matter less than replaced words."""
    first, second = stems(one), stems(other)
    if not first or not second:
        return one == other
    if any(is_literal(word) or word in NEGATIONS for word in first ^ second):
        return False
    nested = first <= second or second <= first
    return len(first & second) >= (0.65 if nested else 0.8) * len(first | second)


def word_overlap(text: str, within: str) -> float:
    """Return the fraction of the words of `text` that also occur in `within`."""
    wanted = stems(text)
    return len(wanted & stems(within)) / len(wanted) if wanted else 0.0


def _stem(word: str) -> str:
    return word if is_literal(word) else re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word)


def _expand_contraction(match: re.Match[str]) -> str:
    return " not" if match[0].startswith("n") else ""
