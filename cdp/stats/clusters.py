"""Intervals for cases that come in clusters: a conversation's cases are resampled together."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import add

import numpy as np

from cdp.stats.metrics import PRIOR, Estimate, Floats, with_interval

DRAWS = 1000


def clustered(
    cases: Iterable[tuple[Hashable, Sequence[float]]],
    statistic: Callable[..., Floats],
    imagined: Sequence[Sequence[float]] | None = None,
) -> Estimate:
    """Each case is its cluster and its terms; the statistic takes each term's total.

    A Bayesian bootstrap, with a quarter of each imagined case (by default, one for each term) as the prior.
    """
    totals: dict[Hashable, tuple[float, ...]] = {}
    for cluster, terms in cases:
        totals[cluster] = tuple(map(add, totals[cluster], terms) if cluster in totals else terms)
    if not totals:
        return Estimate(undefined_because="there are no such cases")
    # Clusters with the same totals share a row, so that the draws do not grow with the data.
    alike = Counter(totals.values())
    seen, counts = np.array(list(alike), dtype=float), np.array(list(alike.values()), dtype=float)
    with np.errstate(invalid="ignore", divide="ignore"):
        value = float(statistic(*(counts @ seen)))
    if not np.isfinite(value):
        return Estimate(undefined_because="every case falls on one side")
    prior = np.eye(seen.shape[1]) if imagined is None else np.array(imagined)
    weights = np.random.default_rng(0).dirichlet([*counts, *[PRIOR] * len(prior)], DRAWS)
    return with_interval(value, statistic(*(weights @ np.vstack([seen, prior])).T))


def rate(cases: Iterable[tuple[Hashable, bool]]) -> Estimate:
    return clustered(((cluster, (yes, not yes)) for cluster, yes in cases), lambda yes, no: yes / (yes + no))


def cells(first: bool, second: float) -> tuple[float, float, float, float]:
    """A case's place in a table: both, first only, second only, neither. `second` may be a share."""
    return (second, 1 - second, 0, 0) if first else (0, 0, second, 1 - second)
