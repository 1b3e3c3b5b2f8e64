"""Suggested rules on the command line: find them, list them, and answer them one by one."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

from remind.config.settings import Settings
from remind.core.errors import UsageError
from remind.core.text import one_line, plural
from remind.memory.notes import Notes
from remind.memory.suggestions.finder import RuleFinder
from remind.memory.suggestions.messages import Messages
from remind.memory.suggestions.store import Suggestions
from remind.memory.suggestions.suggestion import Suggestion
from remind.models import Usage
from remind.models.catalog import with_cost
from remind.models.connect import memory_model
from remind.models.retry import reply_with_retries

QUOTES_SHOWN = 3
ANSWER_HINT = "Answer in the notes pane, or with: remind notes accept ID | dismiss ID"
ANSWER_PROMPT = "      [a]ccept, accept for a[l]l repositories, [e]dit, [d]ismiss, [s]kip, [q]uit: "


class ReadingPass:
    """One reading of all unread messages. Raises UsageError if there is no memory model."""

    def __init__(self, notes: Notes, settings: Settings) -> None:
        model = memory_model(settings)
        if model is None:
            raise UsageError("Suggestions need the memory agent, which is turned off.")
        if model.endpoint.missing_key:
            raise UsageError("Suggestions need a model. Run `remind` to set up a key or a server.")
        self._model = model
        self._max_cost = settings.memory.max_cost
        self._messages = Messages(notes.db)
        self._finder = RuleFinder(notes, model.context_tokens)
        # Nothing can have been repeated before there is a second session.
        self.batches = self._finder.batches() if self._messages.has_several_sessions() else []

    def describe_cost(self) -> str:
        estimates = map(self._finder.estimate, self.batches)
        usage = sum((with_cost(each, self._model.spec.price) for each in estimates), Usage())
        price = "at an unknown price" if usage.cost is None else str(usage)
        messages = plural(sum(map(len, self.batches)), "message")
        return (
            f"To find what you keep asking for, {self._model.name} will read {messages} in "
            f"{plural(len(self.batches), 'request')}: about {usage.tokens:,} tokens, {price}."
        )

    def defer(self) -> None:
        """Keep the messages from being read in the background."""
        self._messages.defer([message for batch in self.batches for message in batch])

    def run(self) -> None:
        """Read the batches, up to `memory.max_cost`. Each one's result is stored at once."""
        send = partial(reply_with_retries, self._model, on_retry=_report_retry)
        try:
            for number, batch in enumerate(self.batches, 1):
                if self._max_cost and (self._finder.usage.cost or 0) >= self._max_cost:
                    _log("Stopped at memory.max_cost. `remind notes suggest` reads the rest.")
                    break
                _log(f"Reading messages: request {number} of {len(self.batches)}")
                self._finder.read(batch, send)
        finally:
            if (usage := self._finder.usage).tokens:
                _log(f"Used {usage.tokens:,} tokens" + (f", {usage}." if usage.cost else "."))


def suggest(notes: Notes, settings: Settings) -> None:
    """Read the unread messages, and print the suggestions."""
    reading = ReadingPass(notes, settings)
    _log(reading.describe_cost() if reading.batches else "There are no new messages to compare.")
    reading.run()
    print_list(Suggestions(notes))


def print_list(suggestions: Suggestions, *, list_all: bool = False, as_json: bool = False) -> None:
    waiting = suggestions.waiting()
    listed = waiting if list_all else suggestions.shortlist()
    if as_json:
        print(json.dumps([_as_object(each) for each in listed], indent=2))
        return
    for each in listed:
        print(_format(each), end="\n\n")
    if others := len(waiting) - len(listed):
        _log(f"{others:,} more with less evidence: remind notes suggestions --all")
    _log(ANSWER_HINT if listed else "No suggestions are waiting.")


def answer_one_by_one(suggestions: Suggestions, listed: Sequence[Suggestion]) -> None:
    """Ask about each suggestion on the terminal, until the user quits."""
    for suggestion in listed:
        print(f"\n{_format(suggestion)}")
        if not _ask_about(suggestions, suggestion):
            break
    if suggestions.waiting():
        print("\nThe rest wait in the notes pane, and in: remind notes suggestions")


def read_answer(question: str) -> str | None:
    """Return the line that the user types, or None at the end of the input."""
    try:
        return input(question).strip()
    except EOFError:
        print()
        return None


def _ask_about(suggestions: Suggestions, suggestion: Suggestion) -> bool:
    """Ask until the answer is valid, and apply it. Return False if the user quits."""
    text = suggestion.rule.text
    while (answer := read_answer(ANSWER_PROMPT)) is not None:
        match answer.lower():
            case "a" | "accept" | "y" | "yes":
                note = suggestions.accept(suggestion.id, text=text)
                print(f"      Added {note.id} for this repository.")
            case "l" | "all":
                note = suggestions.accept(suggestion.id, text=text, scope="user")
                print(f"      Added {note.id} for all repositories.")
            case "d" | "dismiss":
                suggestions.dismiss(suggestion.id)
            case "s" | "skip" | "n" | "no" | "":
                pass
            case "q" | "quit":
                return False
            case "e" | "edit":
                text = read_answer("      New text: ") or text
                continue
            case _:
                continue
        return True
    return False


def _format(suggestion: Suggestion) -> str:
    lines = [
        f"{suggestion.id:<6}{one_line(suggestion.rule.text, 600)}",
        f"{suggestion.reason}. Shown {one_line(suggestion.rule.moment, 300)}.",
        *(f"“{one_line(quote, 70)}”" for quote in suggestion.quotes[:QUOTES_SHOWN]),
    ]
    return "\n      ".join(lines)


def _as_object(suggestion: Suggestion) -> dict[str, object]:
    evidence = {name: getattr(suggestion, name) for name in ("quotes", "sessions", "source")}
    return {"id": suggestion.id, **asdict(suggestion.rule), **evidence}


def _report_retry(reason: str, attempt: int, wait: float) -> None:
    _log(f"remind: {one_line(reason, 200)} Retrying in {wait:.0f} s.")


def _log(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
