"""Laying embeddings out on a flat map."""

import numpy as np

# Any spread below this is rounding error, which must not be stretched across the map.
_NO_SPREAD = 1e-5


def project(vectors: np.ndarray) -> np.ndarray:
    """Each row's place on the first two principal components, scaled to fill 0..1.

    Along an axis on which the rows do not differ, they all sit in the middle.
    """
    places = np.full((len(vectors), 2), 0.5)
    if len(vectors) < 2:
        return places
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    for axis, direction in enumerate(np.linalg.svd(centred, full_matrices=False).Vh[:2]):
        scores = centred @ direction
        if np.ptp(scores) > _NO_SPREAD:
            # A component's sign is arbitrary; fixing it keeps the map from flipping as rows are added.
            scores = scores if scores[0] <= 0 else -scores
            places[:, axis] = (scores - scores.min()) / np.ptp(scores)
    return places
