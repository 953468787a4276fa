"""Corrects the local model's readings by an item's labels, leaving out each response and its duplicates.

Each criterion has its own ridge regression on the model's state. Every setting is a constant, so no label can
reach its own response through a tuned value.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from cdp.local.processor import in_slices
from cdp.local.tasks import Reading
from datasets.content import CORRECT, INCORRECT

# Runs record this. Raise it with any change here that can alter a verdict.
VERSION = "1"

MINIMUM_OF_EACH = 5
# Keeps the time and memory of a fit within bounds.
MOST_EXAMPLES = 1500
RIDGE = 0.1
# A margin of this size counts as fairly sure.
SURE_MARGIN = 3.0

# For each response, a reading of each criterion.
Readings = Sequence[Sequence[Reading]]


class CriterionFit:
    """What the labels add to one criterion's readings."""

    def __init__(self, readings: Sequence[Reading], targets: np.ndarray, groups: Sequence[int]) -> None:
        states = _states(readings)
        self._centre = states.mean(axis=0)
        self._spread = states.std(axis=0) + 0.01
        self._examples = self._standardised(states)

        self._inverse = np.linalg.inv(self._likeness(readings) + RIDGE * np.eye(len(targets)))
        self._weights = self._inverse @ (targets - _beliefs(readings))
        self._rows_of: dict[int, list[int]] = defaultdict(list)
        for row, group in enumerate(groups):
            self._rows_of[group].append(row)

    def belief(self, reading: Reading, left_out: int) -> float:
        """From about -1 for unmet to about 1 for met, by a fit without this group's labels."""
        weights = self._weights
        if own := self._rows_of.get(left_out):
            # This gives exactly the weights of a fresh fit without those rows.
            weights = weights - self._inverse[:, own] @ np.linalg.solve(
                self._inverse[own][:, own], weights[own]
            )
        return float((_beliefs([reading]) + self._likeness([reading]) @ weights)[0])

    def _likeness(self, readings: Sequence[Reading]) -> np.ndarray:
        # The 1 lets the labels move the cut for every response alike.
        return (self._standardised(_states(readings)) @ self._examples.T).astype(float) + 1

    def _standardised(self, states: np.ndarray) -> np.ndarray:
        return (states - self._centre) / self._spread / states.shape[1] ** 0.5


@dataclass(frozen=True)
class LabelFit:
    """What the labels taught. It holds no text, so it may outlive an erasure in memory."""

    criteria: list[CriterionFit]


def cross_fit(
    readings: Readings, labels: Sequence[str], groups: Sequence[Hashable]
) -> tuple[LabelFit | None, np.ndarray]:
    """The fit, and whether each response meets each criterion. With too few labels there is no fit.

    Duplicates share a group. A response whose label is "" is judged, but teaches nothing.
    """
    labelled = [row for row, label in enumerate(labels) if label]
    correct = {groups[row] for row in labelled if labels[row] == CORRECT}
    others = {groups[row] for row in labelled if labels[row] != CORRECT}
    if min(len(correct), len(others)) < MINIMUM_OF_EACH:
        return None, apply_fit(None, readings, groups)

    examples = np.random.default_rng(0).permutation(labelled)[:MOST_EXAMPLES]
    targets = np.array([_targets(readings[row], labels[row]) for row in examples])
    keys = [hash(groups[row]) for row in examples]
    fit = LabelFit(
        [
            CriterionFit([readings[row][criterion] for row in examples], targets[:, criterion], keys)
            for criterion in in_slices(range(targets.shape[1]))
        ]
    )
    return fit, apply_fit(fit, readings, groups)


def apply_fit(fit: LabelFit | None, readings: Readings, groups_left_out: Sequence[Hashable]) -> np.ndarray:
    """Whether each response meets each criterion, by the fit less what its own group taught."""
    if fit is None:
        return np.array([[reading.margin > 0 for reading in response] for response in readings])
    return np.array(
        [
            [
                each.belief(reading, hash(group)) > 0
                for each, reading in zip(fit.criteria, response, strict=True)
            ]
            for response, group in zip(in_slices(readings), groups_left_out, strict=True)
        ]
    )


def _targets(response: Sequence[Reading], label: str) -> np.ndarray:
    """What a label says of each criterion: 1 for met and -1 for unmet."""
    if label == CORRECT:
        return np.ones(len(response))
    if label == INCORRECT:
        return -np.ones(len(response))
    # A partial response has something and misses something: probably what the model believes most, and least.
    targets = _beliefs(response)
    least_first = np.argsort([reading.margin for reading in response])
    targets[least_first[-1]] = 1
    targets[least_first[0]] = -1
    return targets


def _beliefs(readings: Sequence[Reading]) -> np.ndarray:
    return np.tanh(np.array([reading.margin for reading in readings]) / SURE_MARGIN)


def _states(readings: Sequence[Reading]) -> np.ndarray:
    return np.array([reading.state for reading in readings], np.float32)
