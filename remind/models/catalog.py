"""A model's limits and price, and the cost of a request. Each provider lists its own models."""

from dataclasses import dataclass, replace

from remind.models import Usage

CACHE_WRITE_MULTIPLIER = 1.25  # Of the input price.


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens, multiplied by `surcharge` for a prompt over `long_prompt`."""

    input: float
    output: float
    cache_read: float
    long_prompt: int = 0
    surcharge: float = 1


@dataclass(frozen=True)
class ModelSpec:
    """A model's context size and output limit in tokens, and its price if that is known."""

    context: int
    output: int
    price: Price | None = None
    adaptive: bool = False  # Supports adaptive thinking and the effort option.


UNKNOWN_MODEL = ModelSpec(128_000, 32_000)


def with_cost(usage: Usage, price: Price | None) -> Usage:
    """Return `usage` with its cost, which is None if the price or the token counts are unknown."""
    if price is None or not usage.tokens:
        return replace(usage, cost=None)
    cost = (
        (usage.input + usage.cache_write * CACHE_WRITE_MULTIPLIER) * price.input
        + usage.cache_read * price.cache_read
        + usage.output * price.output
    )
    if usage.tokens - usage.output > price.long_prompt:
        cost *= price.surcharge
    return replace(usage, cost=cost / 1e6)
