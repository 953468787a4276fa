"""The figures that automated scorers are usually judged by, after Williamson, Xi and Breyer (2012)."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from cdp.stats.agreement import fleiss, fleiss_terms
from cdp.stats.clusters import DRAWS
from cdp.stats.metrics import PRIOR, Confusion, Estimate, Floats, draws, kappa, point_value, with_interval

LEAST_AGREEMENT = 0.70
LARGEST_GAP = 0.10
LARGEST_SMD = 0.15


def smd(tp: Floats, fn: Floats, fp: Floats, tn: Floats, *, size: int) -> Floats:
    """The scorer's mean less the people's, over the pooled standard deviation of their 0/1 scores."""
    total = tp + fn + fp + tn
    scorer_mean = (tp + fp) / total
    people_mean = (tp + fn) / total
    pooled_variance = (scorer_mean * (1 - scorer_mean) + people_mean * (1 - people_mean)) / 2
    # A sample's variance divides by one less than its size.
    return (scorer_mean - people_mean) / np.sqrt(pooled_variance * size / (size - 1))


def smd_value(cells: Confusion) -> float | None:
    """The standardised mean difference. None if neither side's scores vary."""
    if max(cells) == cells.total:
        return None
    return point_value(partial(smd, size=cells.total), cells)


def smd_estimate(cells: Confusion) -> Estimate:
    value = smd_value(cells)
    if value is None:
        reason = "neither the labels nor the verdicts vary" if cells.total else "no such response was scored"
        return Estimate(undefined_because=reason)
    return with_interval(value, smd(*draws(cells), size=cells.total))


class Votes(NamedTuple):
    """Responses on which as many raters said yes and no, and the scorer said the same."""

    yes: int
    no: int
    accepted: bool
    size: int


class RaterKappas(NamedTuple):
    """Agreement on the same responses, each of which has two raters or more."""

    responses: int
    among_people: Estimate
    with_scorer: Estimate
    gap: Estimate


def rater_kappas(votes: Sequence[Votes]) -> RaterKappas:
    """Fleiss' kappa among raters, Cohen's between a rater and the scorer, and the first less the second.

    The scorer is held against each rater in turn. Their majority errs less than any one of them, so
    agreeing with it is an easier task than the raters are set.
    """
    responses = sum(each.size for each in votes)
    if not responses:
        undefined = Estimate(undefined_because="no response has been labelled by two people")
        return RaterKappas(0, undefined, undefined, undefined)

    # The prior has two raters and the scorer say each thing that they could, which is worth one response.
    imagined = [
        Votes(first + second, 2 - first - second, bool(accepted), 0)
        for first, second, accepted in product((0, 1), repeat=3)
    ]
    terms = np.array([_terms(each) for each in (*votes, *imagined)])
    sizes = np.array([each.size for each in (*votes, *imagined)])
    weights = np.random.default_rng(0).dirichlet(np.where(sizes, sizes, PRIOR / 2), DRAWS)

    with np.errstate(invalid="ignore", divide="ignore"):
        values = _kappas(*(sizes @ terms))
    figures = [
        with_interval(float(value), drawn)
        if np.isfinite(value)
        else Estimate(undefined_because="everyone gave the same one label")
        for value, drawn in zip(values, _kappas(*(weights @ terms).T), strict=True)
    ]
    return RaterKappas(responses, *figures)


def _terms(votes: Votes) -> list[float]:
    """A response's terms for Fleiss' kappa, and then its share of each cell, so that it counts once."""
    yes, no, accepted, _ = votes
    cells = (yes, 0, no, 0) if accepted else (0, yes, 0, no)
    return [*fleiss_terms([yes, no]), *(count / (yes + no) for count in cells)]


def _kappas(*totals: Floats) -> tuple[Floats, Floats, Floats]:
    among_people = fleiss(*totals[:4])
    with_scorer = kappa(*totals[4:])
    return among_people, with_scorer, among_people - with_scorer
