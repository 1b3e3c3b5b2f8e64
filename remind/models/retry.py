"""Trying again after a fault that may pass, with waits that the user can see and cut short."""

import random
from collections.abc import Callable
from itertools import count
from threading import Event

from remind.models import Interrupted, Model, ModelError, OnDelta, Reply, Request, TransientError

OnRetry = Callable[[str, int, float], None]

LONGEST_BACKOFF = 30.0
LONGEST_WAIT = 600.0


def reply_with_retries(
    model: Model,
    request: Request,
    *,
    on_delta: OnDelta | None = None,
    on_retry: OnRetry | None = None,
    stop: Event | None = None,
) -> Reply:
    """`model.reply`, repeated after transient faults.

    `on_retry(reason, attempt, wait)` is called before each wait. The deltas so far are then void.
    """
    attempts = count(1)
    while True:
        try:
            return model.reply(request, on_delta, stop)
        except TransientError as fault:
            attempt = next(attempts)
            wait = backoff(attempt) if fault.retry_after is None else fault.retry_after
            if attempt >= fault.attempts:
                raise ModelError(f"{fault} Gave up after {attempt} attempts.") from fault
            if wait > LONGEST_WAIT:
                raise ModelError(f"{fault} Try again in {wait / 60:,.0f} minutes.") from fault
            if on_retry:
                on_retry(str(fault), attempt, wait)
        if (stop or Event()).wait(wait):
            raise Interrupted


def backoff(attempt: int) -> float:
    """Jitter keeps agents that failed together from coming back together."""
    return min(0.25 * 2.0**attempt, LONGEST_BACKOFF) * random.uniform(0.75, 1)
