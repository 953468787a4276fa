"""Agreement among people."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import product

import numpy as np

from cdp.stats.metrics import PRIOR, Estimate, Floats, with_interval

DRAWS = 1000


def fleiss_kappa(ratings: Sequence[Sequence[str]], clusters: Sequence[Hashable] | None = None) -> Estimate:
    """Fleiss (1971), over the subjects that have two ratings or more.

    The interval is a Bayesian bootstrap. Subjects in one cluster, such as a conversation, are drawn together.
    """
    categories = sorted({value for subject in ratings if len(subject) > 1 for value in subject})
    if len(categories) < 2:
        reason = (
            "everyone gave the same one label" if categories else "nothing has been labelled by two people"
        )
        return Estimate(undefined_because=reason)
    totals: dict[Hashable, Floats] = {}
    for subject, cluster in zip(ratings, clusters or range(len(ratings)), strict=True):
        if len(subject) > 1:
            totals[cluster] = totals.get(cluster, 0) + _terms(subject, categories)
    # Clusters with the same totals share a row, so that the draws do not grow with the data.
    alike = Counter(tuple(terms) for terms in totals.values())
    imagined = [_terms(pair, categories) for pair in product(categories, repeat=2)]
    rows = np.array([*alike, *imagined])
    observed = np.array([*alike.values(), *[0] * len(imagined)], dtype=float)
    weights = np.random.default_rng(0).dirichlet(np.where(observed, observed, PRIOR), DRAWS)
    return with_interval(float(_kappa(observed @ rows)), _kappa(weights @ rows))


def _terms(subject: Sequence[str], categories: list[str]) -> Floats:
    """One subject, the share of its pairs of raters who agree, and its count in each category."""
    counts = [subject.count(category) for category in categories]
    agreeing = sum(count * (count - 1) for count in counts) / (len(subject) * (len(subject) - 1))
    return np.array([1, agreeing, *counts], dtype=float)


def _kappa(totals: Floats) -> Floats:
    counts = totals[..., 2:]
    chance = ((counts / counts.sum(axis=-1, keepdims=True)) ** 2).sum(axis=-1)
    return (totals[..., 1] / totals[..., 0] - chance) / (1 - chance)
