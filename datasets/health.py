"""What is wrong with a set, in plain words, each with its remedy."""

from typing import NamedTuple

from django.db.models import Count
from django.template.defaultfilters import pluralize
from django.urls import reverse

from datasets.balance import Balance
from datasets.label_age import labelled_under_older_criteria
from datasets.models import Pair, Survey
from datasets.similarity.checks import CONFLICT, KEPT, current_pairs, unchecked
from datasets.similarity.shortcuts import SHORTCUT_MCC, Shortcuts
from items.models import Item


class Finding(NamedTuple):
    """One line of the Health page. One with no remedy is good news."""

    topic: str
    text: str
    remedy: str = ""
    url: str = ""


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
        current_pairs(item)
        .filter(kind=Pair.Kind.DUPLICATE)
        .aggregate(
            open_conflicts=Count("pk", filter=CONFLICT & ~KEPT),
            kept_conflicts=Count("pk", filter=CONFLICT & KEPT),
            repeats=Count("pk", filter=~CONFLICT & ~KEPT),
        )
    )
    found = [
        _conflicts(counts["open_conflicts"], counts["kept_conflicts"], url),
        _duplicates(counts["repeats"], url),
    ]
    if not unchecked(item).exists():
        return found

    # Until every response has been compared, finding nothing is not good news.
    text = "Some responses have not been compared yet, so duplicates and conflicts may be missing here."
    troubles = [finding for finding in found if finding.remedy]
    return [*troubles, Finding("Not yet compared", text, "See the pairs so far", url)]


def _conflicts(undecided: int, kept: int, url: str) -> Finding:
    topic = "Conflicting labels"
    if not undecided and not kept:
        return Finding(topic, "No two responses have the same content and different labels.")

    text = (
        f"{_count(undecided + kept, 'pair')} with the same content but two labels. No scorer can match both."
    )
    if undecided:
        return Finding(topic, text, "Settle them", url)
    return Finding(topic, text, "See the pairs that you kept", f"{url}?show=kept")


def _duplicates(count: int, url: str) -> Finding:
    if not count:
        return Finding("Duplicates", "No duplicates await a decision.")
    text = f"{_count(count, 'pair')} with the same content. They make a test look larger than it is."
    return Finding("Duplicates", text, "Look through them", url)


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
    url = reverse("responses", args=[item.pk])
    if survey.shortcuts is None:
        text = "There are too few labels to tell if style gives them away."
        return [Finding("Shortcuts", text, "Add more", url)]
    return [_length(survey.shortcuts, url), _wording(survey.shortcuts, url)]


def _length(found: Shortcuts, url: str) -> Finding:
    figure = f"(MCC {found['length_mcc']:z.2f})"
    if found["length_mcc"] <= SHORTCUT_MCC:
        return Finding("Length", f"Length alone does not give the label away {figure}.")
    longer, shorter = ("correct", "incorrect") if found["correct_is_longer"] else ("incorrect", "correct")
    text = f"Length alone predicts the label {figure}, so a scorer could pass without reading the maths."
    return Finding("Length", text, f"Add short {longer} and long {shorter} responses", url)


def _wording(found: Shortcuts, url: str) -> Finding:
    figure = f"(MCC {found['wording_mcc']:z.2f})"
    if found["wording_mcc"] <= SHORTCUT_MCC:
        return Finding("Surface wording", f"Style alone does not give the label away {figure}.")
    signs = f" The clearest signs: {', '.join(found['telling_words'])}." if found["telling_words"] else ""
    remedy = "Add wrong responses written in the style of the correct ones"
    return Finding("Surface wording", f"Style alone predicts the label {figure}.{signs}", remedy, url)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
