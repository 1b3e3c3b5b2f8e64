import random
from fractions import Fraction
from itertools import product
from statistics import fmean

import pytest

from remind.research.study.statistics import holm, interval, paired, sign_flip


def test_the_sign_flip_test_agrees_with_exact_enumeration():
    draw = random.Random(1)
    for _ in range(40):
        gaps = [Fraction(draw.randint(-2, 3), 3) for _ in range(draw.randint(1, 8))]
        sums = [sum(signs) for signs in product(*((gap, -gap) for gap in gaps))]
        exact = fmean(abs(total) >= abs(sum(gaps)) for total in sums)
        assert sign_flip([*map(float, gaps)], 10_000) == pytest.approx(exact), gaps


@pytest.mark.parametrize("gaps", [[0, 1, 1, 1 / 3, -1 / 3], [0.2, 0.4, 0.4, 1, 0], [1, 1, 1]])
def test_the_interval_agrees_with_exact_enumeration(gaps):
    means = sorted(map(fmean, product(gaps, repeat=len(gaps))))

    def quantile(share):
        return round(means[int(share * len(means))], 9)

    low, high = (round(end, 9) for end in interval(gaps, 0.05, 20_000))
    assert quantile(0.022) <= low <= quantile(0.028)
    assert quantile(0.972) <= high <= quantile(0.978)


def test_holm_agrees_with_closed_testing():
    """A hypothesis's adjusted p is the largest Bonferroni p of any set that holds it."""
    draw = random.Random(2)
    for _ in range(30):
        ps = [draw.choice([0.01, 0.04, draw.random() ** 3]) for _ in range(draw.randint(1, 5))]
        sets = [
            [at for at, on in enumerate(mask) if on] for mask in product((0, 1), repeat=len(ps))
        ]
        exact = [
            min(1, max(len(set_) * min(ps[i] for i in set_) for set_ in sets if at in set_))
            for at in range(len(ps))
        ]
        assert holm(ps) == pytest.approx(exact)


def test_a_true_null_is_rejected_about_one_time_in_twenty():
    """Thirty tasks that differ widely in difficulty, and two arms that do not differ at all."""
    draw = random.Random(3)

    def p():
        rates = [draw.betavariate(1, 1) for _ in range(30)]
        gaps = [fmean((draw.random() < r) - (draw.random() < r) for _ in range(5)) for r in rates]
        return sign_flip(gaps, 399)

    # Rates are discrete, which makes the test a little conservative.
    assert 0.02 <= fmean(p() <= 0.05 for _ in range(600)) <= 0.065


def test_tasks_are_paired_and_weigh_alike():
    scores = {"a": [1] * 50, "b": [0], "alone": [1], "empty": []}
    against = {"b": [1, 0], "a": [0], "empty": [1]}
    difference = paired(scores, against)
    assert (difference.tasks, difference.mean) == (2, 0.25)
    assert paired(scores, against) == difference
    assert paired({"a": [1]}, against) is None


def test_arms_that_never_differ_give_no_evidence():
    scores = {"a": [1], "b": [0], "c": [1]}
    assert vars(paired(scores, scores)) == {"tasks": 3, "mean": 0, "low": 0, "high": 0, "p": 1}
