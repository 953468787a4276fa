"""Agreement between a scorer and people's labels, with "correct" as the positive class."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

DRAWS = 10_000
# A quarter of a response in every cell gives a perfect run an interval with width, and keeps coverage
# near 95% where the plain percentile bootstrap falls to 86%.
PRIOR = 0.25


class Confusion(NamedTuple):
    tp: int = 0
    fn: int = 0
    fp: int = 0
    tn: int = 0

    @property
    def correct(self) -> int:
        return self.tp + self.fn

    @property
    def others(self) -> int:
        return self.fp + self.tn

    @property
    def total(self) -> int:
        return sum(self)

    @property
    def mcc(self) -> "Estimate":
        return estimate(mcc, self)

    @property
    def fpr(self) -> "Estimate":
        return estimate(fpr, self)


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval, or the reason that there is none."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    undefined_because: str = ""

    def as_json(self) -> dict[str, float | None]:
        return {"value": self.value, "low": self.low, "high": self.high}


def mcc(tp: Floats, fn: Floats, fp: Floats, tn: Floats) -> Floats:
    """Matthews (1975): the correlation between verdicts and labels."""
    accepted, rejected = tp + fp, tn + fn
    correct, others = tp + fn, tn + fp
    covariance = tp * tn - fp * fn
    return covariance / np.sqrt(accepted * correct * others * rejected)


def kappa(tp: Floats, fn: Floats, fp: Floats, tn: Floats) -> Floats:
    """Cohen (1960): agreement beyond chance, in its closed form for two classes."""
    accepted, rejected = tp + fp, tn + fn
    correct, others = tp + fn, tn + fp
    agreement_beyond_chance = 2 * (tp * tn - fp * fn)
    disagreement_by_chance = accepted * others + correct * rejected
    return agreement_beyond_chance / disagreement_by_chance


def fpr(tp: Floats, fn: Floats, fp: Floats, tn: Floats) -> Floats:
    """The share of responses that are not correct which were accepted."""
    return fp / (fp + tn)


def fnr(tp: Floats, fn: Floats, fp: Floats, tn: Floats) -> Floats:
    """The share of correct responses that were rejected."""
    return fn / (fn + tp)


def accuracy(tp: Floats, fn: Floats, fp: Floats, tn: Floats) -> Floats:
    return (tp + tn) / (tp + fn + fp + tn)


Metric = Callable[[Floats, Floats, Floats, Floats], Floats]
METRICS: dict[str, Metric] = {"mcc": mcc, "kappa": kappa, "fpr": fpr, "fnr": fnr, "accuracy": accuracy}
RATES = ("fpr", "fnr", "accuracy")
METRIC_NAMES = {
    "mcc": "Agreement (MCC)",
    "fpr": "Wrongly accepted (FPR)",
    "kappa": "Kappa",
    "fnr": "Wrongly rejected (FNR)",
    "accuracy": "Accuracy",
}


def bootstrap(counts: Floats, prior: float = PRIOR) -> Floats:
    """Rubin (1981), the Bayesian bootstrap: a row for each cell, and a column for each seeded draw."""
    return np.random.default_rng(0).dirichlet(counts + prior, DRAWS).T


@lru_cache(maxsize=64)
def draws(confusion: Confusion) -> Floats:
    return bootstrap(np.array(confusion, dtype=float))


@lru_cache(maxsize=4096)
def point_value(metric: Metric, confusion: Confusion) -> float | None:
    with np.errstate(invalid="ignore"):
        value = float(metric(*np.array(confusion, dtype=float)))
    return None if np.isnan(value) else value


def with_interval(value: float, drawn: Floats) -> Estimate:
    """A figure with the middle 95% of its draws."""
    low, high = np.quantile(drawn, [0.025, 0.975])
    # The prior pulls every draw off a perfect score, and an interval should hold its own figure.
    return Estimate(value, min(float(low), value), max(float(high), value))


def exact_rate(share: float, size: float) -> Estimate:
    """Clopper and Pearson (1934), for a share of `size` independent cases."""
    from scipy.special import betaincinv  # Slow to import, and most commands give no rate.

    yes = share * size
    no = size - yes
    low = float(betaincinv(yes, no + 1, 0.025)) if yes else 0.0
    high = float(betaincinv(yes + 1, no, 0.975)) if no else 1.0
    return Estimate(share, low, high)


@lru_cache(maxsize=4096)
def estimate(metric: Metric, confusion: Confusion) -> Estimate:
    """A metric with its interval. A rate's is exact, since the bootstrap's is too narrow near zero."""
    value = point_value(metric, confusion)
    if value is None:
        return Estimate(undefined_because=_why_undefined(confusion))

    denominators: dict[Metric, int] = {
        fpr: confusion.others,
        fnr: confusion.correct,
        accuracy: confusion.total,
    }
    if metric in denominators:
        return exact_rate(value, denominators[metric])
    return with_interval(value, metric(*draws(confusion)))


def _why_undefined(confusion: Confusion) -> str:
    if not confusion.total:
        return "no such response was scored"
    if not confusion.correct:
        return "no scored response is labelled correct"
    if not confusion.others:
        return "every scored response is labelled correct"
    return f"the scorer accepted {'every' if confusion.tp else 'no'} response"
