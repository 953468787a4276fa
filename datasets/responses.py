"""Every change to an item's responses."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.http import Http404
from django.utils import timezone

from cdp.accounts.models import User
from cdp.ui.forms import StaleEdit
from criteria.versions import current_version
from datasets.content import Content
from datasets.models import Pair, Response
from datasets.sealing import seal_duplicates
from datasets.similarity.checks import request_check
from items.editing import lock, mark_revised
from items.models import Item


@transaction.atomic
def add_responses(
    item: Item, labelled: Iterable[tuple[Content, str]], *, origin: str, by: User | None, **fields: Any
) -> list[Response]:
    version = current_version(item)
    responses = []
    for content, label in labelled:
        response = Response(item_id=item.pk, origin=origin, label=label, **fields)
        response.set_content(content)
        if label:
            response.labelled_by = by
            response.labelled_under = version
        responses.append(response)

    store_responses(item, responses)
    return responses


@transaction.atomic
def store_responses(item: Item, responses: list[Response]) -> None:
    """Saves new responses, and has them compared with the others."""
    if responses:
        request_check(item)
    Response.objects.bulk_create(responses, batch_size=1000)
    if any(response.label and not response.sealed for response in responses):
        mark_revised(item)
    seal_duplicates(item)


@transaction.atomic
def change_response(
    response: Response, *, edition: int | None, label: str, content: Content | None = None, by: User
) -> None:
    lock(response.item)
    response.refresh_from_db()
    if response.sealed or response.erased:
        raise Http404
    content = content or response.content
    reworded = content != response.content
    changed = reworded or label != response.label
    if changed and response.edition != edition:
        raise StaleEdit
    if changed and (label or response.label):
        mark_revised(response.item)
    if reworded:
        forget_likeness(response)
        request_check(response.item)
    response.set_content(content)
    if changed:
        response.edition += 1
    # Mending the text is not labelling it, whereas giving the same label again confirms it.
    if label != response.label or not reworded:
        response.label, response.labeller_name = label, ""
        response.labelled_by = by if label else None
        response.labelled_under = current_version(response.item) if label else None
    response.save()
    seal_duplicates(response.item)


@transaction.atomic
def set_archived(response: Response, archived: bool) -> None:
    """Removes the response or puts it back. Doing so a second time changes nothing."""
    lock(response.item)
    response.refresh_from_db()
    if response.sealed or response.erased:
        raise Http404
    if bool(response.archived_at) == archived:
        return

    if response.label:
        mark_revised(response.item)
    response.archived_at = timezone.now() if archived else None
    response.save(update_fields=["archived_at"])
    if not archived:
        response.embeddings.update(compared_at=None)
        request_check(response.item)


def forget_likeness(response: Response) -> None:
    response.embeddings.all().delete()
    Pair.objects.filter(Q(first=response) | Q(second=response)).delete()
