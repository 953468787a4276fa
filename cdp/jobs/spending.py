"""What each workspace has spent this month, and its caps."""

from collections.abc import Iterable
from datetime import date

from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.jobs.connections import ModelChoice
from cdp.jobs.models import Spend
from cdp.llm.types import ProviderError, Usage


def this_month() -> date:
    return timezone.localdate().replace(day=1)


def spent_this_month(workspace_id: int) -> QuerySet[Spend]:
    return Spend.objects.filter(workspace=workspace_id, month=this_month())


def record(workspace_id: int, item_id: int | None, usage: Usage) -> None:
    if not usage.calls:
        return
    row = spent_this_month(workspace_id).filter(item=item_id)
    priced_calls, dollars = usage.priced
    added = {
        "calls": F("calls") + usage.calls,
        "tokens": F("tokens") + usage.input_tokens + usage.output_tokens,
        "cost": F("cost") + dollars,
        "unpriced_calls": F("unpriced_calls") + usage.calls - priced_calls,
    }
    if not row.update(**added):
        Spend.objects.bulk_create(
            [Spend(workspace_id=workspace_id, item_id=item_id, month=this_month())], ignore_conflicts=True
        )
        row.update(**added)


def calls_allowed(workspace_id: int, wanted: int, choices: Iterable[ModelChoice] = ()) -> int:
    """As many of those wanted as the monthly caps leave: 0 once either is reached.

    Raises ProviderError if the workspace relies on a dollar cap that cannot see a model's spending.
    """
    caps = Workspace.objects.values_list("monthly_call_cap", "monthly_cost_cap")
    call_cap, cost_cap = caps.get(pk=workspace_id)
    if call_cap is None and cost_cap is None:
        return wanted
    if call_cap is None and (unpriced := [each.model for each in choices if each.may_bill_unseen]):
        raise ProviderError(
            f"{unpriced[0]} has no known price, so the monthly cap in dollars cannot hold it back. "
            "An admin can add a monthly cap on calls in Settings."
        )
    spent = spent_this_month(workspace_id).aggregate(
        calls=Sum("calls", default=0), cost=Sum("cost", default=0)
    )
    if cost_cap is not None and spent["cost"] >= cost_cap:
        return 0
    return wanted if call_cap is None else max(0, min(wanted, call_cap - spent["calls"]))
