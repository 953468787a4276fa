"""First against last criteria version, over items."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cdp.stats.metrics import DRAWS, Estimate, Floats, with_interval

# Beyond 100 items the draws are fewer, so that the work does not grow with a bank.
MOST_PICKS = 1_000_000
FEWEST_DRAWS = 2000
# Up to this many changes, every way of flipping their signs is counted.
MOST_COUNTED = 32
# Beyond that, the sum of the changes' sizes is cut into this many steps.
STEPS = 50_000
# Figures closer than this differ only by rounding.
TIE = 1e-9


class MeanChange(NamedTuple):
    items: int
    first: Estimate
    last: Estimate
    change: Estimate
    p_value: float | None
    improved: int


def first_against_last(pairs: Sequence[tuple[float, float]], *, lower_is_better: bool = False) -> MeanChange:
    """Means with Efron's (1979) bootstrap over items, and a one-tailed p. A single item gets neither."""
    firsts, lasts = np.array(pairs).T
    changes = lasts - firsts
    values = np.column_stack([firsts, lasts, changes])
    gains = -changes if lower_is_better else changes
    improved = int((gains > TIE).sum())
    if len(pairs) == 1:
        first, last, change = (Estimate(float(value)) for value in values[0])
        return MeanChange(1, first, last, change, None, improved)

    draws = min(DRAWS, max(FEWEST_DRAWS, MOST_PICKS // len(pairs)))
    picks = np.random.default_rng(0).integers(len(pairs), size=(draws, len(pairs)))
    drawn = [column[picks].mean(axis=1) for column in values.T]
    first, last, change = (
        with_interval(float(mean), each) for mean, each in zip(values.mean(axis=0), drawn, strict=True)
    )
    return MeanChange(len(pairs), first, last, change, sign_flip_p(gains), improved)


def sign_flip_p(gains: Floats) -> float:
    """Fisher (1935): the chance of so large a total, if each gain were as likely to have been a loss.

    A total is at least as large just when its losses sum to no more than the real ones do.
    """
    gains = gains[abs(gains) > TIE]
    if len(gains) <= MOST_COUNTED:
        return _p_by_counting(gains)
    return _p_by_steps(gains)


def _p_by_counting(gains: Floats) -> float:
    """Counts every way exactly, by matching each half's sums: Horowitz and Sahni (1974)."""
    lost = -gains[gains < 0].sum()
    left, right = (_subset_sums(half) for half in np.array_split(abs(gains), 2))
    ways = np.searchsorted(np.sort(right), lost - left + TIE).sum()
    return float(ways / 2 ** len(gains))


def _subset_sums(sizes: Floats) -> Floats:
    sums = np.zeros(1)
    for size in sizes:
        sums = np.concatenate([sums, sums + size])
    return sums


def _p_by_steps(gains: Floats) -> float:
    """Rounds sizes to whole steps, and builds up the chance of each sum of losses one item at a time."""
    steps = np.rint(gains / abs(gains).sum() * STEPS).astype(int)
    lost = -steps[steps < 0].sum()
    chances = np.zeros(lost + 1)
    chances[0] = 1
    for size in abs(steps[steps != 0]):
        chances[size:] += chances[:-size]
        chances /= 2
    return min(1.0, float(chances.sum()))
