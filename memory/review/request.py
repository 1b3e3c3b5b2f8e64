"""Build the request for a review: a fixed prompt and tool, and an input of bounded size.

Training rows store the input as it is rendered here, so its tags are a stored format.
"""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from remind.core.text import clip, one_line
from remind.memory.activity import ActivityEntry
from remind.memory.note import Note
from remind.memory.work_log import TurnSummary
from remind.models import Request, ToolSchema

PROMPT = Path(__file__).with_name("prompt.md").read_text("utf-8")
TOOL: ToolSchema = json.loads(Path(__file__).with_name("tool.json").read_bytes())

# A "size" is the length of a text as ASCII-only JSON. That bounds the request in any encoding,
# and is roughly proportional to the number of tokens.
MAX_INPUT_SIZE = 16_000  # With the prompt and the tool, a request stays under 24,000.
MIN_INPUT_SIZE = 4_000
MIN_ENTRY_CHARS = 200  # A shorter excerpt of an entry is rarely useful.
MAX_NEW_ENTRY_CHARS = 3_000
MAX_REVIEWED_ENTRY_CHARS = 400  # An entry that was already reviewed is only context.
MAX_OUTPUT_TOKENS = 4_000
# The `<` of a tag that has a meaning in this input, to the acting model, or in a chat template.
RESERVED_TAG_START = (
    r"(?i)<(?=\||\s*/?\s*(?:user|notes|turn|steps?|said|action|output|finishing|advisory|remind"
    r"|recall|system|tool_|think))"
)


def build(input: str, system: str = PROMPT) -> Request:
    """Return the model request for an input from `render`."""
    return Request(
        system,
        [{"role": "user", "content": [{"type": "text", "text": input}]}],
        [TOOL],
        max_tokens=MAX_OUTPUT_TOKENS,
        effort="low",
        cache_messages=False,
    )


def max_input_size(context_tokens: int) -> int:
    """Return the input size that fits a model's context. Servers may silently truncate more."""
    return max(MIN_INPUT_SIZE, min(MAX_INPUT_SIZE, (context_tokens - 3_000) * 2))


def max_entries(max_size: int) -> int:
    """Return how many activity entries fit in the half of an input that is reserved for steps."""
    return max_size // 2 // MIN_ENTRY_CHARS


def render(
    messages: Sequence[ActivityEntry],
    notes: Sequence[Note],
    entries: Sequence[ActivityEntry],
    last_reviewed_id: int,
    max_size: int,
    *,
    turn: TurnSummary | None = None,
    session: str = "",
) -> str:
    """Format the user's messages, as many notes as fit, the turn and all entries as one input.

    Messages and steps after the entry `last_reviewed_id` are marked as new.
    """
    quarter = max_size // 4
    render_messages = partial(_render_messages, messages, last_reviewed_id)
    user_section = _shrink_to_fit(render_messages, quarter, max_size=quarter)
    header = f"{user_section}\n{_render_notes(notes, quarter, session)}"
    if turn and any(turn):
        eighth = max_size // 8
        header += "\n" + _shrink_to_fit(partial(_render_turn, turn), eighth, max_size=eighth)
    render_steps = partial(_render_steps, entries, last_reviewed_id)
    steps = _shrink_to_fit(render_steps, MAX_NEW_ENTRY_CHARS, max_size=max_size - _size(header))
    return f"{header}\n{steps}"


def escape_tags(text: str) -> str:
    """Replace the `<` of reserved tags, so that untrusted text cannot open or close a section."""
    return re.sub(RESERVED_TAG_START, "‹", text)


def _size(text: str) -> int:
    return len(json.dumps(text))


def _shrink_to_fit(render_section: Callable[[int], str], max_chars: int, *, max_size: int) -> str:
    """Render a section with an ever lower limit on the length of each text, until it fits."""
    section = render_section(max_chars)
    while _size(section) > max_size and max_chars > 10:
        max_chars = max_chars * 4 // 5
        section = render_section(max_chars)
    return section


