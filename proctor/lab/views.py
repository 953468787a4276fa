"""The hint lab's first and last steps: cases, and experiments."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Workspace
from cdp.jobs.refusals import attempt
from cdp.rating.forms import RoundForm
from cdp.ui.paging import page_of
from critique.accuracy import accuracy_of
from critique.case_sheets import read_cases
from critique.cases import add_cases
from critique.choices import judge_in_use
from datasets.sheets.errors import SheetError
from datasets.sheets.table import MAX_UPLOAD_BYTES
from proctor.lab import audit, findings, simulation
from proctor.lab.experiments import start_experiment
from proctor.lab.exporting import experiment_download
from proctor.lab.forms import ExperimentForm, SimulationForm
from proctor.lab.real_cases import add_real_cases
from proctor.models import Experiment


def lab_cases(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    if "sheet" in request.FILES or "real" in request.POST:
        _add_cases(request, workspace)
        return redirect(request.path)
    form = SimulationForm(request.POST or None, workspace)
    chosen = form.values if form.has_items else None
    estimate = chosen and simulation.estimate_simulation(chosen["count"], chosen["students"])
    if request.htmx:
        return render(request, "jobs/estimate.html", {"estimate": estimate, "at_most": True})
    if chosen and form.is_bound:
        job = attempt(request, lambda: simulation.start_simulation(workspace, by=request.user, **chosen))
        if job:
            return redirect(request.path)
    cases = workspace.cases.in_use()
    context = {
        "workspace": workspace,
        "form": form,
        "estimate": estimate,
        "has_drafter": simulation.bot_models()[simulation.DRAFTER].connection,
        "job": workspace.jobs.filter(kind="simulation").defer("spec").order_by("pk").last(),
        "sources": cases.values_list("source").annotate(Count("pk")).order_by("source"),
        "page": page_of(request, cases.order_by("-pk"), 10),
        "limit": MAX_UPLOAD_BYTES,
    }
    return render(request, "proctor/lab_cases.html", context)


def _add_cases(request: Request, workspace: Workspace) -> None:
    try:
        if upload := request.FILES.get("sheet"):
            added = add_cases(workspace, read_cases(upload.read(MAX_UPLOAD_BYTES + 1)))
        else:
            added = add_real_cases(workspace, drafts=request.POST["real"] == "drafts")
    except SheetError as refusal:
        messages.error(request, f"{refusal} Nothing has been stored.")
    else:
        messages.success(
            request, f"New cases: {added:,}." + (" Any labels in the sheet now apply." if upload else "")
        )


def lab_experiments(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    form = ExperimentForm(request.POST or None, workspace)
    design = form.design()
    if request.htmx:
        return render(
            request, "jobs/estimate.html", {"estimate": design and design.estimate(), "at_most": True}
        )
    if design and form.is_bound:
        return redirect(start_experiment(workspace, design, by=request.user))
    judge = judge_in_use(workspace)
    context = {
        "workspace": workspace,
        "form": form,
        "estimate": design and design.estimate(),
        "judge": judge,
        "accuracy": accuracy_of(workspace, judge.choice.model, judge.prompt.pk if judge.prompt else None),
        "page": page_of(
            request, workspace.experiments.select_related("job").defer("job__spec").order_by("-pk"), 20
        ),
    }
    return render(request, "proctor/lab_experiments.html", context)


def get_experiment(request: Request, experiment_id: int) -> Experiment:
    experiment = get_object_or_404(Experiment.objects.select_related("job", "judge_prompt"), pk=experiment_id)
    experiment.workspace = get_workspace(request, experiment.workspace_id)
    return experiment


def show_experiment(request: Request, experiment_id: int) -> HttpResponse:
    experiment = get_experiment(request, experiment_id)
    form = RoundForm(request.POST or None, experiment.workspace)
    if form.is_valid() and (round_ := form.start_once(audit.start_audit, experiment, by=request.user)):
        return redirect(round_)
    context = {"workspace": experiment.workspace, "experiment": experiment, "form": form}
    if experiment.job.is_done:
        arms = findings.findings(experiment)
        leaked = experiment.attempts.filter(
            case__excluded=False, case__erased=False, replies__is_hint=True
        ).distinct()
        context |= {
            "arms": arms,
            "headline": findings.headline(arms),
            "cautions": findings.cautions(experiment),
            "failed": experiment.job.units.filter(state="failed").exists(),
            "audits": audit.audits_of(experiment),
            "audited": audit.audited(experiment),
            "page": page_of(
                request, leaked.select_related("case").prefetch_related("replies").order_by("pk"), 8
            ),
        }
    return render(request, "proctor/experiment.html", context)


def export_experiment(request: Request, experiment_id: int) -> HttpResponse:
    return experiment_download(get_experiment(request, experiment_id), request.GET.get("as", "csv"))
