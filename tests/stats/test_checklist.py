import numpy as np
import pytest
from scipy.stats import fisher_exact
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import fleiss_kappa
from statsmodels.stats.multitest import multipletests

from cdp.stats.checklist import Votes, rater_kappas, smd_estimate
from cdp.stats.fairness import Errors, GroupCounts, compare_groups
from cdp.stats.metrics import Confusion, kappa, point_value
from tests.stats.fair_scorers import ELEVEN, FOUR, TWO, Simulated, simulate


def against_the_rest(*cells):
    whole = np.sum(cells, axis=0)
    return compare_groups(
        GroupCounts("Language", str(number), Confusion(*each), Confusion(*(whole - each).tolist()))
        for number, each in enumerate(cells)
    )


@pytest.mark.parametrize("cells", [(45, 5, 5, 95), (38, 12, 19, 81), (6, 4, 0, 0), (0, 1, 3, 7)])
def test_the_mean_difference_is_over_the_pooled_sample_deviation(cells):
    people, scorer = np.repeat([1, 1, 0, 0], cells), np.repeat([1, 0, 1, 0], cells)
    pooled = np.sqrt((people.var(ddof=1) + scorer.var(ddof=1)) / 2)
    figure = smd_estimate(Confusion(*cells))
    assert figure.value == pytest.approx((scorer.mean() - people.mean()) / pooled)
    assert figure.low < figure.value < figure.high


@pytest.mark.parametrize("cells", [(0, 0, 0, 0), (12, 0, 0, 0), (0, 12, 0, 0), (0, 0, 1, 0)])
def test_a_mean_difference_with_no_spread_is_undefined(cells):
    figure = smd_estimate(Confusion(*cells))
    assert figure.value is None and figure.undefined_because


def three_raters_and_a_scorer(dice, size, scorer_errs=0.1):
    truth = dice.random(size) < 0.4
    raters = truth[:, None] ^ (dice.random((size, 3)) < 0.1)
    return raters, truth ^ (dice.random(size) < scorer_errs)


def votes_of(raters, scorer):
    alike, sizes = np.unique(np.c_[raters.sum(axis=1), scorer], axis=0, return_counts=True)
    return [Votes(yes, 3 - yes, bool(said), size) for (yes, said), size in zip(alike, sizes, strict=True)]


def test_raters_kappas_match_statsmodels_and_scikit_learn():
    raters, scorer = three_raters_and_a_scorer(np.random.default_rng(1), 200)
    found = rater_kappas(votes_of(raters, scorer))
    among_people = fleiss_kappa(np.c_[raters.sum(axis=1), 3 - raters.sum(axis=1)])
    with_scorer = cohen_kappa_score(raters.ravel(), np.repeat(scorer, 3))
    assert (found.responses, found.among_people.value) == (200, pytest.approx(among_people))
    assert found.with_scorer.value == pytest.approx(with_scorer)
    assert found.gap.value == pytest.approx(among_people - with_scorer)


def test_a_scorer_as_good_as_a_rater_has_no_gap_though_the_majority_would_flatter_it():
    raters, scorer = three_raters_and_a_scorer(np.random.default_rng(2), 50_000)
    found = rater_kappas(votes_of(raters, scorer))
    assert abs(found.gap.value) < 0.01
    assert cohen_kappa_score(raters.sum(axis=1) > 1, scorer) > found.among_people.value + 0.09


def test_the_intervals_of_the_gap_and_the_mean_difference_hold_the_truth():
    dice = np.random.default_rng(3)
    gaps = [rater_kappas(votes_of(*three_raters_and_a_scorer(dice, 100))).gap for _ in range(300)]
    assert np.mean([each.low <= 0 <= each.high for each in gaps]) >= 0.92

    drawn = dice.multinomial(100, [0.35, 0.05, 0.05, 0.55], 300).tolist()
    differences = [smd_estimate(Confusion(*cells)) for cells in drawn]
    assert np.mean([each.low <= 0 <= each.high for each in differences]) >= 0.92


def test_raters_who_all_say_the_same_have_no_kappa():
    found = rater_kappas([Votes(2, 0, True, 9), Votes(2, 0, False, 1)])
    assert (found.among_people.value, found.gap.value) == (None, None)
    assert found.with_scorer.value == point_value(kappa, Confusion(9, 1, 0, 0))
    assert rater_kappas([]).gap.undefined_because == "no response has been labelled by two people"


def test_fishers_test_matches_scipy():
    dice = np.random.default_rng(4)
    tables = [*dice.integers(0, 12, (150, 4)), *dice.integers(0, 3000, (20, 4)), (5, 5, 5, 5), (0, 9, 9, 0)]
    for wrong, right, wrong_in_rest, right_in_rest in tables:
        errors = Errors(wrong, wrong + right, wrong_in_rest, wrong_in_rest + right_in_rest)
        expected = fisher_exact([[wrong, right], [wrong_in_rest, right_in_rest]]).pvalue
        assert errors.fisher_exact() == pytest.approx(expected, rel=1e-6, abs=1e-250)


def test_every_comparison_shares_one_holm_correction():
    groups = against_the_rest((60, 3, 4, 70), (14, 12, 1, 30), (25, 2, 2, 20))
    pairs = [(each.cells, each.rest) for each in groups]
    tables = [[cells[side : side + 2], rest[side : side + 2]] for cells, rest in pairs for side in (0, 2)]
    expected = multipletests([fisher_exact(table).pvalue for table in tables], method="holm")[1]
    assert [p for each in groups for p in (each.rejections_p, each.acceptances_p)] == pytest.approx(expected)
    assert [each.is_flagged for each in groups] == [True, True, False]
    assert [each.rejections.is_higher for each in groups] == [False, True, False]


def test_a_group_of_nine_has_no_figures_and_no_flag_but_is_part_of_the_rest():
    large, small = against_the_rest((50, 0, 0, 50), (0, 9, 0, 0))
    assert (small.fnr.value, small.fpr.value, small.smd.value, small.is_flagged) == (None, None, None, False)
    assert large.rejections == (0, 50, 9, 9) and large.acceptances_p is None


def test_a_mean_difference_flags_only_what_equal_error_rates_cannot_explain():
    # A fifth of correct responses are rejected in both, which lowers the abler group's mean further.
    abler, other = against_the_rest((720, 180, 0, 100), (80, 20, 0, 900))
    assert abler.smd_is_outside and not abler.is_flagged and not other.is_flagged

    _, treated_strictly = against_the_rest((95, 5, 5, 95), (30, 20, 0, 50))
    assert treated_strictly.smd_differs


@pytest.mark.parametrize(
    "simulated", [Simulated(150, FOUR), Simulated(600, ELEVEN), Simulated(2000, FOUR, fnr=0.25, fpr=0.03)]
)
def test_a_fair_scorer_is_flagged_in_at_most_six_runs_in_a_hundred(simulated):
    runs = list(simulate(simulated, 300))
    assert np.mean([any(each.is_flagged for each in groups) for groups in runs]) <= 0.06
    assert np.mean([any(each.smd_is_outside for each in groups) for groups in runs]) > 0.5


def test_a_scorer_that_rejects_one_group_far_more_often_is_caught():
    runs = simulate(Simulated(600, TWO, unfair_fnr=0.35), 100)
    assert np.mean([groups[-1].is_flagged for groups in runs]) >= 0.8
