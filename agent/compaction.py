"""Summarising a session. The model reads a clipped account of it, so this works on overflow too."""

from collections.abc import Callable, Sequence
from importlib.resources import files

from remind.agent.context import inert
from remind.agent.events import Compacted, Event, MessageSent, TurnEnded
from remind.agent.markdown_export import narrate
from remind.core.text import clip
from remind.models import ContextOverflow, ModelError, Reply, Request

MAX_ACCOUNT = 400_000  # Characters.
MAX_OUTPUT = 2_000


def summarise(
    events: Sequence[Event], context_tokens: int, ask: Callable[[Request], Reply]
) -> Reply:
    since = max((n for n, event in enumerate(events) if isinstance(event, Compacted)), default=0)
    account = inert(narrate(events[since:], MAX_OUTPUT))
    system = files("remind.agent").joinpath("compact.md").read_text("utf-8")
    # One character for each token of context fills about a third of it.
    size = min(len(account), context_tokens, MAX_ACCOUNT)
    for limit in (size, size // 4, size // 16):
        message = {"role": "user", "content": [{"type": "text", "text": clip(account, limit)}]}
        try:
            reply = ask(Request(system, [message], max_tokens=16_000, continues=False))
        except ContextOverflow:
            continue
        if reply.text.strip() and reply.stop_reason != "refusal":
            return reply
    raise ModelError("The model wrote no summary, so the history stays as it is. Try /new.")


def last_request(events: Sequence[Event]) -> str:
    """All that the user said in the latest turn."""
    said: list[str] = []
    for event in reversed(events):
        if isinstance(event, MessageSent):
            said.insert(0, event.text)
        elif isinstance(event, TurnEnded) and said:
            break
    return "\n\n".join(said)
