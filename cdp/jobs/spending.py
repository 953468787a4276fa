"""What each workspace has spent this month, and its caps."""

from datetime import date

from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.jobs.models import Spend
from cdp.llm.types import Usage


def this_month() -> date:
    return timezone.localdate().replace(day=1)


def spent_this_month(workspace_id: int) -> QuerySet[Spend]:
    return Spend.objects.filter(workspace=workspace_id, month=this_month())


def record(workspace_id: int, item_id: int | None, usage: Usage) -> None:
    if not usage.calls:
        return
    row = spent_this_month(workspace_id).filter(item=item_id)
    added = {
        "calls": F("calls") + usage.calls,
        "tokens": F("tokens") + usage.input_tokens + usage.output_tokens,
        "cost": F("cost") + (usage.cost or 0),
        "unpriced_calls": F("unpriced_calls") + (usage.calls if usage.cost is None else 0),
    }
    if not row.update(**added):
        Spend.objects.bulk_create(
            [Spend(workspace_id=workspace_id, item_id=item_id, month=this_month())], ignore_conflicts=True
        )
        row.update(**added)


def calls_left(workspace_id: int) -> int | None:
    """None if nothing limits them, and 0 once either cap is reached."""
    caps = Workspace.objects.values_list("monthly_call_cap", "monthly_cost_cap")
    call_cap, cost_cap = caps.get(pk=workspace_id)
    if call_cap is None and cost_cap is None:
        return None
    spent = spent_this_month(workspace_id).aggregate(
        calls=Sum("calls", default=0), cost=Sum("cost", default=0)
    )
    if cost_cap is not None and spent["cost"] >= cost_cap:
        return 0
    return None if call_cap is None else max(0, call_cap - spent["calls"])
