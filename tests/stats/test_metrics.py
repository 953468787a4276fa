import numpy as np
import pytest
from sklearn import metrics as reference

from cdp.stats.metrics import METRICS, Confusion, estimate, fpr, mcc
from cdp.stats.readiness import Targets, assess, responses_to_settle


@pytest.mark.parametrize(
    ("cells", "value", "interval", "state"),
    [
        ((45, 5, 5, 95), 0.850, (0.74, 0.92), "ready"),
        ((50, 0, 2, 98), 0.971, (0.91, 0.99), "ready"),
        ((50, 0, 0, 100), 1, (0.96, 1.00), "ready"),
        ((50, 0, 10, 90), 0.866, None, "uncertain"),
        ((43, 7, 7, 93), 0.790, None, "uncertain"),
        ((38, 12, 19, 81), 0.554, None, "not_ready"),
    ],
)
def test_the_methods_check_values(cells, value, interval, state):
    figure = estimate(mcc, Confusion(*cells))
    assert round(figure.value, 3) == value
    assert interval in (None, (round(figure.low, 2), round(figure.high, 2)))
    assert assess(Confusion(*cells), Targets()).state == state


def test_the_methods_probabilities():
    assert assess(Confusion(45, 5, 5, 95), Targets()).mcc_chance == pytest.approx(0.83, abs=0.01)
    assert assess(Confusion(50, 0, 10, 90), Targets()).fpr_chance == pytest.approx(0.51, abs=0.01)
    assert assess(Confusion(43, 7, 7, 93), Targets()).mcc_chance == pytest.approx(0.41, abs=0.01)


def simulated_runs(true_mcc, count):
    """Runs of 50 correct and 100 other responses, by a scorer with the same error rate on both."""
    rates = np.linspace(0, 0.5, 50_001)[1:]
    rate = rates[np.argmin(abs(mcc(1 - rates, rates, 2 * rates, 2 - 2 * rates) - true_mcc))]
    random = np.random.default_rng(1)
    fn, fp = random.binomial(50, rate, count), random.binomial(100, rate, count)
    return np.array([50 - fn, fn, fp, 100 - fp])


@pytest.mark.parametrize(("true_mcc", "share"), [(0.84, 0.81), (0.75, 0.19)])
def test_how_often_a_scorer_passes_the_plain_mark(true_mcc, share):
    assert np.mean(mcc(*simulated_runs(true_mcc, 100_000)) >= 0.8) == pytest.approx(share, abs=0.01)


def test_a_scorer_below_the_target_seldom_reads_ready():
    states = [assess(Confusion(*cells), Targets()).state for cells in simulated_runs(0.75, 4000).T.tolist()]
    assert states.count("ready") / len(states) == pytest.approx(0.03, abs=0.012)


@pytest.mark.parametrize("true_mcc", [0.6, 0.7, 0.8, 0.9, 0.95, 0.97, 0.985])
def test_intervals_cover_the_true_value(true_mcc):
    figures = [estimate(mcc, Confusion(*cells)) for cells in simulated_runs(true_mcc, 4000).T.tolist()]
    assert np.mean([figure.low <= true_mcc <= figure.high for figure in figures]) >= 0.93


def test_metrics_agree_with_scikit_learn():
    for cells in np.random.default_rng(2).integers(1, 60, (60, 4)).tolist():
        labels, verdicts = np.repeat([1, 1, 0, 0], cells), np.repeat([1, 0, 1, 0], cells)
        ours = {name: estimate(metric, Confusion(*cells)).value for name, metric in METRICS.items()}
        assert ours == pytest.approx(
            {
                "mcc": reference.matthews_corrcoef(labels, verdicts),
                "kappa": reference.cohen_kappa_score(labels, verdicts),
                "fpr": 1 - reference.recall_score(labels, verdicts, pos_label=0),
                "fnr": 1 - reference.recall_score(labels, verdicts),
                "accuracy": reference.accuracy_score(labels, verdicts),
            }
        )


@pytest.mark.parametrize(
    ("metric", "cells", "reason"),
    [
        (mcc, (0, 5, 0, 5), "accepted no response"),
        (mcc, (5, 0, 5, 0), "accepted every response"),
        (mcc, (0, 0, 1, 5), "no scored response is labelled correct"),
        (fpr, (4, 1, 0, 0), "every scored response is labelled correct"),
        (fpr, (0, 0, 0, 0), "was scored"),
    ],
)
def test_a_zero_denominator_is_undefined_with_its_reason(metric, cells, reason):
    figure = estimate(metric, Confusion(*cells))
    assert figure.as_json() == {"value": None, "low": None, "high": None}
    assert reason in figure.undefined_because


def test_too_few_or_unscored_responses_never_read_ready():
    assert assess(Confusion(30, 0, 0, 30), Targets()).state == "ready"
    assert assess(Confusion(29, 0, 0, 100), Targets()).state == "uncertain"
    assert assess(Confusion(100, 0, 0, 29), Targets()).state == "uncertain"
    assert assess(Confusion(50, 0, 0, 100), Targets(), unscored=1).state == "not_ready"


def test_says_how_many_more_responses_would_settle_it():
    more = responses_to_settle(Confusion(44, 6, 5, 95), Targets())
    growth = 1 + more / 150
    assert assess(Confusion(*(count * growth for count in (44, 6, 5, 95))), Targets()).state == "ready"
    assert responses_to_settle(Confusion(50, 0, 10, 90), Targets()) is None
