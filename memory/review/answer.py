"""Parse the memory model's reply into an update of the notes.

Small models make many formatting errors, so values are repaired or omitted where strict
validation would reject the whole reply.
"""

import json
import re
from contextlib import suppress
from typing import Any

from remind.core.errors import RemindError
from remind.core.redact import redact
from remind.core.text import one_line
from remind.memory.notes import ALLOWED_FIELD_VALUES
from remind.models import Reply

NotesUpdate = dict[str, Any]  # The arguments of the `update_notes` tool. See tool.json.

UPDATE_KEYS = ("add", "revise", "drop", "reminder", "cites")
# Keys under which models nest the arguments when they write a tool call as text.
WRAPPER_KEYS = ("arguments", "input", "parameters", "function", "update_notes")
CALL_START = rf"""\{{\s*["'](?:name|type|{"|".join(UPDATE_KEYS + WRAPPER_KEYS)})["']"""
# What models write in a field that they should have omitted.
EMPTY_VALUE_PATTERN = (
    r"(?i)\W*(?:none|null|n/?a|silent|silence|nothing|no reminder(?: needed)?)?\W*"
)
COMPLETE_STOP_REASONS = ("end_turn", "tool_use", "stop_sequence")
MAX_REPLY_CHARS = 20_000
MAX_REMINDER_CHARS = 400
MAX_TEXT_CHARS = 600
MAX_LIST_ITEMS = 20


class MalformedReview(RemindError):
    """The memory model's reply is incomplete, or contains a tool call that cannot be used."""


def parse(reply: Reply) -> NotesUpdate:
    """Merge the reply's tool calls, real or written as text, into one normalized update.

    The update is empty if the model had nothing to change. Raises MalformedReview.
    """
    if reply.stop_reason not in COMPLETE_STOP_REASONS:
        reason = reply.stop_reason or "none given"
        raise MalformedReview(f"the reply is incomplete (stop reason: {reason})")
    for call in reply.calls:
        if call["name"] != "update_notes":
            raise MalformedReview(f"the reply calls an unknown tool: {one_line(call['name'], 40)}")

    merged: NotesUpdate = {}
    for arguments in [call["input"] for call in reply.calls] or _calls_in_text(reply.text):
        for key, value in normalize(arguments).items():
            merged[key] = value if key == "reminder" else merged.get(key, []) + value
    return merged


def normalize(arguments: object) -> NotesUpdate:
    """Return the arguments in the tool's schema, redacted, without empty or unusable parts.

    Raises MalformedReview if they are for another tool, or if no requested change is usable.
    """
    fields = _unwrap_arguments(arguments)
    if fields is None:
        raise MalformedReview("the arguments do not match the update_notes tool")
    additions = [_normalize_addition(item) for item in as_list(fields.get("add"))]
    revisions = [_normalize_revision(item) for item in as_list(fields.get("revise"))]
    reminder = as_text(fields.get("reminder"), MAX_REMINDER_CHARS)
    update = _without_empty(
        add=[addition for addition in additions if "text" in addition],
        revise=[revision for revision in revisions if "id" in revision],
        drop=_as_note_ids(fields.get("drop")),
        reminder=reminder,
        cites=_as_note_ids(fields.get("cites")) if reminder else [],
    )
    if not update and any(additions + revisions):
        raise MalformedReview("every requested change lacks its text or its note id")
    return update


def _calls_in_text(text: str) -> list[object]:
    """Find tool calls written as JSON within prose, code fences or a chat template's tags."""
    text = re.sub(r"(?s)<think>.*?</think>", "", text[:MAX_REPLY_CHARS])
    calls = []
    previous_end = 0
    for match in re.finditer(CALL_START, text):
        if match.start() < previous_end:  # An object nested in the previous call.
            continue
        try:
            call, previous_end = json.JSONDecoder(strict=False).raw_decode(text, match.start())
        except (ValueError, RecursionError):
            raise MalformedReview("the tool call in the reply is not valid JSON") from None
        calls.append(call)
    return calls


def _unwrap_arguments(value: object) -> dict[str, Any] | None:
    """Return the arguments of `update_notes` from inside any wrappers, or None if absent."""
    value = _decode_json_string(value)
    if not isinstance(value, dict):
        return None
    if not value or value.keys() & UPDATE_KEYS:
        return value
    for key in WRAPPER_KEYS:
        if key in value:
            return _unwrap_arguments(value[key])
    return None


def _normalize_addition(item: object) -> dict[str, Any]:
    fields = item if isinstance(item, dict) else {"text": item}
    step = str(fields.get("on_step"))
    paths = [as_text(path) for path in as_list(fields.get("rests_on"))]
    return _without_empty(
        kind=_as_choice(fields, "kind") or "fact",
        # Only the user can make a note apply to all repositories.
        scope=_as_choice(fields, "scope").replace("user", "repo"),
        text=as_text(fields.get("text") or fields.get("quote")),
        quote=as_text(fields.get("quote")),
        on_command=as_text(fields.get("on_command")),
        on_path=as_text(fields.get("on_path")),
        on_finish=str(fields.get("on_finish")).lower() == "true",
        unless_changed=as_text(fields.get("unless_changed")),
        unless_ran=as_text(fields.get("unless_ran")),
        rests_on=[path for path in paths if path],
        on_step=int(step) if re.fullmatch("[0-9]{1,9}", step) else None,
    )


def _normalize_revision(item: object) -> dict[str, Any]:
    fields = item if isinstance(item, dict) else {}
    return _without_empty(
        id=_as_note_id(fields.get("id")),
        text=as_text(fields.get("text")),
        status=_as_choice(fields, "status"),
    )


def _decode_json_string(value: object) -> object:
    """Decode a list or an object that was sent as a JSON string. Return other values unchanged."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def as_list(value: object, limit: int = MAX_LIST_ITEMS) -> list[object]:
    """Return a list that may have been sent as a JSON string, or as its only item."""
    value = _decode_json_string(value)
    if isinstance(value, list):
        return value[:limit]
    return [value] if value else []


def as_text(value: object, limit: int = MAX_TEXT_CHARS) -> str:
    """Return one redacted line, or "" for a placeholder or a value that is not a string."""
    if not isinstance(value, str):
        return ""
    # Redact before the final truncation, which could cut a secret and make it unrecognizable.
    text = one_line(redact(one_line(value, 4 * limit)), limit)
    return "" if re.fullmatch(EMPTY_VALUE_PATTERN, text) else text


def _as_note_id(value: object) -> str:
    """Return an id such as "n7" for 7, "n7" or "#7", or "" if the value is not an id."""
    if not isinstance(value, str | int):
        return ""
    match = re.match(r"\W?n?([0-9]{1,12})\b", str(value))
    return f"n{match[1]}" if match else ""


def _as_note_ids(value: object) -> list[str]:
    return [note_id for item in as_list(value) if (note_id := _as_note_id(item))]


def _as_choice(fields: dict[str, Any], key: str) -> str:
    """Return the field's value if it is one of those allowed for `key`, or else ""."""
    word = as_text(fields.get(key)).lower().replace("-", "")
    return word if word in ALLOWED_FIELD_VALUES[key] else ""


def _without_empty(**fields: object) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
