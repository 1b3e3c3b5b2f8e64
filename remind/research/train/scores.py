"""Summarise how a model's reviews compare with its teacher's."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from remind.core.text import plural
from remind.research.train.review_format import ReviewKind, ReviewSample


@dataclass(frozen=True)
class ReviewScore:
    """A model's result on one held-out review."""

    wanted: ReviewKind
    written: ReviewSample
    loss: float  # Summed over the tokens of the teacher's answer.
    tokens: int


def figures(scores: Sequence[ReviewScore]) -> dict[str, str]:
    """Return metrics by label. Silence is counted separately, to expose an always-silent model."""
    kinds = [score.written.kind for score in scores]
    matched_update = [
        score.written.kind == score.wanted for score in scores if score.wanted != "silent"
    ]
    matched_silence = [
        score.written.kind == score.wanted for score in scores if score.wanted == "silent"
    ]
    loss = sum(score.loss for score in scores) / sum(score.tokens for score in scores)
    return {
        "Loss for each token of the answer": f"{loss:.3f}",
        "Well-formed": _share([kind != "malformed" for kind in kinds]),
        "Well-formed and silent": _share([kind == "silent" for kind in kinds]),
        "Well-formed, with notes only": _share([kind == "notes" for kind in kinds]),
        "Well-formed, with a reminder": _share([kind == "reminder" for kind in kinds]),
        "Silent where the teacher was": _share(matched_silence),
        "Same kind where the teacher wrote": _share(matched_update),
    }


def table(
    before: Sequence[ReviewScore],
    after: Sequence[ReviewScore],
    rewards: Sequence[tuple[float, float]] = (),
) -> str:
    """Compare two evaluations. `rewards` has each review's reward before and after."""
    old, new = figures(before), figures(after)
    if rewards:
        label = f"Mean reward of {plural(len(rewards), 'review')}"
        old[label], new[label] = (f"{fmean(column):.3f}" for column in zip(*rewards, strict=True))
    lines = [("Held-out reviews", "Before", "After"), *((key, old[key], new[key]) for key in old)]
    return "\n".join(f"{name:<34}{left:>16}{right:>16}" for name, left, right in lines)


def _share(hits: Sequence[bool]) -> str:
    return f"{sum(hits)}/{len(hits)} ({sum(hits) / len(hits):.0%})" if hits else "-"
