from itertools import product

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from cdp.stats.clusters import rate, weighted_rate
from cdp.stats.metrics import Confusion, accuracy, estimate, fnr, fpr, mcc
from cdp.stats.readiness import Targets, assess

LOW_RATES = list(product([0.01, 0.02, 0.05, 0.1, 0.2], [30, 60, 150, 300]))


def bounds(figure):
    return figure.low, figure.high


def coverage(figures, truth):
    return np.mean([figure.low <= truth <= figure.high for figure in figures])


def test_no_wrong_acceptance_in_thirty_allows_nearly_twelve_percent():
    assert bounds(estimate(fpr, Confusion(30, 0, 0, 30))) == pytest.approx((0, 0.116), abs=0.0005)


def test_plain_rates_agree_with_statsmodels():
    for tp, fn, fp, tn in [*np.random.default_rng(2).integers(1, 60, (20, 4)).tolist(), (9, 0, 7, 0)]:
        counts = {fpr: (fp, fp + tn), fnr: (fn, tp + fn), accuracy: (tp + tn, tp + fn + fp + tn)}
        for metric, (count, size) in counts.items():
            ours = estimate(metric, Confusion(tp, fn, fp, tn))
            assert bounds(ours) == pytest.approx(proportion_confint(count, size, method="beta"))


@pytest.mark.parametrize(("truth", "size"), LOW_RATES)
def test_low_rates_are_covered(truth, size):
    counts = np.random.default_rng(0).binomial(size, truth, 10_000).tolist()
    assert coverage([estimate(fpr, Confusion(0, 0, fp, size - fp)) for fp in counts], truth) >= 0.95


@pytest.mark.parametrize(("truth", "size"), LOW_RATES)
def test_low_rates_over_conversations_are_covered(truth, size):
    """Conversations of 1 to 5 cases, each with a rate of its own, so that its cases correlate at 0.3."""
    random = np.random.default_rng(0)
    conversations = np.repeat(range(size // 3), np.resize([1, 2, 3, 4, 5], size // 3))
    spread = 1 / 0.3 - 1
    own_rates = random.beta(truth * spread, (1 - truth) * spread, (1000, size // 3))
    samples = random.random((1000, size)) < own_rates[:, conversations]
    figures = [rate(zip(conversations.tolist(), hints, strict=True)) for hints in samples.tolist()]
    assert coverage(figures, truth) >= 0.92


@pytest.mark.parametrize("hints", [0, 1, 7, 30])
def test_conversations_of_one_case_get_the_plain_interval(hints):
    figure = rate((case, case < hints) for case in range(30))
    assert bounds(figure) == pytest.approx(proportion_confint(hints, 30, method="beta"))


def test_a_weighted_rate_agrees_with_a_cluster_robust_regression():
    random = np.random.default_rng(1)
    conversations = np.repeat(range(40), 4)
    hints = (random.random(160) < random.beta(0.4, 1.2, 40)[conversations]).astype(float)
    weights = random.choice([10, 30], 160)
    fit = sm.WLS(hints, np.ones(160), weights).fit(cov_type="cluster", cov_kwds={"groups": conversations})
    share = fit.params[0]
    design_effect = fit.bse[0] ** 2 / (share * (1 - share) / 159)
    size = 160 / design_effect * (stats.t.ppf(0.975, 159) / stats.t.ppf(0.975, 39)) ** 2

    ours = weighted_rate(zip(conversations, hints, weights, strict=True))
    assert ours.value == pytest.approx(share)
    assert bounds(ours) == pytest.approx(proportion_confint(share * size, size, method="beta"))


def test_with_no_hint_each_conversation_counts_once():
    assert rate((case // 3, False) for case in range(90)).high == pytest.approx(0.116, abs=0.0005)
    assert rate([("only", True), ("only", False)]).high > 0.99
    assert rate([]).undefined_because


@pytest.mark.parametrize("others", [30, 40, 100, 300])
def test_readiness_never_contradicts_the_figures_beside_it(others):
    targets = Targets()
    for fn, fp in product([0, 3, 8], range(others // 4)):
        confusion = Confusion(50 - fn, fn, fp, others - fp)
        readiness = assess(confusion, targets)
        agreement = estimate(mcc, confusion)
        accepted = estimate(fpr, confusion)
        if readiness.state == "ready":
            assert agreement.value >= targets.mcc and accepted.value <= targets.fpr
        if agreement.high < targets.mcc or accepted.low > targets.fpr:
            assert readiness.state == "not_ready"
        if agreement.low > targets.mcc and accepted.high < targets.fpr:
            assert readiness.state == "ready"
        if accepted.low < targets.fpr < accepted.high:
            assert 0.025 <= readiness.fpr_chance <= 0.975
