"""How far each item has come: draft, ready on the working set, confirmed, approved."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F, Max, QuerySet

from criteria.models import Version
from items.editing import SEEN_BY_MODELS
from items.models import Item
from scoring.approval import SiteModels
from scoring.confirmation import confirmation_of
from scoring.models import Approval, Purpose, Readiness, Run

STAGES = {
    "draft": "Draft",
    "out_of_date": "Out of date",
    Readiness.NOT_READY.value: "Not ready",
    Readiness.UNCERTAIN.value: "Uncertain",
    Readiness.READY.value: "Ready",
    "confirmed": "Confirmed",
    "approved": "Approved",
    "approval_failing": "Approved, now failing",
    "approval_outdated": "Approval out of date",
    "archived": "Archived",
}


@dataclass(frozen=True)
class Stage:
    key: str
    # The latest finished working run, and the latest approval even if the item has moved on.
    run: Run | None
    confirmation: Run | None
    approval: Approval | None
    outdated_because: str
    # The latest run of what was approved, if it has begun to fail.
    failing: Run | None

    @property
    def name(self) -> str:
        if self.key == "approved" and self.approval and self.approval.reason:
            return "Approved, unconfirmed"
        return STAGES[self.key]


def stage_of(item: Item) -> Stage:
    return stages_of([item])[item.pk]


def stages_of(items: Sequence[Item]) -> dict[int, Stage]:
    """A fixed number of queries, however many items."""
    ids = [item.pk for item in items]
    finished = Run.objects.filter(item__in=ids).exclude(readiness="").defer("prompt")
    newest = finished.filter(purpose=Purpose.WORKING).order_by().values("item").annotate(last=Max("pk"))
    runs = {run.item_id: run for run in finished.filter(pk__in=newest.values("last"))}
    taken = defaultdict(list)
    for look in finished.filter(purpose=Purpose.SEALED).select_related("parent"):
        taken[look.item_id].append(look)
    signed = Approval.objects.filter(item__in=ids).select_related("run__job").order_by("pk")
    approvals = {approval.item_id: approval for approval in signed}
    failing = _failing_runs(finished, approvals)
    versions = dict(Version.objects.filter(item__in=ids).order_by().values_list("item").annotate(Max("pk")))
    site, stages = SiteModels() if approvals else None, {}
    for item in items:
        run, approval = runs.get(item.pk), approvals.get(item.pk)
        confirmation = confirmation_of(run, taken[item.pk]) if run else None
        outdated = site.outdates(approval) if site and approval else ""
        stands = approval and _has_same_wording(approval.run, item, versions)
        if item.archived_at:
            key = "archived"
        elif stands and item.pk in failing:
            key = "approval_failing"
        elif approval and stands and not (outdated and run and run.setup_key != approval.run.setup_key):
            key = "approval_outdated" if outdated else "approved"
        elif run and not run.targets.decide_like(item.workspace.targets):
            key = "out_of_date"
        elif run and confirmation and _has_same_wording(run, item, versions):
            key = "confirmed"
        elif run:
            key = run.readiness if run.item_revision == item.revision else "out_of_date"
        else:
            key = "draft"
        stages[item.pk] = Stage(key, run, confirmation, approval, outdated, failing.get(item.pk))
    return stages


def _failing_runs(finished: QuerySet[Run], approvals: dict[int, Approval]) -> dict[int, Run]:
    working = finished.filter(purpose=Purpose.WORKING, item__in=approvals).order_by()
    newest = working.values("item", "setup_key").annotate(last=Max("pk")).values("last")
    since_approval = working.filter(
        pk__in=newest, pk__gt=F("item__approvals__run"), readiness=Readiness.NOT_READY
    )
    return {run.item_id: run for run in since_approval if run.has_fallen_from(approvals[run.item_id].run)}


def _has_same_wording(run: Run, item: Item, versions: dict[int, int]) -> bool:
    frozen = run.frozen_rubric
    same_item = all(frozen[name] == getattr(item, name) for name in SEEN_BY_MODELS)
    return same_item and run.version_id == versions.get(item.pk)
