"""Intervals for cases that come in clusters: a conversation's cases are not independent."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from operator import add

import numpy as np
from numpy.typing import NDArray

from cdp.stats.metrics import PRIOR, Estimate, Floats, exact_rate, with_interval

DRAWS = 1000


def clustered(
    cases: Iterable[tuple[Hashable, Sequence[float]]],
    statistic: Callable[..., Floats],
    imagined: Sequence[Sequence[float]] | None = None,
) -> Estimate:
    """A statistic with its interval, by Rubin's (1981) Bayesian bootstrap over clusters.

    Each case is its cluster and its terms; the statistic takes each term's total. The prior is a quarter
    of each imagined case (by default, one for each term). The interval is too narrow for a rate, which
    takes `rate` or `weighted_rate`.
    """
    totals: dict[Hashable, tuple[float, ...]] = {}
    for cluster, terms in cases:
        totals[cluster] = tuple(map(add, totals[cluster], terms) if cluster in totals else terms)
    if not totals:
        return Estimate(undefined_because="there are no such cases")

    # Clusters with the same totals share a row, so that the draws do not grow with the data.
    return from_counts(Counter(totals.values()), statistic, imagined)


def from_counts(
    alike: Mapping[tuple[float, ...], int],
    statistic: Callable[..., Floats],
    imagined: Sequence[Sequence[float]] | None = None,
) -> Estimate:
    """As `clustered`, given how many clusters have each row of totals."""
    seen = np.array(list(alike), dtype=float)
    counts = np.array(list(alike.values()), dtype=float)
    seen_totals = counts @ seen
    with np.errstate(invalid="ignore", divide="ignore"):
        value = float(statistic(*seen_totals))
    if not np.isfinite(value):
        return Estimate(undefined_because="every case falls on one side")

    imagined_rows = np.eye(seen.shape[1]) if imagined is None else np.array(imagined)
    rows = np.vstack([seen, imagined_rows])
    row_counts = [*counts, *[PRIOR] * len(imagined_rows)]
    drawn_weights = np.random.default_rng(0).dirichlet(row_counts, DRAWS)
    drawn_totals = drawn_weights @ rows
    return with_interval(value, statistic(*drawn_totals.T))


def rate(cases: Iterable[tuple[Hashable, bool]]) -> Estimate:
    """The share of cases that count, with its interval. Each is its cluster and whether it counts."""
    return weighted_rate((cluster, yes, 1) for cluster, yes in cases)


def weighted_rate(cases: Iterable[tuple[Hashable, float, float]]) -> Estimate:
    """Korn and Graubard (1998): a share's exact interval, on the independent cases that these are worth.

    Each case is its cluster, whether it counts (or a share of it), and its weight, on any scale.
    """
    numbers: dict[Hashable, int] = {}
    rows = [(numbers.setdefault(cluster, len(numbers)), *rest) for cluster, *rest in cases]
    if not rows:
        return Estimate(undefined_because="there are no such cases")

    clusters, outcomes, weights = np.array(rows, dtype=float).T
    yes = weights @ outcomes
    no = weights @ (1 - outcomes)
    share = float(yes / (yes + no))
    size = _effective_size(share, clusters.astype(int), outcomes, weights / weights.sum())
    return exact_rate(share, size)


def _effective_size(share: float, clusters: NDArray[np.int_], outcomes: Floats, weights: Floats) -> float:
    """How many independent cases these are worth. Clusters are numbered from 0, and the weights sum to 1."""
    from scipy.special import stdtrit  # Slow to import, and most commands give no rate.

    cluster_weights = np.bincount(clusters, weights).astype(float)
    cluster_count = len(cluster_weights)
    if share in (0, 1) or cluster_count == 1:
        # Nothing shows how alike a cluster's cases are, so each cluster is worth one case.
        return _kish_size(cluster_weights)

    case_count = len(weights)
    independent_variance = share * (1 - share) / (case_count - 1)
    residuals = np.bincount(clusters, weights * (outcomes - share))
    variance = cluster_count / (cluster_count - 1) * np.sum(residuals**2)
    # Clusters that happen to have the same rate must not make the cases worth more than independent ones.
    design_effect = max(variance / independent_variance, case_count / _kish_size(weights))

    # A variance from few clusters is itself unsure.
    discount = (stdtrit(case_count - 1, 0.975) / stdtrit(cluster_count - 1, 0.975)) ** 2
    return float(case_count / design_effect * discount)


def _kish_size(weights: Floats) -> float:
    """Kish (1965): how many equal weights these are worth."""
    return float(1 / np.sum(weights**2))


def cells(first: bool, second: float) -> tuple[float, float, float, float]:
    """A case's place in a table: both, first only, second only, neither. `second` may be a share."""
    return (second, 1 - second, 0, 0) if first else (0, 0, second, 1 - second)
