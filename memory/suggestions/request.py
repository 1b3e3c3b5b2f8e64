"""Build a request for suggestions: a batch of new messages, and the rules that are already known.

A "size" is the length of a text as ASCII-only JSON, which is roughly proportional to its tokens.
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from remind.core.text import one_line
from remind.memory.suggestions.messages import MAX_MESSAGE_CHARS, UserMessage
from remind.memory.suggestions.suggestion import Suggestion
from remind.memory.words import stems
from remind.models import Request, ToolSchema, Usage

PROMPT = Path(__file__).with_name("prompt.md").read_text("utf-8")
TOOL: ToolSchema = json.loads(Path(__file__).with_name("tool.json").read_bytes())

MAX_INPUT_SIZE = 20_000  # With the prompt and the tool, a request stays under 25,000.
MIN_INPUT_SIZE = 4_000
KNOWN_SHARE = 0.25  # The part of the input that is reserved for known rules.
MAX_OUTPUT_TOKENS = 6_000
TYPICAL_OUTPUT_TOKENS = 1_500
SIZE_PER_TOKEN = 3
SESSION_START = "<session>"
RESERVED_TAG_START = r"(?i)<(?=\||\s*/?\s*(?:known|messages|session|system|tool_|think))"


def max_input_size(context_tokens: int) -> int:
    """Return the input size that fits a model's context. Servers may silently truncate more."""
    return max(MIN_INPUT_SIZE, min(MAX_INPUT_SIZE, (context_tokens - 4_000) * 2))


def batches(messages: Sequence[UserMessage], max_size: int) -> Iterator[list[UserMessage]]:
    """Split messages into the groups that fit in one input each."""
    batch: list[UserMessage] = []
    sessions: set[str] = set()
    used = 0
    for message in messages:
        size = _size(_message_line(message))
        if batch and used + size > max_size * (1 - KNOWN_SHARE):
            yield batch
            batch, sessions, used = [], set(), 0
        used += size + (0 if message.session in sessions else _size(SESSION_START))
        batch.append(message)
        sessions.add(message.session)
    if batch:
        yield batch


def build(
    batch: Sequence[UserMessage], stored: Sequence[Suggestion], rules: Sequence[str], max_size: int
) -> Request:
    """Return the request for a batch, which is newest first. `rules` are the existing rules."""
    known = _known_lines(batch, stored, rules, int(max_size * KNOWN_SHARE))
    lines = ["<known>", *known, "</known>", "<messages>", *_message_lines(batch), "</messages>"]
    return Request(
        PROMPT,
        [{"role": "user", "content": [{"type": "text", "text": "\n".join(lines)}]}],
        [TOOL],
        max_tokens=MAX_OUTPUT_TOKENS,
        effort="low",
        cache_messages=False,
    )


def estimate_usage(batch: Sequence[UserMessage], max_size: int) -> Usage:
    """Estimate the tokens of a batch's request, assuming a full list of known rules."""
    size = _size([PROMPT, TOOL, *_message_lines(batch)]) + int(max_size * KNOWN_SHARE)
    return Usage(input=size // SIZE_PER_TOKEN, output=TYPICAL_OUTPUT_TOKENS, cost=None)


def _message_lines(batch: Sequence[UserMessage]) -> list[str]:
    by_session: dict[str, list[str]] = {}
    for message in reversed(batch):
        by_session.setdefault(message.session, [SESSION_START]).append(_message_line(message))
    return [line for lines in by_session.values() for line in lines]


def _message_line(message: UserMessage) -> str:
    return f"- {_as_data(message.text, MAX_MESSAGE_CHARS)}"


def _known_lines(
    batch: Sequence[UserMessage], stored: Sequence[Suggestion], rules: Sequence[str], max_size: int
) -> list[str]:
    """List the known rules that fit. Those that resemble a message of the batch come first."""
    message_stems = [stems(message.text) for message in batch]

    def resemblance(*texts: str) -> float:
        wanted = [found for text in texts if (found := stems(text))]
        shares = (len(each & words) / len(each) for each in wanted for words in message_stems)
        return max(shares, default=0)

    # A rule that has recurred, or that the user has decided on, outranks most candidates.
    bonus = 0.5
    ranked = {f"settled: {_as_data(text, 160)}": resemblance(text) + bonus for text in rules}
    for each in stored:
        text, quotes = _as_data(each.rule.text, 160), each.quotes[:1]
        line = f"settled: {text}"
        if each.status == "open":
            line = f"open {each.id}: {text}" + "".join(f' "{_as_data(q, 60)}"' for q in quotes)
        is_established = each.status != "open" or each.sessions > 1
        ranked[line] = resemblance(each.rule.text, *quotes) + bonus * is_established

    lines = []
    for line in sorted(ranked, key=lambda line: -ranked[line]):
        if _size(line) <= max_size:
            lines.append(line)
            max_size -= _size(line)
    return lines


def _as_data(text: str, limit: int) -> str:
    """Return one line of text that cannot open or close a section of the input."""
    return re.sub(RESERVED_TAG_START, "‹", one_line(text, limit))


def _size(value: object) -> int:
    return len(json.dumps(value))
