"""The responses that an item's list shows."""

from django.db.models import Q

from cdp.ui.search import JsonText, contains
from datasets.content import LABELS
from datasets.label_age import labelled_under_older_criteria
from datasets.models import ResponseQuerySet
from items.models import Item


def find_responses(item: Item, shown: str, query: str) -> ResponseQuerySet:
    responses = _in_view(item, shown)
    if not query:
        return responses
    in_text = contains(query, "explanation", "initial_answer", JsonText("follow_ups"))
    return responses.filter(in_text | Q(external_id=query))


def _in_view(item: Item, shown: str) -> ResponseQuerySet:
    if shown in LABELS:
        return item.responses.kept().filter(label=shown)
    if shown == "unlabelled":
        return item.responses.unreviewed()
    if shown == "older":
        return labelled_under_older_criteria(item)
    if shown == "removed":
        return item.responses.filter(erased=False).exclude(archived_at=None)
    return item.responses.kept()
