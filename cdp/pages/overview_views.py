"""Pages that look across a workspace, and an approved item's report."""

from collections import Counter
from typing import Any

from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from cdp.accounts.access import Request, get_workspace
from cdp.connections import spending
from cdp.connections.choices import default_model
from cdp.connections.models import ModelRole
from cdp.pages.across_items import analyse
from cdp.stats.metrics import Confusion, estimate, kappa
from cdp.ui.paging import page_of
from items.access import get_item
from proctor.lab.findings import cautions, findings
from proctor.monitoring.overview import live_overview
from scoring.checks import recheck
from scoring.evidence.checklist import Checklist
from scoring.evidence.counts import counts_kept
from scoring.models import Approval, Run
from scoring.results import summary
from scoring.results.tally import Tally
from scoring.signoff.confirmation import looks
from scoring.signoff.standing import Stage, standing_of, standings_of


def dashboard(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    spent = spending.spent_this_month(workspace.pk)
    standings = standings_of(list(workspace.items.filter(archived_at=None)))
    counts = Counter(standing.stage for standing in standings.values())
    context = {
        "workspace": workspace,
        "stages": [(stage.value, stage.label, counts[stage]) for stage in Stage if counts[stage]],
        "live": live_overview(request, workspace, standings.values()),
        "analysis": analyse(workspace),
        "spent": page_of(request, spent.select_related("item").order_by("-cost", "-calls", "pk"), 20),
        "total": spent.aggregate(
            **{name: Sum(name, default=0) for name in ("calls", "cost", "unpriced_calls")}
        ),
    }
    return render(request, "pages/dashboard.html", context)


def recheck_bank(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    if request.method == "POST":
        recheck.start_rechecks(workspace, model_seen=request.POST.get("model", ""), by=request.user)
        return redirect(request.path)

    choice = default_model(ModelRole.SCORER)
    rows = recheck.rechecks(workspace, choice)
    waiting = [row for row in rows if row.is_waiting]
    context = {
        "choice": choice,
        "page": page_of(request, rows),
        "waiting": len(waiting),
        "all_were_begun": all(row.after for row in waiting),
        "running": sum(row.is_running for row in rows),
        "whole": sum(row.is_whole for row in rows),
        "worse": sum(row.is_worse for row in rows),
        "estimate": waiting and recheck.estimate_rechecks(waiting, choice),
    }
    return render(request, "pages/recheck.html", context)


def report(request: Request, approval_id: int) -> HttpResponse:
    approval = get_object_or_404(Approval.objects.select_related("run__job", "run__version"), pk=approval_id)
    item = get_item(request, approval.item_id)
    standing = standing_of(item)
    stands = approval == standing.approval and not standing.doubts

    # The working set's verdict also falls with the responses, or with a later run.
    tests = [
        ("Sealed set", approval.confirmation, stands),
        ("Working set", approval.run, stands and standing.rests_on(approval.run)),
    ]
    described = [_describe_test(approval, title, run, holds=holds) for title, run, holds in tests if run]
    checklists = [each["checklist"] for each in described if each["checklist"]]
    taken = looks(item).filter(job__created_at__lte=approval.created_at).order_by("pk")
    human = Confusion(*approval.evidence["human_cells"])

    experiments = item.workspace.experiments.filter(job__state="done", attempts__case__item=item)
    experiment = experiments.order_by("pk").last()

    context = {
        "item": item,
        "approval": approval,
        "rubric": approval.run.rubric,
        "standing": standing,
        "stands": stands,
        "tests": described,
        "has_checklist": bool(checklists),
        "has_raters": human.total or any(each.raters.responses for each in checklists),
        "has_fairness": any(each.fairness_was_assessed for each in checklists),
        "looks": [(look, stands and look == approval.confirmation) for look in taken],
        "experiment": experiment,
        "arms": experiment and findings(experiment, item),
        "cautions": experiment and cautions(experiment, item),
        "human": human,
        "human_kappa": estimate(kappa, human),
    }
    return render(request, "pages/report.html", context)


def _describe_test(approval: Approval, title: str, run: Run, *, holds: bool) -> dict[str, Any]:
    counts = counts_kept(approval, run)
    checklist = counts and Checklist(counts, holds)
    return {"title": title, "run": run, "checklist": checklist, **summary.describe(Tally(run), holds=holds)}
