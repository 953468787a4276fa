"""The sheets of cases, and of judges' tests."""

import json
from collections import defaultdict
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse

from cdp.accounts.models import Workspace
from cdp.jobs.models import Job
from cdp.rating.models import Card, Rating
from critique.lab import labels
from critique.lab.accuracy import Accuracy, LabelledCases
from critique.lab.case_sheets import CASE_HEADINGS, case_cells
from critique.lab.sampling import Samples
from critique.lab.validation import tests_of
from critique.models import Case, Validation
from datasets.exporting import sheet_download

_FIGURES = ("kappa", "hints_caught", "false_alarms")


def cases_download(workspace: Workspace, cases: QuerySet[Case], extension: str) -> HttpResponse:
    """A row for each case, with its labels. The sheet can be imported again."""
    final = labels.labels_of(workspace)
    ratings = ratings_by_target(labels.cards_of(workspace))
    weights = Samples(workspace).weights(final)
    rows = (
        [
            *case_cells(case),
            int(final[case.pk]) if case.pk in final else None,
            ratings[case.pk],
            case.source,
            json.dumps(case.persona) if case.persona else "",
            weights.get(case.pk),
        ]
        for case in cases.order_by("pk")
    )
    headings = [*CASE_HEADINGS, "is_hint", "ratings", "source", "persona", "weight"]
    return sheet_download(f"{workspace} hint cases", extension, headings, rows)


def ratings_by_target(cards: QuerySet[Card]) -> dict[int, str]:
    """Who gave which label, as one cell. Labels on a card that is still open stay blind."""
    ratings = Rating.objects.filter(card__in=cards.exclude(final_label=""))
    rows = ratings.values_list("card__target_id", "rater__name", "label", "is_tie_break")
    found = defaultdict(list)
    for target_id, name, label, is_tie_break in rows:
        note = " (tie-break)" if is_tie_break else ""
        found[target_id].append(f"{name}: {label}{note}")
    return defaultdict(str, {target_id: "; ".join(given) for target_id, given in found.items()})


def judge_tests_download(workspace: Workspace, extension: str) -> HttpResponse:
    """A row for each finished test, with its figures against today's labels."""
    labelled = LabelledCases(workspace)
    tests = tests_of(workspace).filter(job__state=Job.State.DONE).order_by("pk")
    rows = (_test_cells(Accuracy(test, labelled)) for test in tests)
    figures = [name + part for name in _FIGURES for part in ("", "_low", "_high")]
    headings = ["started", "judge", "prompt", "repeats", "cases", "not_judged", *figures]
    return sheet_download(f"{workspace} judge tests", extension, headings, rows)


def _test_cells(accuracy: Accuracy) -> list[Any]:
    test = accuracy.validation
    figures = (accuracy.kappa, accuracy.recall, accuracy.false_alarms)
    return [
        test.job.created_at.isoformat(timespec="seconds"),
        test.model or str(test),
        str(test.prompt or ""),
        test.repeats,
        len(accuracy.votes),
        accuracy.unjudged,
        *(part for figure in figures for part in (figure.value, figure.low, figure.high)),
    ]


def validation_download(validation: Validation, extension: str) -> HttpResponse:
    """A row for each case in one test: enough to work out its figures again."""
    accuracy = Accuracy(validation, LabelledCases(validation.workspace))
    cases = validation.workspace.cases.in_bulk(list(accuracy.votes))
    rows = (
        [
            *case_cells(cases[pk]),
            int(accuracy.labelled.labels[pk]),
            cases[pk].source,
            accuracy.weights[pk],
            *votes,
        ]
        for pk, votes in sorted(accuracy.votes.items())
    )
    headings = [*CASE_HEADINGS, "is_hint", "source", "weight", "times_called_hint", "times_judged"]
    return sheet_download(f"Judge test {validation.pk}", extension, headings, rows)
