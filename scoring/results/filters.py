"""The responses behind each figure on the results page."""

from django.db.models import Case, Q, QuerySet, When

from datasets.content import CORRECT, INCORRECT, LABELS, PARTIAL
from datasets.models import Origin
from scoring.models import Result, Run

_TP = Q(label=CORRECT, complete=True)
_FN = Q(label=CORRECT, complete=False)
_FP = Q(label__in=[PARTIAL, INCORRECT], complete=True)
_TN = Q(label__in=[PARTIAL, INCORRECT], complete=False)


def _filters(criteria_count: int) -> dict[str, tuple[str, Q]]:
    """Each filter's title and condition, by its name in the address."""
    filters = {
        "disagreements": ("Disagreements", _FP | _FN),
        "agreements": ("Agreements", _TP | _TN),
        "tp": ("Correct, and accepted", _TP),
        "fn": ("Correct, but rejected", _FN),
        "fp": ("Not correct, but accepted", _FP),
        "tn": ("Not correct, and rejected", _TN),
        "unscored": ("Unscored", Q(complete=None)),
        "flagged": ("Flagged for your attention", ~Q(flag="")),
        "alone": (
            "Disagreements from the criteria alone",
            Q(label=CORRECT, by_criteria_alone=False) | ~Q(label=CORRECT) & Q(by_criteria_alone=True),
        ),
    }
    filters |= {f"origin-{origin}": (name, Q(origin=origin)) for origin, name in Origin.choices}

    for number in range(1, criteria_count + 1):
        missed = _FN & Q(unmet__contains=str(number))
        filters[f"fn-{number}"] = (f"Correct, but rejected on criterion {number}", missed)

    for label in LABELS:
        name = f"Labelled {label}"
        scored = Q(label=label, complete__isnull=False)
        filters[f"{label}-accepted"] = (f"{name}, and accepted", Q(label=label, complete=True))
        filters[f"{label}-rejected"] = (f"{name}, and rejected", Q(label=label, complete=False))
        for number in range(1, criteria_count + 1):
            met = scored & ~Q(unmet__contains=str(number))
            filters[f"{label}-met-{number}"] = (f"{name}, with criterion {number} met", met)
    return filters


def filtered_results(run: Run, shown: str) -> tuple[str, QuerySet[Result]]:
    """A filter's title and its results, disagreements first. An unknown filter shows everything."""
    everything = ("All responses, disagreements first", Q())
    title, condition = _filters(len(run.rubric.criteria)).get(shown, everything)
    urgency = Case(When(_FP, then=0), When(_FN, then=1), When(complete=None, then=2), default=3)
    return title, run.results.filter(condition).order_by(urgency, "position")


def quick_filters(run: Run) -> list[tuple[str, str]]:
    """The filters worth a button of their own."""
    filters = _filters(0)
    rare = [
        (key, key.capitalize())
        for key in ("unscored", "flagged")
        if run.results.filter(filters[key][1]).exists()
    ]
    return [("fp", "Wrongly accepted"), ("fn", "Wrongly rejected"), *rare]
