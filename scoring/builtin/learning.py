"""Kernel ridge regression on the labels, leaving out each response and its duplicates.

Every setting is a constant, so no label can reach its own response through a tuned value.
"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from datasets.content import CORRECT, INCORRECT, PARTIAL
from scoring.builtin.likeness import LANDMARKS, coordinates
from scoring.builtin.reading import Embeddings, Reading
from scoring.builtin.text import tokens

MINIMUM_OF_EACH = 5
RIDGE = 0.05
# A partial response has some of what is wanted, so its words are not held wholly against others.
TARGETS = {CORRECT: 1.0, PARTIAL: -0.5, INCORRECT: -1.0}

Labelled = Sequence[tuple[Reading, str]]


def can_learn(labelled: Labelled) -> bool:
    correct = {reading.duplicate_key for reading, label in labelled if label == CORRECT}
    others = {reading.duplicate_key for reading, label in labelled if label != CORRECT}
    return min(len(correct), len(others)) >= MINIMUM_OF_EACH


def predict(priors: dict[Reading, float], labelled: Labelled, embeddings: Embeddings) -> dict[Reading, float]:
    """Each reading's prior, corrected by a fit without its duplicates. Above 0 is complete."""
    targets = _targets(labelled)
    examples = list(targets)
    readings = sorted(priors)
    row_of = {reading: row for row, reading in enumerate(readings)}
    drawn = np.random.default_rng(0).permutation(len(examples))[:LANDMARKS]
    landmarks = [examples[index] for index in drawn]
    features = np.column_stack([coordinates(readings, landmarks, embeddings), np.ones(len(readings))])

    known = features[[row_of[example] for example in examples]]
    gaps = np.array([targets[example] - priors[example] for example in examples])
    influence = known @ np.linalg.inv(known.T @ known + RIDGE * np.eye(known.shape[1]))
    weights = gaps @ influence
    residuals = gaps - known @ weights

    corrections = features @ weights
    rows_of = _rows_by_duplicate_key(readings)
    for key, own in _rows_by_duplicate_key(examples).items():
        # Woodbury's identity gives exactly the weights of a fresh fit without these examples.
        unseen = np.linalg.solve(np.eye(len(own)) - influence[own] @ known[own].T, residuals[own])
        corrections[rows_of[key]] = features[rows_of[key]] @ (weights - unseen @ influence[own])
    return {reading: priors[reading] + float(corrections[row]) for reading, row in row_of.items()}


def _targets(labelled: Labelled) -> dict[Reading, float]:
    """Retyped copies are one example. "x < 2" and "x > 2" are left out together, but teach separately."""
    copies = defaultdict(list)
    for reading, label in sorted(labelled):
        operators = tuple(token for token in tokens(reading.text) if not token.isalnum())
        copies[reading.duplicate_key, operators].append((reading, TARGETS[label]))
    return {group[0][0]: fmean(target for _, target in group) for group in copies.values()}


def _rows_by_duplicate_key(readings: Sequence[Reading]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, reading in enumerate(readings):
        rows[reading.duplicate_key].append(row)
    return rows
