from itertools import combinations

import numpy as np
import pytest

from datasets.similarity.neighbours import close_pairs


def unit_rows(count):
    rows = np.random.default_rng(1).standard_normal((count, 3))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_every_close_pair_with_a_new_row_is_listed_once():
    rows, new = unit_rows(40), [30, 2, 17, 5, 39]
    expected = [
        (low, high)
        for low, high in combinations(range(40), 2)
        if rows[low] @ rows[high] >= 0.5 and {low, high} & set(new)
    ]
    assert sorted(pair[:2] for pair in close_pairs(rows, new, 0.5, most_each=40)) == expected


def test_only_the_nearest_are_kept():
    rows = unit_rows(40)
    nearest = sorted(rows[:39] @ rows[39], reverse=True)[:2]
    assert [pair[2] for pair in close_pairs(rows, [39], 0, most_each=2)] == pytest.approx(nearest)


def test_thousands_of_copies_give_a_few_pairs_each():
    rows = np.repeat(unit_rows(1).astype(np.float32), 2500, axis=0)
    pairs = close_pairs(rows, range(2500), 1.0, most_each=1)
    assert [high for _, high, _ in pairs] == list(range(1, 2500))
    assert max(cosine for _, _, cosine in pairs) <= 1


def test_no_rows_give_no_pairs():
    assert close_pairs(unit_rows(0), [], 0.85) == []
