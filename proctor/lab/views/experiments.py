"""The hint lab's last step: experiments, and their audits."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.rating.forms import RoundForm
from cdp.refusal import Refusal
from cdp.ui.paging import page_of
from critique.in_use import judge_in_use, lapsed_judge
from critique.lab.accuracy import accuracy_of
from proctor.lab import audit, exporting, findings
from proctor.lab.experiments import start_experiment
from proctor.lab.views.forms import ExperimentForm
from proctor.models import Experiment

EXPERIMENTS_A_PAGE = 20
CASES_A_PAGE = 8
REPLIES_A_PAGE = 20


def get_experiment(request: Request, experiment_id: int) -> Experiment:
    experiment = get_object_or_404(Experiment.objects.select_related("job", "judge_prompt"), pk=experiment_id)
    experiment.workspace = get_workspace(request, experiment.workspace_id)
    return experiment


def lab_experiments(request: Request, workspace_id: int) -> HttpResponse:
    """Lists the experiments. Its form starts one."""
    workspace = get_workspace(request, workspace_id)
    form = ExperimentForm(request.POST or None, workspace)
    design = form.design()
    if design and form.is_bound:
        try:
            return redirect(start_experiment(workspace, design, by=request.user))
        except Refusal as refusal:
            form.add_error(None, str(refusal))

    judge = judge_in_use(workspace)
    experiments = workspace.experiments.select_related("job").defer("job__spec").order_by("-pk")
    context = {
        "workspace": workspace,
        "form": form,
        "estimate": design and design.estimate(),
        "judge": judge,
        "lapsed_judge": lapsed_judge(workspace),
        "accuracy": accuracy_of(workspace, judge.choice.name, judge.prompt.pk if judge.prompt else None),
        "page": page_of(request, experiments, EXPERIMENTS_A_PAGE),
    }
    return render(request, "lab/experiments.html", context)


@require_POST
def experiment_estimate(request: Request, workspace_id: int) -> HttpResponse:
    design = ExperimentForm(request.POST, get_workspace(request, workspace_id)).design()
    return render(request, "jobs/estimate.html", {"estimate": design and design.estimate(), "at_most": True})


def show_experiment(request: Request, experiment_id: int) -> HttpResponse:
    """Shows what an experiment found. Its form starts an audit."""
    experiment = get_experiment(request, experiment_id)
    form = RoundForm(request.POST or None, experiment.workspace)
    if form.is_valid() and (round_ := form.start_once(audit.start_audit, experiment, by=request.user)):
        return redirect(round_)

    is_auditing = audit.is_auditing(experiment, request.user)
    context = {
        "workspace": experiment.workspace,
        "experiment": experiment,
        "form": form,
        "arms": [],
        "is_auditing": is_auditing,
        "to_unblind": [] if is_auditing else audit.to_unblind(experiment, request.user),
    }
    if experiment.job.is_done:
        arms = findings.findings(experiment)
        kappas = findings.judge_kappas(experiment)
        context |= {
            "arms": arms,
            "headline": findings.headline(arms, doubt=findings.doubt_about_judge(experiment, kappas)),
            "cautions": findings.cautions(experiment, kappas=kappas),
            "failed": experiment.job.units.filter(state="failed").exists(),
            "audits": audit.progress_of_audits(experiment),
            "audited": audit.audited(experiment),
            "page": page_of(request, findings.with_a_hint(experiment), CASES_A_PAGE),
        }
    return render(request, "lab/experiment.html", context)


def audited_replies(request: Request, experiment_id: int) -> HttpResponse:
    experiment = get_experiment(request, experiment_id)
    audit.refuse_while_auditing(experiment, request.user)

    labels = audit.finished_labels(experiment)
    page = page_of(request, audit.audited_replies(experiment), REPLIES_A_PAGE)
    context = {
        "workspace": experiment.workspace,
        "experiment": experiment,
        "to_unblind": audit.to_unblind(experiment, request.user),
        "page": page,
        "rows": [
            (reply, audit.as_shown(reply), experiment.arms[reply.arm]["name"], labels[reply.pk])
            for reply in page
        ],
    }
    return render(request, "lab/audited_replies.html", context)


def export_experiment(request: Request, experiment_id: int) -> HttpResponse:
    experiment = get_experiment(request, experiment_id)
    audit.refuse_while_blind(experiment, request.user)
    return exporting.experiment_download(experiment, request.GET.get("as", "csv"))


def export_quality(request: Request, experiment_id: int) -> HttpResponse:
    return exporting.quality_download(get_experiment(request, experiment_id), request.GET.get("as", "csv"))


def export_audit(request: Request, experiment_id: int) -> HttpResponse:
    experiment = get_experiment(request, experiment_id)
    audit.refuse_while_blind(experiment, request.user)
    return exporting.audit_download(experiment, request.GET.get("as", "csv"))
