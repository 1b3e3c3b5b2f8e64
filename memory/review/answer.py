"""Reading the memory model's reply, with the slips that small models make forgiven."""

import json
import re
from contextlib import suppress
from typing import Any

from remind.core.errors import RemindError
from remind.core.redact import redact
from remind.core.text import one_line
from remind.memory.notes import CHOICES
from remind.models import Reply

Update = dict[str, Any]  # The arguments of `update_notes`, in the shape of its schema.

KEYS = ("add", "revise", "drop", "reminder", "cites")
WRAPPERS = ("arguments", "input", "parameters", "function", "update_notes")
NOTHING = r"(?i)\W*(?:none|null|n/?a|silent|silence|nothing|no reminder(?: needed)?)?\W*"
REMINDER_LIMIT = 400
TEXT_LIMIT = 600
MOST_CHANGES = 20  # Of each sort, in one review.


class Malformed(RemindError):
    """The reply tried to say something, and it cannot be read."""


def parse(reply: Reply) -> Update:
    """The reply's update, whether it came as a call or as text; empty for silence."""
    if reply.stop_reason not in ("end_turn", "tool_use", "stop_sequence"):
        raise Malformed(f"its answer ended with {reply.stop_reason or 'no reason'}")
    if strays := [call["name"] for call in reply.calls if call["name"] != "update_notes"]:
        raise Malformed(f"it called {one_line(strays[0], 40)}, which it does not have")
    merged: Update = {}
    for arguments in [call["input"] for call in reply.calls] or _written(reply.text):
        for key, value in normalize(arguments).items():
            merged[key] = value if key == "reminder" else merged.get(key, []) + value
    return merged


def normalize(arguments: object) -> Update:
    """Redacted arguments that fit the schema, with empty and unusable parts left out."""
    given = _unwrap(arguments)
    if given is None:
        raise Malformed("its arguments are not those of update_notes")
    added = [_addition(item) for item in _list(given.get("add"))]
    revised = [_revision(item) for item in _list(given.get("revise"))]
    update = _filled(
        add=[item for item in added if "text" in item],
        revise=[item for item in revised if "id" in item],
        drop=[*filter(None, map(_id, _list(given.get("drop"))))],
    )
    if reminder := _text(given.get("reminder"), REMINDER_LIMIT):
        update |= _filled(
            reminder=reminder, cites=[*filter(None, map(_id, _list(given.get("cites"))))]
        )
    if not update and any(added + revised):
        raise Malformed("its changes name no text or note")
    return update


def _written(text: str) -> list[object]:
    """Calls written out as JSON amid prose, fences or a template's tags."""
    text = re.sub(r"(?s)<think>.*?</think>", "", text[:20_000])
    calls, end = [], 0
    for start in re.finditer(rf'\{{\s*["\'](?:name|type|{"|".join(KEYS + WRAPPERS)})["\']', text):
        if start.start() >= end:
            try:
                call, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
            except (ValueError, RecursionError):
                raise Malformed("its call is not valid JSON") from None
            calls.append(call)
    return calls


def _unwrap(value: object) -> dict[str, Any] | None:
    value = _decoded(value)
    if not isinstance(value, dict):
        return None
    if not value or value.keys() & KEYS:
        return value
    return next((_unwrap(value[key]) for key in WRAPPERS if key in value), None)


def _addition(item: object) -> Update:
    given = item if isinstance(item, dict) else {"text": item}
    given = given if given.get("text") else given | {"text": given.get("quote")}
    step = str(given.get("on_step"))
    return _filled(
        kind=_choice(given, "kind") or "fact",
        scope=_choice(given, "scope"),
        **{key: _text(given.get(key)) for key in ("text", "quote", "on_command", "on_path")},
        rests_on=[*filter(None, map(_text, _list(given.get("rests_on"))))],
        on_step=int(step) if re.fullmatch("[0-9]{1,9}", step) else None,
    )


def _revision(item: object) -> Update:
    given = item if isinstance(item, dict) else {}
    return _filled(
        id=_id(given.get("id")), text=_text(given.get("text")), status=_choice(given, "status")
    )


def _decoded(value: object) -> object:
    """Some models give a list or an object as a string of JSON."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _list(value: object) -> list[object]:
    value = _decoded(value)
    return value[:MOST_CHANGES] if isinstance(value, list) else [value] if value else []


def _text(value: object, limit: int = TEXT_LIMIT) -> str:
    if not isinstance(value, str):
        return ""
    text = one_line(redact(one_line(value, 4 * limit)), limit)
    return "" if re.fullmatch(NOTHING, text) else text


def _id(value: object) -> str:
    found = re.match(r"\W?n?([0-9]{1,12})\b", str(value)) if isinstance(value, str | int) else None
    return f"n{found[1]}" if found else ""


def _choice(given: dict[str, Any], key: str) -> str:
    word = _text(given.get(key)).lower().replace("-", "")
    return word if word in CHOICES[key] else ""


def _filled(**fields: object) -> Update:
    return {key: value for key, value in fields.items() if value}


MalformedReview = Malformed
NotesUpdate = Update
