"""The words of an advisory."""

from remind.core.text import ago, one_line
from remind.memory.advice import Advisory
from remind.memory.gate.causes import CAUSES
from remind.memory.gate.failures import Failure
from remind.memory.note import Note
from remind.memory.recall import SOURCES

LIMIT = 500
CLOSING = "To run it anyway, propose it again."


def of_failure(failure: Failure, note: Note, session: str) -> Advisory:
    when = _when(failure.at, failure.step if failure.session == session else None)
    why = CAUSES[failure.cause].why.format(name=one_line(failure.name, 60), streak=failure.streak)
    error = failure.error if note.author == "gate" else note.text
    lines = [
        (f"Not run: this failed before ({when}).", 0),
        (f"Earlier: {failure.action}", 60),
        (f"Error: {error.removeprefix('error: ').removeprefix('Error: ')}", 100),
        (why, 0),
        (note.fix and f"What worked: {note.fix}", 150),
    ]
    return Advisory(note.id, _fit(lines), failure.action, error, when, why, note.fix)


def of_mistake(note: Note, earlier: str, session: str) -> Advisory:
    when = _when(note.created, note.step if note.session == session else None)
    why = "This is the same action." if earlier.startswith("$") else "This makes the same change."
    lines = [
        (f"Not run: this was tried before ({when}).", 0),
        (note.text, 200),
        (why, 0),
        (note.fix and f"What worked: {note.fix}", 150),
    ]
    return Advisory(note.id, _fit(lines), earlier, note.text, when, why, note.fix)


def of_trigger(note: Note, why: str) -> Advisory:
    when = ago(note.updated)
    lines = [
        (f"Not run: a note from {SOURCES[note.author]} applies (written {when}).", 0),
        (note.text, 200),
        (why, 60),
        (note.fix and f"What worked: {note.fix}", 100),
    ]
    return Advisory(note.id, _fit(lines), "", note.text, when, why, note.fix)


def _when(moment: float, step: int | None) -> str:
    return f"step {step}, {ago(moment)}" if step else ago(moment)


def _fit(lines: list[tuple[str, int]]) -> str:
    """Join the lines within the limit. One with a length may be cut, but no shorter than that."""
    kept = [(one_line(text, LIMIT), least) for text, least in [*lines, (CLOSING, 0)] if text]
    excess = sum(len(text) + 1 for text, _ in kept) - 1 - LIMIT
    fitted = []
    for text, least in kept:
        short = one_line(text, max(least, len(text) - excess)) if least else text
        excess -= len(text) - len(short)
        fitted.append(short)
    return "\n".join(fitted)[:LIMIT]
