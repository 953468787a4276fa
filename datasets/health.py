"""What is wrong with a set, in plain words, each with its remedy."""

from typing import NamedTuple

from django.db.models import Count
from django.template.defaultfilters import pluralize
from django.urls import reverse

from criteria.versions import current_version
from datasets.balance import Balance
from datasets.checks import CONFLICT, open_pairs
from datasets.models import Pair, ResponseQuerySet, Survey
from datasets.similarity.shortcuts import SHORTCUT_MCC
from items.models import Item


class Finding(NamedTuple):
    """A finding with no remedy is good news."""

    topic: str
    text: str
    remedy: str = ""
    url: str = ""


def labelled_under_older_criteria(item: Item) -> ResponseQuerySet:
    responses = item.responses.labelled()
    return responses.filter(labelled_under__isnull=False).exclude(labelled_under=current_version(item))


def findings(item: Item, balance: Balance, survey: Survey | None) -> list[Finding]:
    found = [_balance(item, balance), *_pairs(item), _label_age(item)]
    if survey:
        found += _shortcuts(item, survey)
    return sorted(found, key=lambda finding: not finding.remedy)


def _balance(item: Item, balance: Balance) -> Finding:
    if not balance.missing:
        return Finding("Balance", "There are at least 50 different responses of each label.")
    short = ", ".join(f"{count.missing} {count.label}" for count in balance.labels if count.missing)
    text = f"The set is short of {short}. With fewer responses, every figure is less certain."
    return Finding("Balance", text, "Generate the rest", reverse("generate", args=[item.pk]))


def _pairs(item: Item) -> list[Finding]:
    url = reverse("duplicates", args=[item.pk])
    counts = (
        open_pairs(item)
        .filter(kind=Pair.Kind.DUPLICATE)
        .aggregate(Count("pk"), split=Count("pk", filter=CONFLICT))
    )
    conflicts, duplicates = counts["split"], counts["pk__count"] - counts["split"]
    return [
        Finding(
            "Conflicting labels",
            f"{_count(conflicts, 'pair')} with the same content but two labels. No scorer can match both.",
            "Settle them",
            url,
        )
        if conflicts
        else Finding(
            "Conflicting labels", "No two responses with the same content await a decision on their labels."
        ),
        Finding(
            "Duplicates",
            f"{_count(duplicates, 'pair')} with the same content. They make a test look larger than it is.",
            "Look through them",
            url,
        )
        if duplicates
        else Finding("Duplicates", "No duplicates await a decision."),
    ]


def _label_age(item: Item) -> Finding:
    older = labelled_under_older_criteria(item).count()
    if not older:
        return Finding("Age of labels", "Every label was given or confirmed under the current criteria.")
    return Finding(
        "Age of labels",
        f"{_count(older, 'label')} given before the criteria last changed. That is fine if you only made the "
        "wording clearer, but not if you changed what counts as correct.",
        "Check or confirm them",
        reverse("responses", args=[item.pk]) + "?show=older",
    )


def _shortcuts(item: Item, survey: Survey) -> list[Finding]:
    found, url = survey.shortcuts, reverse("responses", args=[item.pk])
    if found is None:
        return [
            Finding(
                "Shortcuts", "There are too few labels to tell if style gives them away.", "Add more", url
            )
        ]
    length, wording = (f"(MCC {found[key]:z.2f})" for key in ("length_mcc", "wording_mcc"))
    longer, shorter = ("correct", "incorrect") if found["correct_is_longer"] else ("incorrect", "correct")
    signs = f" The clearest signs: {', '.join(found['telling_words'])}." if found["telling_words"] else ""
    return [
        Finding(
            "Length",
            f"Length alone predicts the label {length}, so a scorer could pass without reading the maths.",
            f"Add short {longer} and long {shorter} responses",
            url,
        )
        if found["length_mcc"] > SHORTCUT_MCC
        else Finding("Length", f"Length alone does not give the label away {length}."),
        Finding(
            "Surface wording",
            f"Style alone predicts the label {wording}.{signs}",
            "Add wrong responses written in the style of the correct ones",
            url,
        )
        if found["wording_mcc"] > SHORTCUT_MCC
        else Finding("Surface wording", f"Style alone does not give the label away {wording}."),
    ]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
