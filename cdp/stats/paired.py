"""Two sets of verdicts on the same cases."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from cdp.stats.metrics import PRIOR, Confusion, Estimate, Metric, bootstrap, point_value, with_interval

SIGNIFICANT = 0.05


def mcnemar_exact(better: int, worse: int) -> float:
    """McNemar (1947), two-sided, from the binomial distribution of the cases that changed."""
    changed, term, tail = better + worse, 1, 0
    for taken in range(min(better, worse) + 1):
        tail += term
        term = term * (changed - taken) // (taken + 1)
    return min(1.0, 2 * tail / 2**changed)


def mcnemar_chi_squared(better: int, worse: int) -> float | None:
    """With Edwards's continuity correction."""
    return max(0, abs(better - worse) - 1) ** 2 / (better + worse) if better + worse else None


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm (1979): p-values adjusted for having made several comparisons."""
    adjusted, highest = [math.nan] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[index] = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


class PairedRuns:
    """Each case is (labelled correct, accepted before, accepted after)."""

    def __init__(self, cases: Iterable[tuple[bool, bool, bool]]) -> None:
        counts: Counter[tuple[bool, ...]] = Counter(cases)
        self._cells = np.array([counts[case] for case in product((True, False), repeat=3)]).reshape(2, 2, 2)
        self.before = Confusion(*self._cells.sum(axis=2).ravel().tolist())
        self.after = Confusion(*self._cells.sum(axis=1).ravel().tolist())
        self.fixed = counts[True, False, True] + counts[False, True, False]
        self.broken = counts[True, True, False] + counts[False, False, True]
        self.p_value = mcnemar_exact(self.fixed, self.broken)
        # Half the usual prior in each of eight cells leaves each run with the usual prior in its four.
        self._drawn = bootstrap(self._cells.ravel().astype(float), PRIOR / 2).reshape(2, 2, 2, -1)

    def change(self, metric: Metric) -> Estimate:
        before, after = point_value(metric, self.before), point_value(metric, self.after)
        if before is None or after is None:
            return Estimate(undefined_because="it is undefined in one of the runs")
        drawn_before, drawn_after = (metric(*self._drawn.sum(axis=axis).reshape(4, -1)) for axis in (2, 1))
        return with_interval(after - before, drawn_after - drawn_before)
