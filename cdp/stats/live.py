"""Whether a scorer in use has fallen below its target, judged on the latest labels of a random sample."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from cdp.stats.metrics import Confusion, draws, mcc, point_value
from cdp.stats.readiness import meets

# Older labels are dropped, or a long healthy past would hide a fall.
LATEST_LABELS = 100
# Chosen by simulation: a higher bar misses too many falls where few responses are accepted, or most.
CREDIBLE = 0.85
# Where nearly every response is of one kind, MCC is vague enough to look low with hardly an error.
FEWEST_DISAGREEMENTS = 6


def confusion_of(pairs: Iterable[tuple[bool, bool]]) -> Confusion:
    """Counts pairs of (labelled correct, accepted)."""
    counts = Counter(pairs)
    return Confusion(counts[True, True], counts[True, False], counts[False, True], counts[False, False])


def is_on_target(latest: Confusion, target: float) -> bool:
    """The plain pass mark. An undefined MCC does not pass it."""
    value = point_value(mcc, latest)
    return value is not None and meets(value, target)


@lru_cache(maxsize=4096)
def chance_below(latest: Confusion, target: float) -> float:
    """The chance that the true MCC is under the target, from the draws that give its interval."""
    return float(np.mean(mcc(*draws(latest)) < target))


def is_credibly_below(latest: Confusion, target: float) -> bool:
    if latest.fn + latest.fp < FEWEST_DISAGREEMENTS or is_on_target(latest, target):
        return False
    return chance_below(latest, target) >= CREDIBLE
