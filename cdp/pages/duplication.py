from django.db import transaction

from cdp.accounts.models import User
from criteria.versions import current_version, save_version
from datasets.checks import request_check
from datasets.models import Response
from items.models import Item


@transaction.atomic
def duplicate_item(item: Item, *, by: User) -> Item:
    """Copies the item, its current criteria and its responses, but not its history."""
    copy = item.workspace.items.create(
        title=f"{item.title[:193]} (copy)",
        problem=item.problem,
        answer=item.answer,
        standard_code=item.standard_code,
        grade=item.grade,
        figure_id=item.figure_id,
        figure_description=item.figure_description,
        created_by=by,
    )
    version = current_version(item)
    if version:
        note = f"Copied from version {version.number} of “{item.title[:150]}”"
        version = save_version(
            copy, criteria=version.criteria, guidance=version.guidance, note=note, edition=0, by=by
        )
    # Either item could otherwise seal what the other is revised against.
    item.responses.kept().update(exposed=True)
    responses = list(item.responses.kept().order_by("pk"))
    for response in responses:
        response.pk, response.item = None, copy
        response.labelled_under = version if response.label else None
    Response.objects.bulk_create(responses, batch_size=1000)
    request_check(copy)
    return copy
