"""Pages that look across a workspace, and an approved item's report."""

from collections import Counter

from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from cdp.accounts.access import Request, get_workspace
from cdp.jobs import spending
from cdp.jobs.connections import default_model
from cdp.jobs.models import ModelRole
from cdp.pages.across_items import analyse
from cdp.stats.metrics import Confusion, estimate, kappa
from items.access import get_item
from proctor.lab.findings import cautions, findings
from scoring import recheck, summary
from scoring.approval import SiteModels
from scoring.confirmation import looks
from scoring.models import Approval
from scoring.stages import STAGES, stages_of
from scoring.tally import Tally

ITEMS_LISTED = 50


def dashboard(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    spent = spending.spent_this_month(workspace.pk)
    counts = Counter(
        stage.key for stage in stages_of(list(workspace.items.filter(archived_at=None))).values()
    )
    context = {
        "workspace": workspace,
        "stages": [(key, name, counts[key]) for key, name in STAGES.items() if counts[key]],
        "analysis": analyse(workspace),
        "spent": spent.select_related("item").order_by("-cost", "-calls")[:ITEMS_LISTED],
        "total": spent.aggregate(
            **{name: Sum(name, default=0) for name in ("calls", "cost", "unpriced_calls")}
        ),
    }
    return render(request, "pages/dashboard.html", context)


def recheck_bank(request: Request, workspace_id: int) -> HttpResponse:
    workspace, choice = get_workspace(request, workspace_id), default_model(ModelRole.SCORER)
    rows = recheck.rechecks(workspace, choice)
    waiting = [row.baseline for row in rows if row.rival is None]
    if request.POST.get("model") == choice.key:
        recheck.start_rechecks(waiting, choice, by=request.user)
        return redirect(request.path)
    context = {
        "choice": choice,
        "rows": rows,
        "waiting": waiting,
        "worse": sum(row.is_worse for row in rows),
        "unfinished": sum(bool(row.rival and not row.rival.readiness) for row in rows),
        "running": sum(bool(row.rival and row.rival.job.is_active) for row in rows),
        "estimate": waiting and recheck.estimate_rechecks(waiting, choice),
    }
    return render(request, "pages/recheck.html", context)


def report(request: Request, approval_id: int) -> HttpResponse:
    approval = get_object_or_404(Approval.objects.select_related("run__job", "run__version"), pk=approval_id)
    item, human = get_item(request, approval.item_id), Confusion(*approval.evidence["human_cells"])
    experiments = item.workspace.experiments.filter(job__state="done", attempts__case__item=item)
    experiment = experiments.order_by("pk").last()
    context = {
        "item": item,
        "approval": approval,
        "rubric": approval.run.rubric,
        "outdated": SiteModels().outdates(approval),
        "superseded": item.approvals.first() != approval,
        "tests": [
            {"title": title, "run": run, **summary.describe(Tally(run))}
            for title, run in (("Sealed set", approval.confirmation), ("Working set", approval.run))
            if run
        ],
        "looks": looks(item).filter(job__created_at__lte=approval.created_at).order_by("pk"),
        "experiment": experiment,
        "arms": experiment and findings(experiment, item),
        "cautions": experiment and cautions(experiment, item),
        "human": human,
        "human_kappa": estimate(kappa, human),
    }
    return render(request, "pages/report.html", context)
