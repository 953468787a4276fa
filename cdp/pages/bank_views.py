"""A workspace's first page: its bank of items or, for a rater, their queues. A teacher's is their classes."""

from typing import Any, NamedTuple

from django.http import HttpResponse
from django.shortcuts import redirect, render

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role, User, Workspace
from cdp.pages.bank import (
    HEADINGS,
    MINE_TO_APPROVE,
    NEWEST_FIRST,
    NOBODY,
    BankSearch,
    awaiting_approval,
    find_items,
)
from cdp.rating.queues import queues_of
from cdp.ui.paging import page_of, search_text
from items.shelving import creators_of, tags_in
from proctor.models import Conversation
from scoring.engines.verdicts import Flag
from scoring.signoff.standing import Stage, standings_of


class ColumnHeading(NamedTuple):
    text: str
    # What pressing it sorts by, and its value of aria-sort now.
    sort: str
    order: str


def workspace_home(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.RATER)
    if request.membership.role == Role.TEACHER:
        return redirect("classes", workspace.pk)
    queues = queues_of(request.user, workspace)
    if not request.membership.may_create:
        return render(request, "pages/rater_home.html", {"queues": queues})

    creators = list(creators_of(workspace))
    filters = _filters(workspace, creators)
    search = _asked_for(request, filters)
    found = find_items(workspace, search, request.user)
    in_distress = Conversation.objects.filter(
        bot__item__workspace=workspace, link__isnull=False, flag=Flag.DISTRESS, flag_seen=False
    )

    context = {
        "workspace": workspace,
        "queues": queues,
        "in_distress": page_of(request, in_distress.select_related("bot__item"), 5, name="alerts"),
        "has_items": workspace.items.exists(),
        "has_own_ids": workspace.items.exclude(external_id="").exists(),
        "has_owners": bool(filters["owner"]),
        "creators": creators,
        "filters": {name: list(choices.items()) for name, choices in filters.items()},
        "tags": list(filters["tag"]),
        "search": search,
        "headings": {key: _heading(key, search.sort) for key in HEADINGS},
        "found": ",".join(map(str, sorted(found))),
        **_table(request, workspace, found),
    }
    return render(request, "pages/bank.html", context)


def _table(request: Request, workspace: Workspace, found: list[int]) -> dict[str, Any]:
    page = page_of(request, found)
    by_id = workspace.items.select_related("owner").prefetch_related("tags").in_bulk(list(page))
    items = [by_id[pk] for pk in page]
    standings = standings_of(items)
    waiting = awaiting_approval(workspace, standings)
    return {
        "page": page,
        "rows": [(item, standings[item.pk], waiting.get(item.pk)) for item in items],
        "outdated": any(each.doubts.about_the_model and not each.is_archived for each in standings.values()),
    }


def _filters(workspace: Workspace, creators: list[User]) -> dict[str, dict[str, str]]:
    """Each filter's choices. One with none is not shown, so that a small bank stays plain."""
    grades = set(workspace.items.values_list("grade", flat=True).distinct()) - {""}
    states = dict(Stage.choices)
    if workspace.needs_second_person:
        states[MINE_TO_APPROVE] = "Waiting for my approval"

    owner_ids = set(workspace.items.values_list("owner", flat=True).distinct())
    owners = {str(person.pk): person.name for person in creators}
    if owner_ids - {person.pk for person in creators}:
        owners[NOBODY] = "Needs an owner"

    return {
        "grade": {grade: grade for grade in sorted(grades, key=lambda grade: (len(grade), grade))},
        "tag": {name: name for name in tags_in(workspace)},
        "owner": owners if len(owners) > 1 else {},
        "state": states,
    }


def _asked_for(request: Request, filters: dict[str, dict[str, str]]) -> BankSearch:
    chosen = {name: request.GET[name] for name in filters if request.GET.get(name) in filters[name]}
    sort = request.GET.get("sort", "")
    is_known = sort.removeprefix("-") in HEADINGS
    return BankSearch(query=search_text(request), sort=sort if is_known else NEWEST_FIRST, **chosen)


def _heading(key: str, sort: str) -> ColumnHeading:
    if sort == key:
        return ColumnHeading(HEADINGS[key], f"-{key}", "ascending")
    if sort == f"-{key}":
        return ColumnHeading(HEADINGS[key], key, "descending")
    return ColumnHeading(HEADINGS[key], NEWEST_FIRST if key == "changed" else key, "")
