"""What each workspace has spent this month, and its caps."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.connections.choices import ModelChoice
from cdp.connections.models import Spend
from cdp.llm.budget import Quote
from cdp.llm.types import Usage

CAP_REACHED = "This workspace has reached its monthly cap. An admin can raise it in Settings."
# The prompt and the reply's limit, in tokens, for scoring a short response to a short item.
SMALL_CALL = (2000, 400)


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


@dataclass(frozen=True)
class Room:
    """What a workspace's caps leave this month, before reservations. With no cap, it is infinite."""

    workspace_id: int
    calls: float = math.inf
    dollars: float = math.inf

    @property
    def is_capped(self) -> bool:
        return self.calls < math.inf or self.dollars < math.inf

    def why_refused(self, choices: Iterable[ModelChoice]) -> str:
        """Why the caps allow no call to one of these models, or "" if they allow calls to all."""
        if not self.is_capped:
            return ""
        for choice in choices:
            if choice.connection is None:
                continue
            if self.calls == math.inf and choice.may_bill_unseen:
                return (
                    f"{choice.model} has no known price, so the monthly cap in dollars cannot hold it back. "
                    "An admin can add a monthly cap on calls in Settings."
                )
            small_call = Quote.for_tokens(choice.provider, choice.model, *SMALL_CALL)
            if self.calls < 1 or self.dollars <= small_call.most:
                return CAP_REACHED
        return ""


def room_of(workspace_id: int) -> Room:
    caps = Workspace.objects.values_list("monthly_call_cap", "monthly_cost_cap")
    call_cap, cost_cap = caps.get(pk=workspace_id)
    if call_cap is None and cost_cap is None:
        return Room(workspace_id)

    spent = spent_this_month(workspace_id).aggregate(
        calls=Sum("calls", default=0), cost=Sum("cost", default=0)
    )
    return Room(
        workspace_id,
        calls=math.inf if call_cap is None else call_cap - spent["calls"],
        dollars=math.inf if cost_cap is None else cost_cap - spent["cost"],
    )
