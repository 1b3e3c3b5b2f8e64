"""Parse the memory model's call of `suggest_rules`. A rule that is unusable is omitted."""

from typing import Any, NamedTuple

from remind.core.errors import RemindError, UsageError
from remind.memory import moments
from remind.memory.review.answer import COMPLETE_STOP_REASONS, as_list, as_text
from remind.memory.suggestions.request import TOOL
from remind.memory.suggestions.suggestion import Rule
from remind.models import Reply

MAX_RULES = 60
MAX_RULE_CHARS = 300
MAX_QUOTES = 50


class UnusableReply(RemindError):
    """The memory model's reply is incomplete, or does not follow the tool's schema."""


class ReportedRule(NamedTuple):
    id: str  # The stored suggestion that the model says this is, or "".
    rule: Rule
    quotes: list[str]  # Not verified yet.


def parse(reply: Reply) -> list[ReportedRule]:
    """Return the rules that a reply reports. Raises UnusableReply."""
    if reply.stop_reason not in COMPLETE_STOP_REASONS:
        reason = reply.stop_reason or "none given"
        raise UnusableReply(f"The memory model's reply is incomplete (stop reason: {reason}).")
    if not reply.calls and '"quotes"' in reply.text:
        raise UnusableReply(f"The memory model wrote its call of {TOOL['name']} as text.")
    items: list[object] = []
    for call in reply.calls:
        match call:
            case {"name": name, "input": {"rules": rules}} if name == TOOL["name"]:
                items += as_list(rules, MAX_RULES)
            case _:
                raise UnusableReply(f"The memory model's call does not match {TOOL['name']}.")
    reported = [_parse_rule(item) for item in items if isinstance(item, dict)]
    return [each for each in reported if each.rule.text]


def _parse_rule(fields: dict[str, Any]) -> ReportedRule:
    on_command, on_path = _pattern(fields, "on_command"), _pattern(fields, "on_path")
    on_finish = fields.get("on_finish") in (True, "true")
    unless_changed = _pattern(fields, "unless_changed")
    unless_ran = _pattern(fields, "unless_ran")
    if not (on_command or on_path or on_finish):
        unless_changed = unless_ran = ""  # A condition is checked only at a moment.
    text = as_text(fields.get("text"), MAX_RULE_CHARS)
    return ReportedRule(
        as_text(fields.get("id")),
        Rule(text, on_command, on_path, on_finish, unless_changed, unless_ran),
        [as_text(quote) for quote in as_list(fields.get("quotes"), MAX_QUOTES)],
    )


def _pattern(fields: dict[str, Any], name: str) -> str:
    """Return a trigger or a condition in its canonical spelling, or "" if it could never match."""
    try:
        return str(moments.normalize({name: as_text(fields.get(name))})[name])
    except UsageError:
        return ""
