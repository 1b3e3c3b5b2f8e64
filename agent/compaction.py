"""Summarise a conversation, and select the user's messages that are kept beside the summary."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.resources import files

from remind.agent import events as e
from remind.agent.context import escape_tags, tagged
from remind.agent.markdown_export import to_markdown
from remind.core.text import clip
from remind.models import (
    Block,
    ContextOverflow,
    ModelError,
    Reply,
    Request,
    RequestRejected,
    StaleThinking,
)

# These are in characters.
MAX_TRANSCRIPT = 400_000
MAX_KEPT_MESSAGES = 60_000
OUTPUT_LIMITS = (2_000, 200)
GAP = "[…]\n"


def summarise(
    events: Sequence[e.Event],
    cached: Request | None,
    focus: str,
    context_tokens: int,
    ask: Callable[[Request], Reply],
) -> Reply:
    """Request a summary of the conversation. `focus` is what the user wants it to concentrate on.

    The first attempt extends `cached`, the request that the server has mostly cached. Without one,
    or if that fails, the model reads ever shorter transcripts of `events`.
    """
    instructions = files("remind.agent").joinpath("compact.md").read_text("utf-8").strip()
    if focus:
        instructions += f"\n\nThe user asks you to focus the summary on this: {focus}"
    if cached and (reply := _summarise_in_place(cached, instructions, ask)):
        return reply
    overflow = ""
    for transcript in _transcripts(events, context_tokens):
        message = {"role": "user", "content": [_text_block(escape_tags(transcript))]}
        try:
            reply = ask(Request(instructions, [message], max_tokens=16_000, cache_messages=False))
        except ContextOverflow as error:
            overflow = f"{error} "
            continue
        if _is_summary(reply):
            return reply
    raise ModelError(
        f"{overflow}The model wrote no summary, so the history is unchanged. Try /new."
    )


def kept_messages(events: Sequence[e.Event], context_tokens: int) -> tuple[tuple[str, ...], str]:
    """Return the user's messages before the latest turn, and the request of the latest turn.

    The earlier messages may fill a tenth of the context. Beyond that, the longest are shortened.
    """
    earlier: list[str] = []
    latest: list[str] = []
    turn_ended = False
    for event in events:
        if isinstance(event, e.MessageSent):
            if turn_ended:
                earlier, latest, turn_ended = earlier + latest, [], False
            latest.append("\n\n".join(filter(None, (event.text, event.expansion))))
        turn_ended |= isinstance(event, e.TurnEnded)
    size = min(context_tokens // 3, MAX_KEPT_MESSAGES)
    return tuple(_shorten_longest(earlier, size)), "\n\n".join(latest)


def latest_ending(events: Sequence[e.Event]) -> e.TurnEnding | None:
    """Return how the turn of the latest request ended, or None if it has not ended."""
    for event in reversed(events):
        if isinstance(event, e.MessageSent | e.TurnEnded):
            return event.ending if isinstance(event, e.TurnEnded) else None
    return None


def _summarise_in_place(
    request: Request, instructions: str, ask: Callable[[Request], Reply]
) -> Reply | None:
    """Append the instructions to the conversation. Return None if that gives no summary."""
    messages, block = list(request.messages), _text_block(tagged("notice", instructions))
    unsent = messages.pop()["content"] if messages[-1]["role"] == "user" else []
    try:
        reply = ask(
            replace(request, messages=[*messages, {"role": "user", "content": [*unsent, block]}])
        )
    except (ContextOverflow, RequestRejected, StaleThinking):
        return None
    return reply if _is_summary(reply) and reply.stop_reason == "end_turn" else None


def _is_summary(reply: Reply) -> bool:
    return bool(reply.text.strip()) and not reply.calls and reply.stop_reason != "refusal"


def _transcripts(events: Sequence[e.Event], context_tokens: int) -> Iterator[str]:
    """Yield ever shorter transcripts. Only the last may shorten what the user said."""
    starts = [index for index, event in enumerate(events) if isinstance(event, e.Compacted)]
    recent = events[max(starts, default=0) :]
    # One character for each token of context fills about a third of it.
    yield (longest := _transcript(recent, min(context_tokens, MAX_TRANSCRIPT)))
    yield _transcript(recent, len(longest) // 4)
    words = [text for text in map(_users_words, recent) if text]
    yield "\n".join(_shorten_longest(words, max(min(len(longest), context_tokens) // 4, 2_000)))


def _transcript(events: Sequence[e.Event], size: int) -> str:
    """Render the events in `size` characters, or in more if the user's words alone need more.

    Tool output is shortened first. Then the oldest of the agent's steps are left out.
    """
    words = [_users_words(event) for event in events]
    room = size - sum(map(len, words))
    for limit in OUTPUT_LIMITS:
        steps = [
            "" if said else to_markdown([event], limit).lstrip()
            for event, said in zip(events, words, strict=True)
        ]
        if sum(map(len, steps)) <= room:
            break
    entries: list[str] = []
    for said, step in zip(reversed(words), reversed(steps), strict=True):
        room -= len(step)
        entry = said or (GAP if step and room < 0 else step)
        if entry and not (entry == GAP and entries[-1:] == [GAP]):
            entries.append(entry)
    return "\n".join(reversed(entries))


def _users_words(event: e.Event) -> str:
    """Render an event that holds what the user said or agreed to. Return "" for any other."""
    match event:
        case e.Compacted(_, request):
            messages = [e.MessageSent(text) for text in (*event.earlier, request) if text]
            return to_markdown([*messages, event])
        case e.PlanAccepted(plan):
            return f"## The plan that the user accepted\n\n{plan}\n"
        case e.MessageSent():
            return to_markdown([event])
        case e.Answered(_, _, answer) if answer.text and answer.by_user:
            return to_markdown([event])
        case e.Undone() if event.reason:
            return to_markdown([event])
        case e.ActionFinished(_, action) if action.tool == "ask_user":
            return to_markdown([event])
    return ""


def _shorten_longest(texts: list[str], size: int) -> list[str]:
    """Clip the texts to the greatest common length at which they fit in `size` together."""
    for index, length in enumerate(sorted(map(len, texts))):
        if length > (share := size // (len(texts) - index)):
            return [clip(text, share) for text in texts]
        size -= length
    return texts


def _text_block(text: str) -> Block:
    return {"type": "text", "text": text}
