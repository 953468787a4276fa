"""First against last criteria version, over items."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cdp.stats.metrics import DRAWS, Estimate, with_interval

# Beyond 100 items the draws are fewer, so that the work does not grow with a bank.
MOST_PICKS, FEWEST_DRAWS = 1_000_000, 2000


class Change(NamedTuple):
    items: int
    first: Estimate
    last: Estimate
    change: Estimate
    p_value: float | None
    improved: int


def first_against_last(pairs: Sequence[tuple[float, float]], *, lower_is_better: bool = False) -> Change:
    """Means with a bootstrap over items, and a one-tailed p. One item has no spread, so it gets neither."""
    values = np.array(pairs)
    values = np.column_stack([values, values[:, 1] - values[:, 0]])
    sign = -1 if lower_is_better else 1
    improved = int((sign * values[:, 2] > 0).sum())
    if len(pairs) == 1:
        first, last, change = (Estimate(float(value)) for value in values[0])
        return Change(1, first, last, change, None, improved)
    draws = min(DRAWS, max(FEWEST_DRAWS, MOST_PICKS // len(pairs)))
    picks = np.random.default_rng(0).integers(len(pairs), size=(draws, len(pairs)))
    drawn = [column[picks].mean(axis=1) for column in values.T]
    first, last, change = (
        with_interval(float(mean), each) for mean, each in zip(values.mean(axis=0), drawn, strict=True)
    )
    # Luck alone improves every one of n items once in 2^n times, which a bootstrap of a few cannot see.
    p_value = max(0.5 ** len(pairs), (1 + int((sign * drawn[2] <= 0).sum())) / (1 + draws))
    return Change(len(pairs), first, last, change, p_value, improved)