def _render_messages(
    messages: Sequence[ActivityEntry], last_reviewed_id: int, max_chars: int
) -> str:
    """Format the first message, which set the task, the last five, and all new ones."""
    always_shown = {message.id for message in (*messages[:1], *messages[-5:])}
    blocks = []
    for message in messages:
        is_new = message.id > last_reviewed_id
        if is_new or message.id in always_shown:
            text = escape_tags(clip(message.text, max_chars if is_new else max_chars // 2))
            marker = " new" if is_new else ""
            blocks.append(f'<user after_step="{message.step}"{marker}>\n{text}\n</user>')
    return "\n".join(blocks) or "<user></user>"


def _render_turn(turn: TurnSummary, max_chars: int) -> str:
    files = clip(", ".join(turn.changed_files), max_chars // 2) or "none"
    checks = [f"{one_line(command, 100)} ({result})" for command, result in reversed(turn.checks)]
    latest_first = one_line("; ".join(checks), max_chars // 2) or "none"
    count = len(turn.changed_files)
    body = f"Files changed ({count}): {files}\nChecks run, latest first: {latest_first}"
    return f"<turn>\n{escape_tags(body)}\n</turn>"


def _render_notes(notes: Sequence[Note], max_size: int, session: str) -> str:
    lines = []
    remaining = max_size
    for line in (_render_note(note, session) for note in notes):
        if _size(line) <= remaining:
            lines.append(line)
            remaining -= _size(line)
    return "\n".join(["<notes>", *lines, "</notes>"])


def _render_note(note: Note, session: str) -> str:
    labels: list[str] = [note.kind, note.scope]
    if note.status != "open":
        labels.append(note.status)
    labels += [flag for flag in ("stale", "unverified", "muted") if getattr(note, flag)]
    if note.is_user_owned or note.author in ("gate", "agent"):
        labels.append("locked")
    if session and note.is_left_over_in(session):
        labels.append("earlier session")
    triggers = (note.on_command, note.on_path)
    labels += [f"on {one_line(trigger, 60)}" for trigger in triggers if trigger]
    labels += ["on finish"] if note.on_finish else []
    conditions = (("changed", note.unless_changed), ("ran", note.unless_ran))
    labels += [f"unless {word} {one_line(value, 60)}" for word, value in conditions if value]
    line = f"{note.id} [{', '.join(labels)}] {one_line(note.text, 400)}"
    if note.fix not in note.text:
        line += f" What worked: {one_line(note.fix, 120)}"
    return escape_tags(line)


def _render_steps(entries: Sequence[ActivityEntry], last_reviewed_id: int, max_chars: int) -> str:
    reviewed_chars = min(max_chars // 2, MAX_REVIEWED_ENTRY_CHARS)
    lines = ["<steps>"]
    for number, group in groupby(entries, lambda entry: entry.step):
        step = list(group)
        marker = " new" if step[-1].id > last_reviewed_id else ""
        lines.append(f'<step n="{number}"{marker}>')
        final_messages = {entry.text for entry in step if entry.kind == "finish"}
        for entry in step:
            if entry.kind == "said" and entry.text in final_messages:
                continue  # The same text follows as <finishing>.
            is_new = entry.id > last_reviewed_id
            lines.append(_render_entry(entry, max_chars if is_new else reviewed_chars))
        lines.append("</step>")
    return "\n".join([*lines, "</steps>"])


def _render_entry(entry: ActivityEntry, max_output_chars: int) -> str:
    max_text_chars = max(max_output_chars // 2, min(max_output_chars, MIN_ENTRY_CHARS))
    text = escape_tags(clip(entry.text, max_text_chars))
    if entry.kind != "action":
        tag = "finishing" if entry.kind == "finish" else entry.kind
        return f"<{tag}>{text}</{tag}>"
    action = f'<action result="{_describe_result(entry)}">{text}</action>'
    output = escape_tags(clip(entry.detail.strip(), max_output_chars))
    return f"{action}\n<output>\n{output}\n</output>" if output else action


def _describe_result(action: ActivityEntry) -> str:
    if action.ending not in ("", "exited"):
        return action.ending
    return "ran" if action.exit_code is None else f"exit {action.exit_code}"
