"""Making a copy of an item."""

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.refusal import Refusal
from criteria.models import Version
from criteria.versions import current_version, save_version
from datasets.columns.votes import CriterionLabels
from datasets.label_age import labelled_under_older_criteria
from datasets.models import Response, ResponseQuerySet
from datasets.similarity.checks import request_check
from items.editing import lock
from items.events import record, record_responses
from items.models import DESCRIBING_FIELDS, Deed, Item, Tag


def untested(item: Item) -> ResponseQuerySet:
    """The working responses that no run has seen, which copying would keep from ever being sealed."""
    return item.responses.kept().filter(exposed=False)


@transaction.atomic
def duplicate_item(item: Item, *, with_untested: bool | None, by: User) -> Item:
    """Copies the item, its tags, current criteria and working responses, but not its history or comments.

    If there are untested responses, it refuses until `with_untested` says whether to copy them.
    """
    require_role(by, item.workspace_id)
    lock(item)
    if with_untested is None and untested(item).exists():
        raise Refusal("Say whether to copy the responses that have not been tested.", "undecided")

    text = {name: getattr(item, name) for name in DESCRIBING_FIELDS}
    text["title"] = f"{item.title[:193]} (copy)"
    copy = item.workspace.items.create(**text, figure_id=item.figure_id, created_by=by)
    record(copy, Deed.COPIED, by=by, name=item.title)
    Tag.objects.bulk_create(Tag(item=copy, name=tag.name) for tag in item.tags.all())

    version = current_version(item)
    if version:
        note = f"Copied from version {version.number} of “{item.title[:150]}”"
        version = save_version(
            copy, criteria=version.criteria, guidance=version.guidance, note=note, edition=0, by=by
        )

    if with_untested:
        # Either item could otherwise seal what the other is revised against.
        untested(item).update(exposed=True)
    _copy_exposed_responses(item, copy, version)
    record_responses(copy, Deed.ADDED, copy.responses.values_list("pk", flat=True), by=by)
    request_check(copy)
    return copy


def _copy_exposed_responses(item: Item, copy: Item, version: Version | None) -> None:
    older = set(labelled_under_older_criteria(item).values_list("pk", flat=True))
    responses = list(item.responses.kept().filter(exposed=True).order_by("pk"))
    original = current_version(item)
    new_ids = (
        dict(zip(original.criterion_ids, version.criterion_ids, strict=True)) if original and version else {}
    )
    alike = {each.pk for each in item.versions.all() if original and each.criteria == original.criteria}

    for response in responses:
        is_current = response.label and response.pk not in older
        response.labelled_under = version if is_current else None
        response.criterion_labels = _renumbered(response.criterion_labels, new_ids)
        response.criteria_labelled_under = version if response.criteria_labelled_under_id in alike else None
        response.pk = None
        response.item = copy
    Response.objects.bulk_create(responses, batch_size=1000)


def _renumbered(labels: CriterionLabels, new_ids: dict[int, int]) -> CriterionLabels:
    """The labels for the criteria that the copy has, under the ids that they have there."""
    by_rater = {
        rater: {str(new): ticks[str(old)] for old, new in new_ids.items() if str(old) in ticks}
        for rater, ticks in labels.items()
    }
    return {rater: ticks for rater, ticks in by_rater.items() if ticks}
