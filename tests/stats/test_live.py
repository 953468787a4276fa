"""The rule that says a scorer in use is credibly below its target."""

import pytest
from sklearn.metrics import matthews_corrcoef

from cdp.stats.live import is_credibly_below
from cdp.stats.metrics import Confusion
from tests.stats.falls import alerts, caught, even, leaning


@pytest.mark.parametrize(
    ("cells", "is_below"),
    [
        ((0, 0, 0, 0), False),
        ((47, 3, 2, 48), False),
        ((44, 6, 5, 45), False),
        ((41, 9, 9, 41), True),
        # Half wrong needs no more than one sample.
        ((5, 5, 5, 5), True),
        # All correct and all accepted has no MCC, and nothing wrong with it.
        ((100, 0, 0, 0), False),
        ((98, 1, 1, 0), False),
        # Accepting everything has no MCC either.
        ((50, 0, 50, 0), True),
    ],
)
def test_only_clear_evidence_raises_the_alert(cells, is_below):
    assert is_credibly_below(Confusion(*cells), 0.80) == is_below


def test_the_simulated_scorers_have_the_mcc_that_they_claim():
    healthy = even(0.9, 0.3)
    for shares in (even(0.65, 0.3), *(leaning(healthy, 0.65, lenient=way) for way in (True, False))):
        assert matthews_corrcoef([1, 1, 0, 0], [1, 0, 1, 0], sample_weight=shares) == pytest.approx(0.65)


@pytest.mark.parametrize("history", [0, 1000])
def test_a_fall_from_090_to_065_is_caught_within_100_labels(history):
    assert caught(even(0.90), even(0.65), history=history, runs=300, seed=7) >= 0.80


def test_a_healthy_scorer_is_seldom_doubted_in_a_year_of_weekly_looks():
    assert alerts([(even(0.90), 1000)], runs=300, seed=8).any(axis=1).mean() <= 0.10
