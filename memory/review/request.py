"""What the memory model is sent: a fixed prompt and tool, and an input of bounded size."""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from remind.core.text import clip, one_line
from remind.memory.activity import ActivityEntry
from remind.memory.note import Note
from remind.models import Request, ToolSchema

PROMPT = Path(__file__).with_name("prompt.md").read_text("utf-8")
TOOL: ToolSchema = json.loads(Path(__file__).with_name("tool.json").read_bytes())

# Sizes are those of JSON in ASCII: a bound on the request in any encoding, and close to tokens.
ROOM = 16_000  # With the prompt and the tool, this stays under 24,000.
ENTRY_ROOM = 200  # Fewer characters than this would tell nothing of an entry.
LONGEST_NEW = 3_000
LONGEST_SEEN = 400  # An entry that was reviewed before is only context.
MAX_TOKENS = 4_000
# Our tags, the acting model's, and what chat templates take for their own.
TAGS = (
    r"(?i)<(?=\||\s*/?\s*(?:user|notes|steps?|said|action|output|finishing|advisory|remind"
    r"|recall|system|tool_|think))"
)


def build(input: str, system: str = PROMPT) -> Request:
    return Request(
        system,
        [{"role": "user", "content": [{"type": "text", "text": input}]}],
        [TOOL],
        max_tokens=MAX_TOKENS,
        effort="low",
        continues=False,
    )


def room_for(context_tokens: int) -> int:
    """Less for a small model, whose server may cut the prompt short without a word."""
    return max(4_000, min(ROOM, (context_tokens - 3_000) * 2))


def capacity(room: int) -> int:
    """How many entries one input can hold."""
    return room // 2 // ENTRY_ROOM


def render(
    messages: Sequence[ActivityEntry],
    notes: Sequence[Note],
    entries: Sequence[ActivityEntry],
    reviewed: int,
    room: int = ROOM,
) -> str:
    """The user's messages, the first notes that fit, and all entries, new past id `reviewed`."""
    head = f"{_messages(messages, reviewed, room // 4)}\n{_notes(notes, room // 4)}"
    left = room - size(head)
    limit = LONGEST_NEW  # Long texts give way first, all to one length.
    while size(steps := _steps(entries, reviewed, limit)) > left and limit > 10:
        limit = limit * 4 // 5
    return f"{head}\n{steps}"


def size(text: str) -> int:
    return len(json.dumps(text))


def inert(text: str) -> str:
    """Text that can neither close our tags nor open them."""
    return re.sub(TAGS, "‹", text)


def _messages(messages: Sequence[ActivityEntry], reviewed: int, room: int) -> str:
    """The first message set the task; those in the middle are left out first."""
    kept = {message.id for message in (*messages[:1], *messages[-5:])}
    shown = [message for message in messages if message.id in kept or message.id > reviewed]
    limit = room
    while True:
        text = "\n".join(
            f'<user after_step="{message.step}"{_new(message, reviewed)}>\n'
            f"{inert(clip(message.text, limit if message.id > reviewed else limit // 2))}\n</user>"
            for message in shown
        )
        if size(text) <= room or limit <= 10:
            return text or "<user></user>"
        limit = limit * 4 // 5


def _notes(notes: Sequence[Note], room: int) -> str:
    lines = []
    for note in notes:
        marks: list[str] = [
            note.kind,
            note.scope,
            *([note.status] if note.status != "open" else []),
        ]
        marks += [name for name in ("stale", "unverified", "muted") if getattr(note, name)]
        marks += ["locked"] if note.is_users or note.author == "gate" else []
        marks += [f"on {one_line(on, 60)}" for on in (note.on_command, note.on_path) if on]
        fix = f" What worked: {one_line(note.fix, 120)}" if note.fix not in note.text else ""
        line = inert(f"{note.id} [{', '.join(marks)}] {one_line(note.text, 400)}{fix}")
        if size(line) <= room:
            lines.append(line)
            room -= size(line)
    return "\n".join(["<notes>", *lines, "</notes>"])


def _steps(entries: Sequence[ActivityEntry], reviewed: int, limit: int) -> str:
    lines = ["<steps>"]
    for number, group in groupby(entries, lambda entry: entry.step):
        step = list(group)
        last_words = {entry.text for entry in step if entry.kind == "finish"}
        lines.append(f'<step n="{number}"{_new(step[-1], reviewed)}>')
        lines += [
            _entry(entry, limit if entry.id > reviewed else min(limit // 2, LONGEST_SEEN))
            for entry in step
            if entry.kind != "said" or entry.text not in last_words
        ]
        lines.append("</step>")
    return "\n".join([*lines, "</steps>"])


def _entry(entry: ActivityEntry, limit: int) -> str:
    text = inert(clip(entry.text, max(limit // 2, min(limit, 200))))
    if entry.kind != "action":
        tag = "finishing" if entry.kind == "finish" else entry.kind
        return f"<{tag}>{text}</{tag}>"
    ending = entry.ending if entry.ending != "exited" else ""
    exit_code = f"exit {entry.exit_code}" if entry.exit_code is not None else "ran"
    action = f'<action result="{ending or exit_code}">{text}</action>'
    output = inert(clip(entry.detail.strip(), limit))
    return f"{action}\n<output>\n{output}\n</output>" if output else action


def _new(entry: ActivityEntry, reviewed: int) -> str:
    return " new" if entry.id > reviewed else ""


escape_tags = inert
