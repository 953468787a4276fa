"""Seeded runs of a scorer whose errors are known, for the tests and the benchmark of fairness."""

from typing import NamedTuple

import numpy as np

from cdp.stats.fairness import GroupCounts, compare_groups
from cdp.stats.metrics import Confusion


class Simulated(NamedTuple):
    responses: int
    # Each heading's shares. The first heading's groups run from 70% correct down to 30%.
    headings: tuple[tuple[float, ...], ...]
    fnr: float = 0.1
    fpr: float = 0.05
    # For the first heading's last group, if the scorer is unfair to it.
    unfair_fnr: float | None = None


TWO = ((0.7, 0.3),)
FOUR = ((0.5, 0.25, 0.15, 0.1),)
ELEVEN = (*FOUR, (0.5, 0.5), (0.4, 0.3, 0.15, 0.1, 0.05))
TWENTY = ((0.05,) * 20,)


def simulate(simulated, runs):
    """Yields each run's groups."""
    dice = np.random.default_rng(simulated.responses)
    count = len(simulated.headings[0])
    for _ in range(runs):
        places = [dice.choice(len(shares), simulated.responses, p=shares) for shares in simulated.headings]
        is_correct = dice.random(simulated.responses) < np.linspace(0.7, 0.3, count)[places[0]]
        fnr = np.where(places[0] == count - 1, simulated.unfair_fnr or simulated.fnr, simulated.fnr)
        is_wrong = dice.random(simulated.responses) < np.where(is_correct, fnr, simulated.fpr)
        cell = np.where(is_correct, 0 + is_wrong, 3 - is_wrong)

        yield compare_groups(
            GroupCounts(str(heading), str(value), _cells(cell[place == value]), _cells(cell[place != value]))
            for heading, place in enumerate(places)
            for value in np.unique(place)
        )


def _cells(cell):
    return Confusion(*np.bincount(cell, minlength=4).tolist())
