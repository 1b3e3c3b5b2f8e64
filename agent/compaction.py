"""Summarise a session. The model reads a truncated transcript, so this works on overflow too."""

from collections.abc import Callable, Sequence
from importlib.resources import files

from remind.agent.context import escape_tags
from remind.agent.events import Compacted, Event, MessageSent, TurnEnded
from remind.agent.markdown_export import to_markdown
from remind.core.text import clip
from remind.models import ContextOverflow, ModelError, Reply, Request

MAX_TRANSCRIPT = 400_000  # Characters.
MAX_OUTPUT = 2_000


def summarise(
    events: Sequence[Event], context_tokens: int, ask: Callable[[Request], Reply]
) -> Reply:
    """Request a summary of the events since the last compaction, shortening them if needed."""
    since = max((n for n, event in enumerate(events) if isinstance(event, Compacted)), default=0)
    transcript = escape_tags(to_markdown(events[since:], MAX_OUTPUT))
    system = files("remind.agent").joinpath("compact.md").read_text("utf-8")
    # One character for each token of context fills about a third of it.
    size = min(len(transcript), context_tokens, MAX_TRANSCRIPT)
    for limit in (size, size // 4, size // 16):
        message = {"role": "user", "content": [{"type": "text", "text": clip(transcript, limit)}]}
        try:
            reply = ask(Request(system, [message], max_tokens=16_000, cache_messages=False))
        except ContextOverflow:
            continue
        if reply.text.strip() and reply.stop_reason != "refusal":
            return reply
    raise ModelError("The model wrote no summary, so the history is unchanged. Try /new.")


def last_request(events: Sequence[Event]) -> str:
    """Return all of the user's messages in the latest turn."""
    messages: list[str] = []
    for event in reversed(events):
        if isinstance(event, MessageSent):
            messages.insert(0, event.text)
        elif isinstance(event, TurnEnded) and messages:
            break
    return "\n\n".join(messages)
