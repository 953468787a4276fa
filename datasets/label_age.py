"""Labels that were given under other criteria than the item has now."""

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.refusal import Refusal
from criteria.versions import current_version
from datasets.models import ResponseQuerySet
from items.editing import lock
from items.events import record_responses
from items.models import Deed, Item


def labelled_under_older_criteria(item: Item) -> ResponseQuerySet:
    """The responses labelled under another wording, or under none. A restored version's are current."""
    wordings = list(item.versions.values_list("pk", "criteria", "guidance"))
    if not wordings:
        return item.responses.labelled().none()

    _, *current = wordings[0]
    worded_alike = [pk for pk, *wording in wordings if wording == current]
    return item.responses.labelled().exclude(labelled_under__in=worded_alike)


@transaction.atomic
def confirm_labels(item: Item, responses: ResponseQuerySet, *, version_number: str, by: User) -> int:
    """Lets these labels stand under the version that the person was shown. Returns how many there were."""
    require_role(by, item.workspace_id)
    version = current_version(lock(item))
    if version is None or str(version.number) != version_number:
        raise Refusal(
            "The criteria have changed since you opened this list, so no label was confirmed.", "stale"
        )
    record_responses(item, Deed.LABELS_KEPT, responses.values_list("pk", flat=True), by=by)
    return responses.update(labelled_under=version)
