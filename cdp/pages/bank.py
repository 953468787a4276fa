"""Finding and ordering a workspace's items."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from cdp.accounts.models import User, Workspace
from cdp.ui.search import JsonText, contains
from criteria.models import Version
from items.models import Item, Tag
from items.shelving import creators_of
from scoring.signoff.second_person import Signatories, signatories_of_each
from scoring.signoff.standing import Stage, Standing, standings_of

NOBODY = "nobody"
MINE_TO_APPROVE = "to_approve"
NEWEST_FIRST = "-changed"

# The bank's columns, by their keys in the address.
HEADINGS = {
    "id": "Id",
    "title": "Item",
    "standard": "Standard",
    "grade": "Grade",
    "owner": "Owner",
    "state": "State",
    "agreement": "Latest agreement (MCC)",
    "changed": "Changed",
}
_TEXT_COLUMNS = {
    "id": "external_id",
    "title": "title",
    "standard": "standard_code",
    "grade": "grade",
    "owner": "owner__name",
}


@dataclass(frozen=True)
class BankSearch:
    query: str = ""
    state: str = ""
    grade: str = ""
    tag: str = ""
    # A person's id, or NOBODY for the items whose owner can no longer work on them.
    owner: str = ""
    # A key of HEADINGS, after a minus sign for the highest first.
    sort: str = NEWEST_FIRST


def find_items(workspace: Workspace, search: BankSearch, viewer: User) -> list[int]:
    """The ids of every item that matches, in order."""
    items = _matching(workspace, search).order_by("-updated_at", "-pk")
    ids = list(items.values_list("pk", flat=True))
    column = search.sort.removeprefix("-")

    by_stage = search.state not in ("", Stage.ARCHIVED)
    standings = standings_of(list(items)) if by_stage or column in ("state", "agreement") else {}
    if search.state == MINE_TO_APPROVE:
        waiting = awaiting_approval(workspace, standings)
        ids = [pk for pk in ids if pk in waiting and viewer in waiting[pk].others]
    elif by_stage:
        ids = [pk for pk in ids if pk in standings and standings[pk].stage == search.state]

    if column == "changed":
        return ids if search.sort == NEWEST_FIRST else ids[::-1]
    values = _sort_values(column, items, standings)
    filled = sorted((pk for pk in ids if pk in values), key=values.__getitem__, reverse=search.sort != column)
    return filled + [pk for pk in ids if pk not in values]


def awaiting_approval(workspace: Workspace, standings: Mapping[int, Standing]) -> dict[int, Signatories]:
    """The confirmed items that wait for a second person, by id."""
    if not workspace.needs_second_person:
        return {}
    runs = [each.run for each in standings.values() if each.run and each.stage == Stage.CONFIRMED]
    return signatories_of_each(workspace, runs)


def _matching(workspace: Workspace, search: BankSearch) -> QuerySet[Item]:
    items = workspace.items.filter(archived_at__isnull=search.state != Stage.ARCHIVED)
    if search.grade:
        items = items.filter(grade=search.grade)
    if search.tag:
        items = items.filter(tags__name=search.tag)
    if search.owner == NOBODY:
        items = items.exclude(owner__in=creators_of(workspace))
    elif search.owner:
        items = items.filter(owner=int(search.owner))

    for word in search.query.split():
        items = items.filter(_mentions(word))
    return items


def _mentions(word: str) -> Q:
    later = Version.objects.filter(item=OuterRef("item"), number__gt=OuterRef("number"))
    current = Version.objects.filter(~Exists(later), item=OuterRef("pk"))
    return (
        contains(word, "title", "external_id", "standard_code", "problem")
        | Exists(Tag.objects.filter(contains(word, "name"), item=OuterRef("pk")))
        | Exists(current.filter(contains(word, JsonText("criteria"), "guidance")))
    )


def _sort_values(column: str, items: QuerySet[Item], standings: Mapping[int, Standing]) -> dict[int, Any]:
    """What each item is sorted by. One whose cell is empty is left out, and comes last either way."""
    if column == "state":
        return {pk: Stage.values.index(each.stage) for pk, each in standings.items()}
    if column == "agreement":
        figures = {pk: each.run.mcc_value for pk, each in standings.items() if each.run}
        return {pk: figure for pk, figure in figures.items() if figure is not None}
    return {pk: _as_people_count(text) for pk, text in items.values_list("pk", _TEXT_COLUMNS[column]) if text}


def _as_people_count(text: str) -> str:
    """A sort key that puts "Q2" before "Q10"."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), text.casefold())
