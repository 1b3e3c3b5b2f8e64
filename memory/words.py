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
UNSPACED_RUN = r"[\u0e00-\u0eff\u3040-\u9fff]+"
# Chinese function words, and hiragana, which Japanese uses for grammar. Neither names a subject.
UNSPACED_STOP_CHARACTERS = r"[的了是在和我你他她它们吗呢吧请把这那个\u3040-\u309f]+"
RUSSIAN_STOP_WORDS = frozenset(
    """без был была были было быть вам вас все где для его если есть еще ещё или как когда мне
    можно надо нас нет нужно они она оно под пожалуйста после почему при про так там только уже
    чем что чтобы эта эти это этот""".split()  # noqa: SIM905
)
MAX_SEARCH_TERMS = 32
MAX_SEARCH_PAIRS = 64
MAX_SEARCHED_CHARS = 4_000
MIN_PREFIX, MAX_PREFIX = 3, 6


def words(text: str) -> list[str]:
    """Return the distinct words in order, without stop words. A path or a version is one word."""
    found = re.findall(
        WORD_PATTERN, re.sub(r"n['’]t\b|['’]s\b", _expand_contraction, text.casefold())
    )
    return list(dict.fromkeys(word for word in found if word not in STOP_WORDS))


def search_terms(text: str) -> list[str]:
    """Return what to search for to find notes on the subject of `text`.

    These are its longest words, which tend to be the rarest. The index removes English endings
    only, so a word of another language becomes a prefix, marked by `*`. A script that is written
    without spaces gives pairs of characters.
    """
    text = text[:MAX_SEARCHED_CHARS]
    spaced = words(re.sub(UNSPACED_RUN, " ", text))
    longest = sorted(spaced, key=len, reverse=True)[:MAX_SEARCH_TERMS]
    is_accented = re.search(r"[\u00df-\u00f6\u00f8-\u024f]", text) is not None
    terms = [_search_term(word, is_accented) for word in longest]
    pairs = [
        part[start : start + 2]
        for run in re.findall(UNSPACED_RUN, text)
        for part in re.split(UNSPACED_STOP_CHARACTERS, run)
        for start in range(len(part) - 1)
    ]
    return [*filter(None, terms), *list(dict.fromkeys(pairs))[:MAX_SEARCH_PAIRS]]


def is_unspaced(term: str) -> bool:
    """Return whether a search term is in a script that is written without spaces."""
    return re.match(UNSPACED_RUN, term) is not None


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


def _search_term(word: str, in_accented_text: bool) -> str:
    """Return a word without its likely ending, or "" if it is too common to search for."""
    is_short_latin = word.isascii() and len(word) <= MAX_PREFIX
    if is_literal(word) or is_short_latin or (word.isascii() and not in_accented_text):
        return word
    if re.match("[가-힣]", word):  # Korean appends particles to stems of about two syllables.
        return f"{word[:2]}*" if len(word) > 1 else ""
    if len(word) < MIN_PREFIX or word in RUSSIAN_STOP_WORDS:
        return ""
    prefix = word[: min(max(len(word) - 2, MIN_PREFIX + 1), MAX_PREFIX)]
    return prefix[:MIN_PREFIX] + prefix[MIN_PREFIX:].rstrip("аеёиійоуыьэюя") + "*"


def _stem(word: str) -> str:
    return word if is_literal(word) else re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word)


def _expand_contraction(match: re.Match[str]) -> str:
    return " not" if match[0].startswith("n") else ""
