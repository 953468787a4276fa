"""A workspace's items, each with its state."""

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.expressions import F

from cdp.accounts.models import Workspace
from criteria.models import Version
from scoring.models import Readiness, Run

STATES = {
    "draft": "Draft",
    "untested": "Not tested",
    "out_of_date": "Out of date",
    **dict(Readiness.choices),
    "archived": "Archived",
}


def search_items(workspace: Workspace, *, query: str = "", state: str = "", grade: str = "") -> QuerySet:
    latest = Run.objects.filter(item=OuterRef("pk")).exclude(readiness="")[:1]
    items = workspace.items.annotate(
        run_id=Subquery(latest.values("pk")),
        run_revision=Subquery(latest.values("item_revision")),
        state=Case(
            When(archived_at__isnull=False, then=Value("archived")),
            When(~Exists(Version.objects.filter(item=OuterRef("pk"))), then=Value("draft")),
            When(run_id__isnull=True, then=Value("untested")),
            When(run_revision__lt=F("revision"), then=Value("out_of_date")),
            default=Subquery(latest.values("readiness")),
        ),
    )
    items = items.filter(state=state) if state in STATES else items.filter(archived_at=None)
    for word in query.split():
        items = items.filter(
            Q(title__icontains=word) | Q(standard_code__icontains=word) | Q(problem__icontains=word)
        )
    return (items.filter(grade=grade) if grade else items).order_by("-updated_at", "-pk")
