"""Kernel ridge regression on the labels, leaving out each response and its duplicates.

Every setting is a constant, so no label can reach its own response through a tuned value.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from cdp.local.processor import in_slices
from cdp.text.passages import literal_tokens
from datasets.content import CORRECT, INCORRECT, PARTIAL
from scoring.engines.builtin.excerpts import Embeddings, Excerpt
from scoring.engines.builtin.likeness import LANDMARKS, SimilarityMap

MINIMUM_OF_EACH = 5
RIDGE = 0.05
# A partial response has some of what is wanted, so its words are not held wholly against others.
TARGETS = {CORRECT: 1.0, PARTIAL: -0.5, INCORRECT: -1.0}

Labelled = Sequence[tuple[Excerpt, str]]


def can_learn(labelled: Labelled) -> bool:
    correct = {excerpt.duplicate_key for excerpt, label in labelled if label == CORRECT}
    others = {excerpt.duplicate_key for excerpt, label in labelled if label != CORRECT}
    return min(len(correct), len(others)) >= MINIMUM_OF_EACH


@dataclass(frozen=True)
class Fit:
    """What the labels taught. It holds no text, so it may outlive an erasure in memory."""

    similarity: SimilarityMap
    weights: np.ndarray
    # By the hash of a duplicate key: the weights of a fit without those examples.
    weights_without: dict[int, np.ndarray]

    def correction(self, place: np.ndarray, left_out: str) -> float:
        """What the labels add to the evidence at this place, without the examples that have this key."""
        return float(place @ self.weights_without.get(hash(left_out), self.weights))


def learn(
    priors: dict[Excerpt, float], labelled: Labelled, embeddings: Embeddings
) -> tuple[Fit, dict[Excerpt, np.ndarray]]:
    """Fits the labels. Also returns each excerpt's place on the fit's map, which is costly to find again."""
    targets = _targets(labelled)
    examples = list(targets)
    excerpts = sorted(priors)
    drawn = np.random.default_rng(0).permutation(len(examples))[:LANDMARKS]
    similarity = SimilarityMap([examples[index] for index in drawn], embeddings)
    places = dict(zip(excerpts, similarity.place(excerpts, embeddings), strict=True))

    known = np.array([places[example] for example in examples])
    gaps = np.array([targets[example] - priors[example] for example in examples])
    influence = known @ np.linalg.inv(known.T @ known + RIDGE * np.eye(known.shape[1]))
    weights = gaps @ influence
    residuals = gaps - known @ weights

    weights_without = {}
    for key, own in in_slices(_rows_by_duplicate_key(examples).items()):
        # Woodbury's identity gives exactly the weights of a fresh fit without these examples.
        unseen = np.linalg.solve(np.eye(len(own)) - influence[own] @ known[own].T, residuals[own])
        weights_without[hash(key)] = weights - unseen @ influence[own]
    return Fit(similarity, weights, weights_without), places


def _targets(labelled: Labelled) -> dict[Excerpt, float]:
    """What each example should score.

    Retyped copies are one example. "x < 2" and "x > 2" are left out together, but teach separately.
    """
    copies = defaultdict(list)
    for excerpt, label in in_slices(sorted(labelled)):
        operators = tuple(token for token in literal_tokens(excerpt.text) if not token.isalnum())
        copies[excerpt.duplicate_key, operators].append((excerpt, TARGETS[label]))
    return {group[0][0]: fmean(target for _, target in group) for group in copies.values()}


def _rows_by_duplicate_key(excerpts: Sequence[Excerpt]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, excerpt in enumerate(excerpts):
        rows[excerpt.duplicate_key].append(row)
    return rows
