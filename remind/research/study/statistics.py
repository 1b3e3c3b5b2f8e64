"""Paired inference with the task as the unit: the episodes of one task are not independent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from remind.core.errors import MissingExtra

try:
    import numpy as np
    from scipy import stats  # type: ignore[import-untyped]
except ImportError:
    raise MissingExtra("study") from None

Scores = Mapping[str, Sequence[float]]  # For each task, one score an episode.


@dataclass(frozen=True)
class Difference:
    tasks: int
    mean: float
    low: float
    high: float
    p: float


def paired(
    scores: Scores, against: Scores, *, alpha: float = 0.05, resamples: int = 10_000
) -> Difference | None:
    """`scores` less `against`, over the tasks that both have; None if those are fewer than two.

    The same input always gives the same result.
    """
    shared = sorted(task for task in scores if scores[task] and against.get(task))
    if len(shared) < 2:
        return None
    gaps = [fmean(scores[task]) - fmean(against[task]) for task in shared]
    low, high = interval(gaps, alpha, resamples)
    return Difference(len(gaps), fmean(gaps), low, high, sign_flip(gaps, resamples))


def interval(gaps: Sequence[float], alpha: float, resamples: int) -> tuple[float, float]:
    """The percentile bootstrap's interval for the mean."""
    low, high = stats.bootstrap(
        (gaps,),
        np.mean,
        n_resamples=resamples,
        confidence_level=1 - alpha,
        method="percentile",
        rng=0,
    ).confidence_interval
    return float(low), float(high)


def sign_flip(gaps: Sequence[float], resamples: int) -> float:
    """The two-sided p for a mean of zero; exact where `resamples` covers every choice of signs."""
    signed = [gap for gap in gaps if round(gap, 9)]
    if len(signed) < 2:
        return 1.0
    return float(
        stats.permutation_test(
            (signed,),
            lambda flipped, axis: np.sum(flipped, axis).round(9),  # Sums of thirds must tie.
            permutation_type="samples",
            n_resamples=resamples,
            rng=0,
        ).pvalue
    )


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment of a family of p values, in the order given."""
    adjusted, floor = [0.0] * len(ps), 0.0
    for rank, at in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[at] = floor = max(floor, min(1.0, ps[at] * (len(ps) - rank)))
    return adjusted
