"""Finding the rows of an embedding matrix that lie close together."""

from collections.abc import Sequence

import numpy as np

from cdp.local.processor import in_slices

# Cosines held at once: 16 MB, however many rows there are.
_BLOCK_CELLS = 4_000_000
# In float32, a row's cosine with its own copy can fall just short of 1.
_ROUNDING = 1e-6


def close_pairs(
    vectors: np.ndarray, new: Sequence[int], threshold: float, most_each: int = 5
) -> list[tuple[int, int, float]]:
    """Each new row's nearest rows at or above the threshold, as (lower index, higher index, cosine).

    Rows have unit length. A new row is compared with the old rows and with the new rows above it in
    the matrix, so no pair comes twice.
    """
    new_rows = np.unique(np.asarray(new, dtype=np.intp))
    block_size = max(1, _BLOCK_CELLS // max(1, len(vectors)))
    pairs = []
    for start in in_slices(range(0, len(new_rows), block_size)):
        block = new_rows[start : start + block_size]
        for position, cosines in enumerate(vectors[block] @ vectors.T, start):
            row = int(new_rows[position])
            cosines[new_rows[position:]] = -np.inf
            for other in _nearest(cosines, threshold, most_each):
                pairs.append((min(row, other), max(row, other), min(1.0, float(cosines[other]))))
    return pairs


def _nearest(cosines: np.ndarray, threshold: float, most: int) -> list[int]:
    close = np.flatnonzero(cosines >= threshold - _ROUNDING)
    if len(close) > most:
        close = close[np.argpartition(-cosines[close], most)[:most]]
    return close[np.lexsort((close, -cosines[close]))].tolist()
