"""All that a teacher sees of the bank: approved items, and what has since gone wrong with one they set."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from cdp.accounts.models import Workspace
from cdp.classes.models import SetItem
from cdp.ui.search import contains
from criteria.rubric import Rubric
from items.models import Item, Tag
from proctor.pinning import trouble_of
from scoring.models import Approval
from scoring.signoff.standing import Stage, Standing, standings_of

_MOST_WORDS = 10


class ItemOnOffer(NamedTuple):
    item: Item
    # As it was approved. None if it cannot be set until it is approved again.
    rubric: Rubric | None


def once_approved(workspace: Workspace, query: str = "") -> QuerySet[Item]:
    items = workspace.items.filter(Exists(Approval.objects.filter(item=OuterRef("pk"))), archived_at=None)
    for word in query.split()[:_MOST_WORDS]:
        is_tagged = Exists(Tag.objects.filter(contains(word, "name"), item=OuterRef("pk")))
        items = items.filter(contains(word, "title", "standard_code", "grade", "problem") | is_tagged)
    return items.order_by("title", "pk")


def offers_of(items: Sequence[Item]) -> list[ItemOnOffer]:
    standings = standings_of(items)
    return [ItemOnOffer(item, _approved_rubric(standings[item.pk])) for item in items]


def warnings_about(set_items: Sequence[SetItem], workspace: Workspace) -> list[tuple[SetItem, str]]:
    """What a teacher should know about each item that has changed since it was set."""
    bots = [each.link.bot for each in set_items]
    standings = standings_of(list(workspace.items.filter(pk__in=[bot.item_id for bot in bots])))
    troubles = trouble_of(bots, workspace.pk)

    warnings = []
    for set_item, bot in zip(set_items, bots, strict=True):
        standing = standings[bot.item_id]
        trouble = "" if standing.is_archived else troubles.get(bot.pk, "")
        # Once it has closed, only what bears on the marks still matters.
        if not set_item.assignment.is_open and not standing.doubts.is_failing:
            continue
        if text := f"{_doubt_about(set_item, standing)} {trouble}".strip():
            warnings.append((set_item, text))
    return warnings


def _approved_rubric(standing: Standing) -> Rubric | None:
    return standing.approval.run.rubric if standing.approval and standing.stage == Stage.APPROVED else None


def _doubt_about(set_item: SetItem, standing: Standing) -> str:
    if standing.is_archived:
        return "It has been archived, so pupils can no longer work on it."
    if standing.approval and standing.approval.run.setup_key != set_item.approval.run.setup_key:
        return "A newer version has been approved. Your pupils still meet the one that you set."
    if standing.doubts.is_failing:
        return "Its scoring has since been found unreliable, so check its verdicts yourself."
    if standing.doubts:
        return "Its approval has gone out of date. Your pupils still meet it as it was approved."
    return ""
