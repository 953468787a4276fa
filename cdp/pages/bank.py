"""Finding a workspace's items."""

from django.db.models import Q, QuerySet

from cdp.accounts.models import Workspace
from items.models import Item
from scoring.stages import stages_of


def search_items(
    workspace: Workspace, *, query: str = "", state: str = "", grade: str = ""
) -> QuerySet[Item]:
    items = workspace.items.filter(archived_at__isnull=state != "archived")
    for word in query.split():
        items = items.filter(
            Q(title__icontains=word) | Q(standard_code__icontains=word) | Q(problem__icontains=word)
        )
    if grade:
        items = items.filter(grade=grade)
    if state:
        items = items.filter(
            pk__in=[pk for pk, stage in stages_of(list(items)).items() if stage.key == state]
        )
    return items.order_by("-updated_at", "-pk")
