"""Reading an item's criteria, and adding versions of them."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import Max

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.refusal import Refusal, StaleEdit
from criteria.identity import CriterionHistory
from criteria.models import Version
from criteria.rubric import Rubric
from items.editing import lock, mark_revised, refuse_if_archived
from items.models import Item


def current_version(item: Item) -> Version | None:
    return item.versions.first()


def current_versions(item_ids: Collection[int]) -> dict[int, Version]:
    """The current version of each of these items that has one, in one query."""
    of_items = Version.objects.filter(item__in=item_ids).order_by()
    newest = of_items.values("item").annotate(last=Max("pk")).values("last")
    return {version.item_id: version for version in Version.objects.filter(pk__in=newest).order_by()}


@transaction.atomic
def save_version(
    item: Item,
    *,
    criteria: list[str],
    criterion_ids: Sequence[int | None] | None = None,
    guidance: str = "",
    note: str = "",
    edition: int | None,
    by: User | None,
) -> Version:
    """Adds a version, unless its text is the current one's. `edition` is the number that was edited.

    `criterion_ids` says which earlier criterion each is, with None for a new one. Otherwise the words decide.
    """
    require_role(by, item.workspace_id)
    locked = lock(item)
    current = current_version(item)
    if current and (current.criteria, current.guidance) == (criteria, guidance):
        return current

    refuse_if_archived(locked)
    number = current.number if current else 0
    if number != (edition or 0):
        raise StaleEdit

    history = criterion_history(item)
    if criterion_ids is not None:
        _check_ids(criterion_ids, len(criteria), history)

    mark_revised(item)
    return item.versions.create(
        number=number + 1,
        criteria=criteria,
        criterion_ids=history.add(criteria, criterion_ids),
        guidance=guidance,
        note=note,
        author=by,
    )


def criterion_history(item: Item) -> CriterionHistory:
    return CriterionHistory(item.versions.order_by("number").values_list("criteria", "criterion_ids"))


def _check_ids(ids: Sequence[int | None], count: int, history: CriterionHistory) -> None:
    earlier = [each for each in ids if each is not None]
    if len(ids) != count or not all(1 <= each <= history.highest for each in earlier):
        raise Refusal(
            "Give each criterion the id of one of this item's criteria, or none.", "unknown_criterion"
        )
    if len(set(earlier)) < len(earlier):
        raise Refusal("Two criteria cannot both keep the labels of one earlier criterion.", "same_criterion")


@transaction.atomic
def restore(version: Version, *, edition: int | None = None, by: User) -> Version:
    """Adds a version with an earlier one's wording. `edition` is the number that was shown as current."""
    require_role(by, version.item.workspace_id)
    current = current_version(lock(version.item))
    assert current

    if (current.criteria, current.guidance) == (version.criteria, version.guidance):
        raise Refusal(f"{current}, the current one, already has this wording.", "unchanged")
    if edition not in (None, current.number):
        raise Refusal(f"{current} was saved meanwhile, so nothing was restored. Read it first.", "stale")

    return save_version(
        version.item,
        criteria=version.criteria,
        criterion_ids=version.criterion_ids,
        guidance=version.guidance,
        note=f"Restored version {version.number}",
        edition=current.number,
        by=by,
    )


def rubric_of(item: Item, version: Version | None) -> Rubric:
    criteria = tuple(version.criteria) if version else ()
    guidance = version.guidance if version else ""
    return Rubric(
        item.problem, item.answer, criteria, guidance, item.figure_description, item.language, item.asks_for
    )
