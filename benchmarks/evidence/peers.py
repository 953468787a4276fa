"""The checklist's figures beside RSMTool's, fairlearn's and SciPy's, on the same seeded data.

They need an environment of their own: pip install rsmtool fairlearn. From the project's folder, run that
environment's python -m benchmarks.evidence.peers. It prints the largest difference in each figure.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate
from rsmtool.analyzer import Analyzer
from rsmtool.utils.metrics import difference_of_standardized_means, standardized_mean_difference
from scipy.stats import fisher_exact

from cdp.stats.checklist import Votes, rater_kappas, smd_estimate
from cdp.stats.fairness import GroupCounts, compare_groups
from cdp.stats.metrics import Confusion, estimate, kappa, mcc

SETS = 50
RESPONSES = 400
# A figure's name, ours, and theirs.
Pairs = Iterator[tuple[str, float | None, float]]


def draw(seed: int) -> pd.DataFrame:
    dice = np.random.default_rng(seed)
    truth = dice.random(RESPONSES) < 0.45
    group = dice.choice(3, RESPONSES, p=[0.55, 0.3, 0.15])
    errs = {"first": 0.05, "second": 0.05, "scorer": np.where(truth & (group == 2), 0.3, 0.08)}
    scores = {who: (truth ^ (dice.random(RESPONSES) < rate)).astype(int) for who, rate in errs.items()}
    return pd.DataFrame(scores | {"group": group})


def cells_of(data: pd.DataFrame) -> Confusion:
    return Confusion(*np.bincount(3 - 2 * data["first"] - data["scorer"], minlength=4).tolist())


def overall(data: pd.DataFrame) -> Pairs:
    cells = cells_of(data)
    theirs = Analyzer.metrics_helper(data["first"], data["scorer"])
    pooled = standardized_mean_difference(data["first"], data["scorer"], method="pooled")
    yield "Kappa: RSMTool", estimate(kappa, cells).value, theirs["kappa"]
    yield "MCC: RSMTool's correlation", estimate(mcc, cells).value, theirs["corr"]
    yield "Mean difference: RSMTool, pooled", smd_estimate(cells).value, pooled
    yield "Mean difference: RSMTool's default (another formula)", smd_estimate(cells).value, theirs["SMD"]

    alike = Counter(zip(data["first"] + data["second"], data["scorer"], strict=True))
    ours = rater_kappas([Votes(yes, 2 - yes, said, size) for (yes, said), size in alike.items()])
    both = pd.concat([data["first"], data["second"]], ignore_index=True)
    twice = pd.concat([data["scorer"]] * 2, ignore_index=True)
    people = Analyzer.metrics_helper(data["first"], data["second"])["kappa"]
    yield "Rater with rater: RSMTool (another formula)", ours.among_people.value, people
    yield "Rater with scorer: RSMTool", ours.with_scorer.value, Analyzer.metrics_helper(both, twice)["kappa"]
    yield "Gap: RSMTool, by the first rater (another formula)", ours.gap.value, people - theirs["kappa"]


def by_group(data: pd.DataFrame) -> Pairs:
    rates = MetricFrame(
        metrics={"fpr": false_positive_rate, "fnr": false_negative_rate},
        y_true=data["first"],
        y_pred=data["scorer"],
        sensitive_features=data["group"],
    ).by_group
    everyone = (data["first"].mean(), data["scorer"].mean(), data["first"].std(), data["scorer"].std())

    for value, own in data.groupby("group"):
        [ours] = compare_groups([GroupCounts("", "", cells_of(own), cells_of(data[data["group"] != value]))])
        scores = (own["first"], own["scorer"])
        fisher = fisher_exact([ours.cells[:2], ours.rest[:2]]).pvalue
        yield "A group's FPR: fairlearn", ours.fpr.value, rates["fpr"][value]
        yield "A group's FNR: fairlearn", ours.fnr.value, rates["fnr"][value]
        yield "Fisher's p: SciPy", ours.rejections.fisher_exact(), fisher

        pooled = standardized_mean_difference(*scores, method="pooled")
        standardised_first = difference_of_standardized_means(*scores, *everyone)
        yield "A group's mean difference: RSMTool, pooled", ours.smd.value, pooled
        yield "A group's mean difference: RSMTool's DSM (another formula)", ours.smd.value, standardised_first


if __name__ == "__main__":
    differences = defaultdict(list)
    for data in map(draw, range(SETS)):
        for name, ours, theirs in (*overall(data), *by_group(data)):
            differences[name].append(abs(ours - theirs))
    for name, found in differences.items():
        print(f"{max(found):8.2g}  {name}")
