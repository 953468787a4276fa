from django.http import HttpResponse
from django.shortcuts import redirect, render

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role
from cdp.pages.bank import search_items
from cdp.rating.queues import queues_of
from cdp.ui.paging import page_of, search_text
from criteria.versions import current_version
from datasets.sealing import all_sealed
from items.access import get_item
from proctor.models import Conversation
from scoring.engines.verdicts import Flag
from scoring.signoff.standing import Stage, standings_of


def home(request: Request) -> HttpResponse:
    membership = request.user.memberships.order_by("-role", "pk").first()
    if membership is None:
        return render(request, "pages/no_workspace.html")
    return redirect("workspace", membership.workspace_id)


def workspace_home(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.RATER)
    queues = queues_of(request.user, workspace)
    if not request.membership.may_create:
        return render(request, "pages/rater_home.html", {"queues": queues})

    grades = sorted(
        set(workspace.items.values_list("grade", flat=True)), key=lambda grade: (len(grade), grade)
    )
    grade = request.GET.get("grade", "")
    wanted = {
        "query": search_text(request),
        "state": request.GET.get("state", ""),
        "grade": grade if grade in grades else "",
    }

    page = page_of(request, search_items(workspace, **wanted))
    standings = standings_of(list(page))
    in_distress = Conversation.objects.filter(
        bot__item__workspace=workspace, link__isnull=False, flag=Flag.DISTRESS, flag_seen=False
    )

    context = {
        "workspace": workspace,
        "page": page,
        "rows": [(item, standings[item.pk]) for item in page],
        "queues": queues,
        "in_distress": page_of(request, in_distress.select_related("bot__item"), 5, name="alerts"),
        "outdated": any(each.doubts.about_the_model and not each.is_archived for each in standings.values()),
        "states": dict(Stage.choices),
        "grades": grades,
        **wanted,
    }
    return render(request, "pages/bank.html", context)


def item_overview(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    return render(
        request,
        "pages/item.html",
        {"item": item, "version": current_version(item), "sealed_rows": all_sealed(item).count()},
    )
