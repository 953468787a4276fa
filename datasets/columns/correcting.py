"""Correcting a response's optional columns, and dropping a group column from a workspace."""

import json
from collections import Counter, defaultdict
from typing import Any

from django.db import transaction
from django.db.models import Count

from cdp.accounts.access import require_role
from cdp.accounts.models import Role, User, Workspace
from cdp.refusal import Refusal, StaleEdit
from criteria.versions import current_version
from datasets.columns.choices import MAX_NAME_CHARACTERS
from datasets.models import Response, ResponseQuerySet, id_key
from datasets.responses import lock_and_reload
from datasets.sheets.errors import quoted
from items.events import record_responses
from items.models import Deed

ROWS_AT_ONCE = 1000


@transaction.atomic
def correct_columns(response: Response, *, edition: int | None, by: User, **fields: Any) -> bool:
    """Replaces some of OPTIONAL_FIELDS. False if that changes nothing, as when it is sent twice."""
    require_role(by, response.item.workspace_id)
    lock_and_reload(response)
    if "groups" in fields:
        # An admin may have dropped one since the form was opened.
        fields["groups"] = {
            name: value for name, value in fields["groups"].items() if name in response.groups
        }

    changed = {name: value for name, value in fields.items() if getattr(response, name) != value}
    if not changed:
        return False
    if response.edition != edition:
        raise StaleEdit

    if own_id := changed.get("external_id"):
        _refuse_if_taken(response, own_id)
    if "label_credit" in changed and response.labeller_name and response.label_credit:
        response.labeller_name = changed["label_credit"][:MAX_NAME_CHARACTERS]
    if "criterion_labels" in changed and not response.criterion_labels:
        response.criteria_labelled_under = current_version(response.item)

    for name, value in changed.items():
        setattr(response, name, value)
    response.edition += 1
    response.edited_here = True
    response.save()
    record_responses(response.item, Deed.CORRECTED, [response.pk], by=by)
    return True


def _refuse_if_taken(response: Response, own_id: str) -> None:
    others = Response.with_sealed.filter(item=response.item_id)
    if others.filter(external_id=own_id).exists() or others.filter(erased_id_key=id_key(own_id)).exists():
        raise Refusal(f"Another response to this item has the id {quoted(own_id)}.", "id_taken")


def group_columns(workspace: Workspace) -> list[tuple[str, int]]:
    """Each group column's heading, and how many responses have a value in it."""
    counts: Counter[str] = Counter()
    for groups, count in _grouped(workspace).values_list("groups").annotate(Count("pk")):
        counts.update(dict.fromkeys(groups, count))
    return sorted(counts.items())


@transaction.atomic
def drop_group_column(workspace: Workspace, heading: str, *, by: User) -> int:
    """Deletes the column from every response, sealed and removed ones too. Returns how many had it."""
    require_role(by, workspace.pk, Role.ADMIN)
    rows = _grouped(workspace).select_for_update(of=["self"]).order_by("pk").values_list("pk", "groups")

    ids_by_what_is_left = defaultdict(list)
    for pk, groups in rows:
        if groups.pop(heading, None) is not None:
            ids_by_what_is_left[json.dumps(groups)].append(pk)

    for left, ids in ids_by_what_is_left.items():
        for start in range(0, len(ids), ROWS_AT_ONCE):
            Response.with_sealed.filter(pk__in=ids[start : start + ROWS_AT_ONCE]).update(
                groups=json.loads(left)
            )
    return sum(map(len, ids_by_what_is_left.values()))


def _grouped(workspace: Workspace) -> ResponseQuerySet:
    return Response.with_sealed.filter(item__workspace=workspace).exclude(groups={})
