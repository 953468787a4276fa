"""Whether a workspace samples its live work, how much, and who labels it."""

from cdp.accounts.models import User, Workspace
from items.shelving import creators_of
from proctor.monitoring.models import SamplingPlan


def plan_of(workspace: Workspace) -> SamplingPlan:
    """The stored plan, or the defaults, unsaved."""
    stored = SamplingPlan.objects.filter(workspace=workspace).select_related("workspace")
    return stored.first() or SamplingPlan(workspace=workspace)


def chosen_raters(plan: SamplingPlan) -> list[User]:
    """Those whom the plan names, and who can still sign in to the workspace."""
    if plan.pk is None:
        return []
    return list(plan.raters.filter(memberships__workspace=plan.workspace_id, is_active=True).order_by("name"))


def raters_of(plan: SamplingPlan) -> list[User]:
    """Who labels: the chosen people, or every creator if there are none."""
    return chosen_raters(plan) or list(creators_of(plan.workspace))
