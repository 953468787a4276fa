import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from cdp.stats.across_items import first_against_last, sign_flip_p
from cdp.stats.metrics import mcc
from cdp.stats.paired import PairedRuns, holm, mcnemar_chi_squared, mcnemar_exact


def test_the_methods_check_values():
    assert round(mcnemar_exact(8, 1), 3) == 0.039
    assert mcnemar_exact(26, 3) == pytest.approx(1.5e-5, rel=0.02)
    assert round(mcnemar_chi_squared(109, 2), 2) == 101.23
    assert (mcnemar_exact(0, 0), mcnemar_chi_squared(0, 0)) == (1, None)


def test_mcnemar_and_holm_agree_with_statsmodels():
    counts = np.random.default_rng(4).integers(0, 1500, (40, 2)).tolist()
    ours = [mcnemar_exact(*pair) for pair in counts]
    assert ours == pytest.approx([mcnemar([[0, a], [b, 0]]).pvalue for a, b in counts])
    assert holm(ours) == pytest.approx(multipletests(ours, method="holm")[1])


def test_pairing_finds_a_change_that_two_separate_intervals_would_hide():
    same = [(True, True, True)] * 40 + [(True, False, False)] * 10 + [(False, False, False)] * 80
    paired = PairedRuns(same + [(False, True, True)] * 11 + [(False, True, False)] * 9)
    assert (paired.before, paired.after) == ((40, 10, 20, 80), (40, 10, 11, 89))
    assert (paired.fixed, paired.broken) == (9, 0) and paired.change(mcc).low > 0


def test_across_items_the_test_is_one_tailed_and_one_item_gets_no_interval():
    falling = [(0.3, 0.1), (0.2, 0.1), (0.4, 0.05), (0.1, 0.08)]
    change = first_against_last(falling, lower_is_better=True)
    assert change.change.value == pytest.approx(-0.1675) and change.improved == 4 and change.p_value == 1 / 16
    assert first_against_last(falling * 4, lower_is_better=True).p_value < 0.001
    assert first_against_last(falling).p_value == 1
    assert first_against_last(falling[:1]).p_value is None


def test_three_gains_and_two_ties_could_be_luck():
    change = first_against_last([(0.6, 0.8), (0.7, 0.75), (0.5, 0.9), (0.8, 0.8), (0.3, 0.1 + 0.2)])
    assert change.p_value == 0.125
    assert change.improved == 3
    assert first_against_last([(0.8, 0.8)] * 3).p_value == 1


def test_the_sign_flip_test_agrees_with_scipy():
    random = np.random.default_rng(5)
    for items in range(2, 13):
        gains = random.integers(-3, 6, items) / 10
        total = stats.permutation_test([gains], np.sum, permutation_type="samples", alternative="greater")
        assert sign_flip_p(gains) == pytest.approx(total.pvalue)


@pytest.mark.parametrize(("gained", "lost"), [(25, 15), (2560, 2440)])
def test_over_a_bank_equal_changes_give_the_sign_test(gained, lost):
    expected = stats.binomtest(gained, gained + lost, alternative="greater").pvalue
    assert sign_flip_p(np.repeat([0.1, -0.1], [gained, lost])) == pytest.approx(expected)


def test_over_a_bank_the_sign_flip_test_nears_the_normal_curve():
    gains = np.random.default_rng(6).normal(0.002, 0.1, 5000)
    assert sign_flip_p(gains) == pytest.approx(stats.norm.sf(gains.sum() / np.linalg.norm(gains)), abs=0.005)
