"""A simulated scorer in use: weekly samples are labelled, and the alert's rule looks after each."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq

from cdp.stats.live import LATEST_LABELS, is_credibly_below
from cdp.stats.metrics import Confusion, mcc

TARGET = 0.80
WEEKLY = 20

# The chances of TP, FN, FP and TN.
Shares = tuple[float, float, float, float]


def even(true_mcc: float, accepted: float = 0.5) -> Shares:
    """A scorer that errs as often each way."""
    wrong = (1 - true_mcc) * accepted * (1 - accepted)
    return accepted - wrong, wrong, wrong, 1 - accepted - wrong


def leaning(start: Shares, true_mcc: float, *, lenient: bool) -> Shares:
    """The same students, and a scorer that now only accepts more wrongly, or only rejects more wrongly."""
    tp, fn, fp, tn = start

    def moved(share: float) -> Shares:
        if lenient:
            return tp, fn, fp + tn * share, tn * (1 - share)
        return tp * (1 - share), fn + tp * share, fp, tn

    return moved(brentq(lambda share: mcc(*moved(share)) - true_mcc, 0, 0.9))


def alerts(periods: Sequence[tuple[Shares, int]], runs: int, seed: int) -> np.ndarray:
    """Whether the alert shows, with a row for each run and a column for each week's look.

    Each period is a scorer and how many labels it lasts for.
    """
    dice = np.random.default_rng(seed)
    weeks = [dice.multinomial(WEEKLY, shares, (runs, labels // WEEKLY)) for shares, labels in periods]
    so_far = np.concatenate(weeks, axis=1).cumsum(axis=1)

    kept = LATEST_LABELS // WEEKLY
    latest = so_far.copy()
    latest[:, kept:] -= so_far[:, :-kept]

    tables, places = np.unique(latest.reshape(-1, 4), axis=0, return_inverse=True)
    shown = np.array([is_credibly_below(Confusion(*table), TARGET) for table in tables.tolist()])
    return shown[places].reshape(latest.shape[:2])


def caught(healthy: Shares, fallen: Shares, *, history: int, runs: int, seed: int) -> float:
    """The share of runs with an alert within 100 labels of the fall. One from before it does not count."""
    shown = alerts([(healthy, history), (fallen, 100)], runs, seed)
    return float(shown[:, history // WEEKLY :].any(axis=1).mean())
