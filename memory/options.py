"""`MemoryOptions`: how benchmarks and experiments vary a session's memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from remind.memory.advice import Advice
from remind.memory.note import Note


@dataclass(frozen=True)
class MemoryOptions:
    """Variations that code can choose and users cannot, for benchmarks and experiments."""

    # Appended to the memory agent's system prompt.
    extra_review_prompt: str = ""
    # Whether to drop a reminder that says the same as one that was already delivered.
    drop_repeats: bool = True
    # Seconds after which a review is reported as slow, and is no longer waited for.
    slow_after: float = 30.0
    # Seconds that `finish` waits for the last review of a turn.
    last_review_wait: float = 10.0
    # Whether the memory model looks for suggested rules, which only a person can accept.
    suggest: bool = True
    # Replaces all recall. It is returned with the session's first message, and never again.
    fixed_recall: str | None = None
    # Receives each result of `propose`, and returns what the host agent gets instead.
    advice_filter: Callable[[Advice], Advice] | None = None
    # Replaces the memory agent's reminders. It receives the session's notes before each model
    # request. With it, no reminder holds an action or continues a turn.
    reminder_source: Callable[[Sequence[Note]], str] | None = None
