import numpy as np
import pytest

from datasets.similarity.projection import project


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_identical_rows_sit_in_the_middle(count):
    assert np.array_equal(project(np.full((count, 16), 0.1, dtype=np.float32)), np.full((count, 2), 0.5))


def test_two_rows_sit_at_either_end():
    assert project(np.eye(2, 16)).tolist() == [[0, 0.5], [1, 0.5]]


def test_groups_land_apart_and_in_the_same_place_each_time():
    rows = np.random.default_rng(1).standard_normal((60, 32))
    rows[30:] += 4
    places = project(rows)
    assert places[:30, 0].max() < 0.3 < 0.7 < places[30:, 0].min()
    assert (places.min(), places.max()) == (0, 1)
    assert np.array_equal(places, project(rows))
