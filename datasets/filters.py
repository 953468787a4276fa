"""The responses that an item's list shows."""

import json

from django.db.models import Q

from datasets.content import LABELS
from datasets.health import labelled_under_older_criteria
from datasets.models import ResponseQuerySet
from items.models import Item


def find_responses(item: Item, shown: str, query: str) -> ResponseQuerySet:
    responses = _in_view(item, shown)
    if not query:
        return responses
    # SQLite holds follow-ups as JSON text, in which ÷ is written as an escape.
    in_follow_ups = Q(follow_ups__icontains=query) | Q(follow_ups__icontains=json.dumps(query)[1:-1])
    return responses.filter(
        Q(explanation__icontains=query) | Q(initial_answer__icontains=query) | in_follow_ups
    )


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
