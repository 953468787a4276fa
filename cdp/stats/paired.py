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
    changed = better + worse
    # `ways` is "changed choose taken". Building each from the last is far quicker than math.comb.
    ways = 1
    ways_in_tail = 0
    for taken in range(min(better, worse) + 1):
        ways_in_tail += ways
        ways = ways * (changed - taken) // (taken + 1)
    return min(1.0, 2 * ways_in_tail / 2**changed)


def mcnemar_chi_squared(better: int, worse: int) -> float | None:
    """McNemar's statistic, with Edwards's (1948) continuity correction. None if no case changed."""
    changed = better + worse
    corrected_gap = max(0, abs(better - worse) - 1)
    return corrected_gap**2 / changed if changed else None


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm (1979): p-values adjusted for having made several comparisons."""
    smallest_first = sorted(range(len(p_values)), key=p_values.__getitem__)
    adjusted = [math.nan] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(smallest_first):
        comparisons_left = len(p_values) - rank
        highest = max(highest, min(1.0, comparisons_left * p_values[index]))
        adjusted[index] = highest
    return adjusted


class PairedRuns:
    """Compares two runs. Each case is (labelled correct, accepted before, accepted after)."""

    def __init__(self, cases: Iterable[tuple[bool, bool, bool]]) -> None:
        counts: Counter[tuple[bool, ...]] = Counter(cases)
        # Its axes are the label, the verdict before and the verdict after, each with True first.
        self._cells = np.array([counts[case] for case in product((True, False), repeat=3)]).reshape(2, 2, 2)
        self.before = Confusion(*self._cells.sum(axis=2).ravel().tolist())
        self.after = Confusion(*self._cells.sum(axis=1).ravel().tolist())

        self.fixed = counts[True, False, True] + counts[False, True, False]
        self.broken = counts[True, True, False] + counts[False, False, True]
        self.p_value = mcnemar_exact(self.fixed, self.broken)

        # Half the usual prior in each of eight cells leaves each run with the usual prior in its four.
        self._drawn = bootstrap(self._cells.ravel().astype(float), PRIOR / 2).reshape(2, 2, 2, -1)

    def change(self, metric: Metric) -> Estimate:
        """How much a metric rose, with an interval from draws that the two runs share."""
        before = point_value(metric, self.before)
        after = point_value(metric, self.after)
        if before is None or after is None:
            return Estimate(undefined_because="it is undefined in one of the runs")

        cells_before = self._drawn.sum(axis=2).reshape(4, -1)
        cells_after = self._drawn.sum(axis=1).reshape(4, -1)
        return with_interval(after - before, metric(*cells_after) - metric(*cells_before))
