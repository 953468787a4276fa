"""What the dashboard shows of live agreement."""

from collections.abc import Collection
from typing import Any

from cdp.accounts.access import Request
from cdp.accounts.models import Workspace
from cdp.ui.paging import page_of
from proctor.monitoring.plans import plan_of
from proctor.monitoring.sampling import open_samples
from proctor.monitoring.series import series_of, worst_first
from scoring.signoff.standing import Standing

ITEMS_A_PAGE = 10


def live_overview(request: Request, workspace: Workspace, standings: Collection[Standing]) -> dict[str, Any]:
    """The context of monitoring/overview.html. Only one page's intervals are worked out."""
    page = page_of(request, worst_first(standings), ITEMS_A_PAGE, name="live")
    waiting = open_samples().filter(round__workspace=workspace, cells__isnull=True)
    waiting = waiting.filter(approval__item__archived_at=None)
    return {
        "page": page,
        "rows": series_of(list(page), workspace.targets),
        "approved": sum(each.approval is not None for each in standings),
        "below": sum(each.doubts.live for each in standings),
        "waiting": waiting.count(),
        "longest_waiting": waiting.last(),
        "is_on": plan_of(workspace).is_on,
    }
