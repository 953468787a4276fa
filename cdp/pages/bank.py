"""Finding a workspace's items."""

from django.db.models import QuerySet

from cdp.accounts.models import Workspace
from cdp.ui.search import contains
from items.models import Item
from scoring.signoff.standing import standings_of


def search_items(
    workspace: Workspace, *, query: str = "", state: str = "", grade: str = ""
) -> QuerySet[Item]:
    items = workspace.items.filter(archived_at__isnull=state != "archived")
    for word in query.split():
        items = items.filter(contains(word, "title", "standard_code", "problem"))
    if grade:
        items = items.filter(grade=grade)
    if state:
        items = items.filter(
            pk__in=[pk for pk, each in standings_of(list(items)).items() if each.stage == state]
        )
    return items.order_by("-updated_at", "-pk")
