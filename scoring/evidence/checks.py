"""Each line of the checklist: its figure, its limit, and what that comes to."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.db.models import TextChoices
from django.template.defaultfilters import pluralize
from django.utils.text import capfirst

from cdp.stats.checklist import LARGEST_GAP, LARGEST_SMD, LEAST_AGREEMENT, RaterKappas, smd_estimate
from cdp.stats.fairness import LARGEST_GROUP_SMD, Errors, GroupFigures
from cdp.stats.metrics import METRICS, Confusion, Estimate, estimate
from cdp.stats.readiness import meets


class CheckState(TextChoices):
    MET = "met"
    # The figure is within its limit, but its interval is not, or some responses are unscored.
    MET_SO_FAR = "met_so_far", "Met so far"
    # A group's mean difference is past its limit, but a fair scorer's could be too.
    INCONCLUSIVE = "inconclusive"
    MISSED = "missed"
    NOT_ASSESSED = "not_assessed", "Not assessed"


class Check(NamedTuple):
    key: str
    name: str
    limit: str
    figure: Estimate = Estimate()
    state: CheckState = CheckState.NOT_ASSESSED
    note: str = ""
    # If it is missed, this finishes "The scorer ...".
    fault: str = ""

    def unsure(self) -> "Check":
        return self._replace(state=CheckState.MET_SO_FAR) if self.state == CheckState.MET else self


def agreement(key: str, name: str, cells: Confusion) -> Check:
    figure = estimate(METRICS[key], cells)
    check = Check(key, f"{name} with the labels", f"At least {LEAST_AGREEMENT:.2f}", figure)
    note = f"On {_responses(cells.total)}."
    return _judged(
        check, lambda value: meets(value, LEAST_AGREEMENT), note, "agrees too little with the labels"
    )


def gap(raters: RaterKappas) -> Check:
    check = Check("human_gap", "Shortfall from two people's kappa", f"At most {LARGEST_GAP:.2f}", raters.gap)
    note = (
        f"On {_responses(raters.responses)}, raters reach {raters.among_people.value or 0:z.2f} with each "
        f"other, and {raters.with_scorer.value or 0:z.2f} with the scorer."
    )
    return _judged(check, lambda value: _at_most(value, LARGEST_GAP), note, "falls short of a second rater")


def mean_difference(cells: Confusion) -> Check:
    check = Check("smd", "Standardised mean difference", f"Within {LARGEST_SMD:.2f}", smd_estimate(cells))
    note = f"The scorer accepts {cells.tp + cells.fp:,}, and people call {cells.correct:,} correct."
    fault = f"is too {_lean(cells)}"
    return _judged(check, lambda value: _at_most(abs(value), LARGEST_SMD), note, fault)


def group_means(groups: Sequence[GroupFigures], why_none: str) -> Check:
    check = Check("group_smd", "The same, in each group", f"Within {LARGEST_GROUP_SMD:.2f}")
    measured = [each for each in groups if each.smd_value is not None]
    if not measured:
        return check._replace(note=why_none)

    furthest = max(measured, key=lambda each: (each.smd_differs, abs(each.smd_value or 0)))
    check = check._replace(figure=furthest.smd)
    if furthest.smd_differs:
        fault = f"is too {_lean(furthest.cells)} with {_named(furthest)}"
        note = f"This is for {_named(furthest)}, and is more than chance."
        return check._replace(state=CheckState.MISSED, note=note, fault=fault)

    note = f"The largest is for {_named(furthest)}."
    if furthest.smd_is_outside:
        note += " A scorer that treats all groups alike could show as much."
        return check._replace(state=CheckState.INCONCLUSIVE, note=note)

    ends = (abs(end or 0) for each in measured for end in (each.smd.low, each.smd.high))
    is_sure = all(_at_most(end, LARGEST_GROUP_SMD) for end in ends)
    return check._replace(state=CheckState.MET if is_sure else CheckState.MET_SO_FAR, note=note)


def group_errors(groups: Sequence[GroupFigures], why_none: str) -> Check:
    check = Check("group_errors", "Wrong rejections and acceptances by group", "No group differs")
    compared = [each for each in groups if (each.rejections_p, each.acceptances_p) != (None, None)]
    if not compared:
        return check._replace(note=why_none)

    differences = [
        *((each.rejections, "rejects", each) for each in compared if each.rejections_differ),
        *((each.acceptances, "accepts", each) for each in compared if each.acceptances_differ),
    ]
    if not differences:
        note = (
            f"{len(compared):,} group{pluralize(len(compared))} compared with the rest. "
            "In a small group, only a large difference would show."
        )
        return check._replace(state=CheckState.MET, note=note)

    # Of two groups each differs from the other, and the one with more errors is the one to name.
    errors, verb, group = max(differences, key=lambda each: (each[0].is_higher, _distance(each[0])))
    often = "more" if errors.is_higher else "less"
    note = (
        f"It wrongly {verb} {errors.made:,} of {errors.of:,} in {_named(group)}, "
        f"against {errors.made_in_rest:,} of {errors.of_in_rest:,} in the rest."
    )
    fault = f"wrongly {verb} {_named(group)} {often} often than the rest"
    return check._replace(state=CheckState.MISSED, note=note, fault=fault)


def _judged(check: Check, is_within: Callable[[float], bool], note: str, fault: str) -> Check:
    """A check is met by its figure, and is sure if both ends of the interval meet it too."""
    figure = check.figure
    if figure.value is None:
        return check._replace(note=f"{capfirst(figure.undefined_because)}.")
    if not is_within(figure.value):
        return check._replace(state=CheckState.MISSED, note=note, fault=fault)

    is_sure = is_within(figure.low or 0) and is_within(figure.high or 0)
    return check._replace(state=CheckState.MET if is_sure else CheckState.MET_SO_FAR, note=note)


def _at_most(value: float, limit: float) -> bool:
    return meets(value, limit, lower_is_better=True)


def _distance(errors: Errors) -> float:
    return abs(errors.made / errors.of - errors.made_in_rest / errors.of_in_rest)


def _lean(cells: Confusion) -> str:
    return "lenient" if cells.fp > cells.fn else "strict"


def _named(group: GroupFigures) -> str:
    return f"“{group.name}: {group.value}”"


def _responses(count: int) -> str:
    return f"{count:,} response{pluralize(count)}"
