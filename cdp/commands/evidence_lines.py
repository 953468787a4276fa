"""A run's checklist, groups and criteria, as `cdp score` prints them."""

from cdp.commands.files import describe_estimate
from cdp.stats.fairness import FEWEST_IN_GROUP, GroupFigures
from scoring.evidence.checklist import Checklist
from scoring.evidence.checks import Check
from scoring.evidence.criteria import CriterionFigures


def evidence_lines(checklist: Checklist) -> list[str]:
    lines = ["", f"{checklist.headline.sentence}.", checklist.headline.detail, ""]
    for check in checklist.checks:
        lines += _check(check)

    for group in checklist.shown_groups:
        lines += _group(group)
    if checklist.small_groups:
        lines += ["", f"Groups under {FEWEST_IN_GROUP}, which show no figures: {checklist.small_groups:,}."]

    if checklist.criteria:
        lines += ["", f"{checklist.criteria_sentence}."]
    for criterion in checklist.criteria:
        lines += _criterion(criterion)
    return lines


def _check(check: Check) -> list[str]:
    figure = "" if check.figure.value is None else f": {describe_estimate(check.figure)}"
    return [f"{check.state.label:14}{check.name}{figure}", f"{'':14}{check.limit}. {check.note}"]


def _group(group: GroupFigures) -> list[str]:
    figures = [
        ("Wrongly rejected", group.fnr, group.rejections_differ),
        ("Wrongly accepted", group.fpr, group.acceptances_differ),
        ("Mean difference", group.smd, group.smd_differs),
    ]
    return [
        "",
        f"{group.name}: {group.value} ({group.cells.total:,} responses)",
        *(
            f"  {name:26}{describe_estimate(figure)}{'  flagged' if differs else ''}"
            for name, figure, differs in figures
        ),
    ]


def _criterion(criterion: CriterionFigures) -> list[str]:
    counts = criterion.counts
    split = f"; raters are split on {counts.split:,} more" if counts.split else ""
    lines = [
        "",
        f"Criterion {counts.number}: wrong on {criterion.wrong:,} of {counts.cells.total:,}{split}",
        f"  {'Agreement (MCC)':26}{describe_estimate(counts.cells.mcc)}",
    ]
    if criterion.raters.responses:
        lines.append(f"  {'Kappa, rater with rater':26}{describe_estimate(criterion.raters.among_people)}")
        lines.append(f"  {'Kappa, rater with scorer':26}{describe_estimate(criterion.raters.with_scorer)}")
    if counts.reworded:
        lines.append(f"  It has been reworded since {counts.reworded:,} of them were labelled.")
    return lines
