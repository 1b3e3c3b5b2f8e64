"""Build the text of advisories about failures, mistakes and triggered notes."""

from typing import NamedTuple

from remind.core.text import ago, one_line
from remind.memory.advice import Advisory
from remind.memory.conditions import unmet_reason
from remind.memory.gate import causes
from remind.memory.gate.failures import OUTSIDE_SANDBOX, Failure
from remind.memory.gate.machine_failures import OMITTED
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.gate.shell_tracker import offerable_fix
from remind.memory.note import RULE_KINDS, Note
from remind.memory.recall import SOURCES

MAX_LENGTH = 500
CLOSING_LINE = "To run it anyway, propose it again."
RULE_CLOSING_LINE = f"The user's current request outranks this note. {CLOSING_LINE}"


class Line(NamedTuple):
    """A line of an advisory. An empty line is left out."""

    text: str
    min_length: int | None = None  # How far the line may be shortened. None keeps it whole.


def failure_advisory(failure: Failure, note: Note, session: str, parsed: ParsedAction) -> Advisory:
    when = _when(failure.at, failure.step if failure.session == session else None)
    reason = causes.named(failure.cause).reason
    why = reason.format(name=one_line(failure.name, 60), streak=failure.streak)
    error = failure.error if note.author == "gate" else note.text
    fix = failure.fix if note.author == "gate" else note.fix
    fix_text = f"What worked: {fix}" if fix else ""
    if adapted := _adapted_fix(failure, fix, parsed):
        fix, fix_text = adapted, f"Use the form that worked: {adapted}"
    elif fix.endswith((OMITTED, OUTSIDE_SANDBOX)) or causes.named(failure.cause).apply_fix:
        # Running it as it is would not help, so it is described and not offered.
        why, fix, fix_text = f"{why} {one_line(fix_text, 200)}".strip(), "", ""
    text = _join_within_limit(
        Line(f"Not run: this failed before ({when})."),
        Line(f"Earlier: {failure.action}", min_length=60),
        Line(f"Error: {error.removeprefix('error: ').removeprefix('Error: ')}", min_length=100),
        Line(why),
        Line(fix_text, min_length=150),
    )
    return Advisory(note.id, text, failure.action, error, when, why, fix)


def mistake_advisory(note: Note, earlier: str, session: str) -> Advisory:
    """`earlier` describes the action that was marked as a mistake, such as `$ make`."""
    when = _when(note.created, note.step if note.session == session else None)
    why = "This is the same action." if earlier.startswith("$") else "This makes the same change."
    text = _join_within_limit(
        Line(f"Not run: this was tried before ({when})."),
        Line(note.text, min_length=200),
        Line(why),
        Line(_fix_text(note), min_length=150),
    )
    return Advisory(note.id, text, earlier, note.text, when, why, note.fix)


def trigger_advisory(note: Note, why: str) -> Advisory:
    """`why` is a sentence that says how the action matches the note's trigger."""
    when = ago(note.updated)
    why = f"{why} {unmet_reason(note)}".strip()
    closing = RULE_CLOSING_LINE if note.kind in RULE_KINDS or note.has_condition else CLOSING_LINE
    text = _join_within_limit(
        Line(f"Not run: a note from {SOURCES[note.author]} applies (written {when})."),
        Line(note.text, min_length=200),
        Line(why, min_length=60),
        Line(_fix_text(note), min_length=100),
        closing=closing,
    )
    return Advisory(note.id, text, "", note.text, when, why, note.fix)


def _adapted_fix(failure: Failure, fix: str, parsed: ParsedAction) -> str:
    """Return the proposed action with the fix applied to it, or "" if the cause cannot do that."""
    apply_fix, text = causes.named(failure.cause).apply_fix, parsed.action.command
    command = parsed.dependencies[failure.key].command
    if not (apply_fix and command and fix) or text.count(command.source) != 1:
        return ""
    fixed = apply_fix(fix, command)
    return offerable_fix(text.replace(command.source, fixed)) if fixed else ""


def _fix_text(note: Note) -> str:
    return f"What worked: {note.fix}" if note.fix else ""


def _when(timestamp: float, step: int | None) -> str:
    return f"step {step}, {ago(timestamp)}" if step else ago(timestamp)


def _join_within_limit(*lines: Line, closing: str = CLOSING_LINE) -> str:
    """Join the lines and `closing`, shortening the earliest ones first to fit MAX_LENGTH."""
    kept = [line for line in (*lines, Line(closing)) if line.text]
    texts = [one_line(line.text, MAX_LENGTH) for line in kept]
    for index, line in enumerate(kept):
        excess = len("\n".join(texts)) - MAX_LENGTH
        if excess > 0 and line.min_length is not None:
            length = max(line.min_length, len(texts[index]) - excess)
            texts[index] = one_line(texts[index], length)
    return "\n".join(texts)[:MAX_LENGTH]
