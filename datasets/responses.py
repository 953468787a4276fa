"""Every change to an item's responses."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.refusal import Refusal, StaleEdit
from criteria.versions import current_version
from datasets.content import Content
from datasets.models import Origin, Pair, Response
from datasets.sealing import seal_duplicates
from datasets.similarity.checks import request_check
from items.editing import lock, mark_revised
from items.events import record_responses
from items.models import Deed, Item

_ARRIVALS: dict[str, Deed] = {
    Origin.IMPORTED: Deed.IMPORTED,
    Origin.GENERATED: Deed.GENERATED,
    Origin.CONVERSATION: Deed.COLLECTED,
}


@transaction.atomic
def add_responses(
    item: Item,
    labelled: Iterable[tuple[Content, str]],
    *,
    origin: str,
    by: User | None,
    asked_by: User | None = None,
    **fields: Any,
) -> list[Response]:
    """Adds responses, each with its label or with "". `by` is recorded as their labeller.

    For a job's responses, the history names `asked_by`, who started it.
    """
    require_role(by, item.workspace_id)
    version = current_version(item)

    responses = []
    for content, label in labelled:
        response = Response(item_id=item.pk, origin=origin, label=label, **fields)
        response.set_content(content)
        if label:
            response.labelled_by = by
            response.labelled_under = version
        responses.append(response)

    store_responses(item, responses, deed=_ARRIVALS.get(origin, Deed.ADDED), by=by or asked_by)
    return responses


@transaction.atomic
def store_responses(
    item: Item,
    responses: list[Response],
    *,
    deed: Deed = Deed.IMPORTED,
    check: bool = True,
    by: User | None = None,
) -> None:
    """Saves new responses, and has them compared with the others."""
    if responses and check:
        request_check(item)
    Response.objects.bulk_create(responses, batch_size=1000)
    record_responses(item, deed, [response.pk for response in responses], by=by)
    if any(response.label and not response.sealed for response in responses):
        mark_revised(item)
    seal_duplicates(item)


@transaction.atomic
def change_response(
    response: Response, *, edition: int | None, label: str, content: Content | None = None, by: User
) -> None:
    """Sets a response's label, and its text if that is given. `edition` is the one that was edited."""
    require_role(by, response.item.workspace_id)
    lock_and_reload(response)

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
        record_responses(response.item, Deed.REWORDED, [response.pk], by=by)
    if label != response.label:
        deed = Deed.RELABELLED if response.label else Deed.LABELLED
        record_responses(response.item, deed, [response.pk], by=by)

    response.reword(content)
    if changed:
        response.edition += 1
        response.edited_here = True
    # Mending the text is not labelling it, whereas giving the same label again confirms it.
    if label != response.label or not reworded:
        response.label = label
        response.labeller_name = ""
        response.labelled_by = by if label else None
        response.labelled_under = current_version(response.item) if label else None
    response.save()
    seal_duplicates(response.item)


@transaction.atomic
def remove_response(response: Response, *, by: User | None) -> None:
    """Takes the response out of the working set. Doing so a second time changes nothing."""
    require_role(by, response.item.workspace_id)
    lock_and_reload(response)
    if response.archived_at:
        return

    response.archived_at = timezone.now()
    response.save(update_fields=["archived_at"])
    record_responses(response.item, Deed.REMOVED, [response.pk], by=by)
    if response.label:
        mark_revised(response.item)


@transaction.atomic
def put_back_response(response: Response, *, by: User | None, asked_by: User | None = None) -> None:
    """Returns a removed response to the working set. Doing so a second time changes nothing."""
    require_role(by, response.item.workspace_id)
    lock_and_reload(response)
    if not response.archived_at:
        return

    response.archived_at = None
    response.save(update_fields=["archived_at"])
    record_responses(response.item, Deed.PUT_BACK, [response.pk], by=by or asked_by)
    if response.label:
        mark_revised(response.item)

    response.embeddings.update(compared_at=None)
    request_check(response.item)


def lock_and_reload(response: Response) -> None:
    lock(response.item)
    response.refresh_from_db()
    if response.sealed or response.erased:
        raise Refusal("That response has just been sealed or erased, so nothing was changed.", "gone")


def forget_likeness(response: Response) -> None:
    """Drops the embeddings and close pairs that were worked out from the response's text."""
    response.embeddings.all().delete()
    Pair.objects.filter(Q(first=response) | Q(second=response)).delete()
