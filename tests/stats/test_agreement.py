import numpy as np
import pytest
from statsmodels.stats import inter_rater

from cdp.stats.agreement import fleiss_kappa


def test_fleiss_kappa_agrees_with_statsmodels():
    random = np.random.default_rng(3)
    for _ in range(30):
        subjects, raters, categories = random.integers([10, 2, 2], [80, 6, 4])
        truth = random.integers(0, categories, (subjects, 1))
        noise = random.integers(0, categories, (subjects, raters))
        ratings = np.where(random.random(noise.shape) < 0.7, truth, noise)
        ours = fleiss_kappa(ratings.astype(str).tolist())
        assert ours.value == pytest.approx(inter_rater.fleiss_kappa(inter_rater.aggregate_raters(ratings)[0]))
        assert ours.low < ours.value < ours.high


def test_copies_within_a_cluster_do_not_narrow_the_interval():
    ratings = [["a", "a"]] * 15 + [["b", "b"]] * 10 + [["a", "b"]] * 5
    independent, clustered = fleiss_kappa(ratings * 6), fleiss_kappa(ratings * 6, list(range(30)) * 6)
    assert clustered.high - clustered.low > 2 * (independent.high - independent.low)


def test_with_no_shared_rows_agreement_is_undefined():
    assert "two people" in fleiss_kappa([["a"], ["b"]]).undefined_because
