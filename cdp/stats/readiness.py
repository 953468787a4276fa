"""Whether a scorer's true agreement is likely to meet the targets."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from cdp.stats.metrics import Confusion, Estimate, Floats, bootstrap, draws, estimate, fpr, mcc

State = Literal["ready", "uncertain", "not_ready"]

LIKELY = 0.8
UNLIKELY = 0.2
FEWEST_PER_SIDE = 30
_GROWTH_TRIED = (1.1, 1.25, 1.5, 2, 3, 4, 6, 10)


class Targets(NamedTuple):
    mcc: float = 0.80
    fpr: float = 0.10
    kappa: float = 0.81

    def decide_like(self, other: "Targets") -> bool:
        """Whether both give the same readiness, in which kappa has no say."""
        return (self.mcc, self.fpr) == (other.mcc, other.fpr)


def meets(value: float, target: float, *, lower_is_better: bool = False) -> bool:
    """The plain pass mark. Rounded, so that a figure exactly on its target passes."""
    margin = round(value - target, 12)
    return margin <= 0 if lower_is_better else margin >= 0


@dataclass(frozen=True)
class Assessment:
    state: State
    mcc_chance: float
    fpr_chance: float
    too_few: bool


@lru_cache(maxsize=4096)
def assess(confusion: Confusion, targets: Targets, unscored: int = 0) -> Assessment:
    """Judges readiness by the chance that the true MCC and FPR each meet their target."""
    mcc_chance, fpr_chance = _chances(draws(confusion), targets)
    fpr_chance = _no_surer_than(estimate(fpr, confusion), targets.fpr, fpr_chance)
    too_few = min(confusion.correct, confusion.others) < FEWEST_PER_SIDE

    state = _state(mcc_chance, fpr_chance)
    if unscored:
        state = "not_ready"
    elif state == "ready" and too_few:
        state = "uncertain"
    return Assessment(state, mcc_chance, fpr_chance, too_few)


@lru_cache(maxsize=1024)
def responses_to_settle(confusion: Confusion, targets: Targets) -> int | None:
    """About how many more like these would settle it; None if ten times as many would not."""
    counts = np.array(confusion, dtype=float)
    for growth in _GROWTH_TRIED:
        if _state(*_chances(bootstrap(counts * growth), targets)) != "uncertain":
            return 10 * math.ceil(confusion.total * (growth - 1) / 10)
    return None


def _chances(drawn: Floats, targets: Targets) -> tuple[float, float]:
    """The shares of the draws that meet the MCC target, and the FPR target."""
    meets_mcc = mcc(*drawn) >= targets.mcc
    meets_fpr = fpr(*drawn) <= targets.fpr
    return float(np.mean(meets_mcc)), float(np.mean(meets_fpr))


def _no_surer_than(interval: Estimate, target: float, chance: float) -> float:
    """Keeps a chance within 2.5% and 97.5% while the rate's wider, exact interval spans the target."""
    if interval.low is None or interval.high is None or not interval.low < target < interval.high:
        return chance
    return min(max(chance, 0.025), 0.975)


def _state(mcc_chance: float, fpr_chance: float) -> State:
    weakest = min(mcc_chance, fpr_chance)
    if weakest >= LIKELY:
        return "ready"
    return "not_ready" if weakest <= UNLIKELY else "uncertain"
