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

Scores = Mapping[str, Sequence[float]]  # For each task, one score per episode.


@dataclass(frozen=True)
class PairedDifference:
    """A mean difference over tasks, with its confidence interval and p value."""

    tasks: int
    mean: float
    low: float
    high: float
    p: float


def paired(
    scores: Scores, against: Scores, *, alpha: float = 0.05, resamples: int = 10_000
) -> PairedDifference | None:
    """Return `scores` minus `against` over their common tasks, or None for fewer than two.

    The result is deterministic.
    """
    shared = sorted(task for task in scores if scores[task] and against.get(task))
    if len(shared) < 2:
        return None
    differences = [fmean(scores[task]) - fmean(against[task]) for task in shared]
    low, high = interval(differences, alpha, resamples)
    return PairedDifference(
        len(differences), fmean(differences), low, high, sign_flip(differences, resamples)
    )


def interval(values: Sequence[float], alpha: float, resamples: int) -> tuple[float, float]:
    """Return the percentile bootstrap confidence interval for the mean."""
    low, high = stats.bootstrap(
        (values,),
        np.mean,
        n_resamples=resamples,
        confidence_level=1 - alpha,
        method="percentile",
        rng=0,
    ).confidence_interval
    return float(low), float(high)


def sign_flip(differences: Sequence[float], resamples: int) -> float:
    """Return the two-sided p value for a zero mean. It is exact for small samples."""
    signed = [difference for difference in differences if round(difference, 9)]
    if len(signed) < 2:
        return 1.0
    return float(
        stats.permutation_test(
            (signed,),
            lambda flipped, axis: np.sum(flipped, axis).round(9),  # Ignore float error in ties.
            permutation_type="samples",
            n_resamples=resamples,
            rng=0,
        ).pvalue
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Return a family of p values after Holm's step-down correction, in the order given."""
    adjusted, floor = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min(1.0, p_values[index] * (len(p_values) - rank)))
    return adjusted
