"""Laying embeddings out on a flat map."""

import numpy as np

_SEARCHED_DIRECTIONS = 8
_REFINEMENTS = 12
# Any spread below this is rounding error, which must not be stretched across the map.
_NO_SPREAD = 1e-5


def project(vectors: np.ndarray) -> np.ndarray:
    """Each row's place on the first two principal components, scaled to fill 0..1.

    Along an axis on which the rows do not differ, they all sit in the middle.
    """
    places = np.full((len(vectors), 2), 0.5)
    if len(vectors) < 2:
        return places
    centred = (vectors - vectors.mean(axis=0, dtype=np.float64)).astype(np.float32)
    for axis, scores in enumerate(_principal_scores(centred)[:2]):
        if np.ptp(scores) > _NO_SPREAD:
            # A component's sign is arbitrary; fixing it keeps the map from flipping as rows are added.
            scores = scores if scores[0] <= 0 else -scores
            places[:, axis] = (scores - scores.min()) / np.ptp(scores)
    return places


def _principal_scores(centred: np.ndarray) -> np.ndarray:
    """Subspace iteration, which is far quicker than a full decomposition when few components are wanted."""
    start = np.random.default_rng(0).standard_normal((centred.shape[1], _SEARCHED_DIRECTIONS))
    directions = start.astype(np.float32)
    for _ in range(_REFINEMENTS):
        directions = np.linalg.qr(centred.T @ (centred @ directions)).Q
    reduced = centred @ directions
    return np.linalg.svd(reduced, full_matrices=False).Vh @ reduced.T
