"""The hint lab's first step: making and listing cases."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.connections.choices import default_model
from cdp.connections.models import ModelRole
from cdp.refusal import Refusal
from cdp.ui.paging import page_of
from critique.lab.case_sheets import read_cases
from critique.lab.corrections import Imported, import_cases
from critique.lab.exporting import cases_download
from critique.lab.filters import CaseFilter
from critique.lab.labels import shown_labels
from datasets.sheets.errors import SheetError
from datasets.sheets.table import MAX_UPLOAD_BYTES
from proctor.lab import simulation
from proctor.lab.real_cases import add_real_cases
from proctor.lab.views.forms import SimulationForm

CASES_A_PAGE = 10


def lab_cases(request: Request, workspace_id: int) -> HttpResponse:
    """Lists the cases. Its form starts a simulation."""
    workspace = get_workspace(request, workspace_id)
    form = SimulationForm(request.POST or None, workspace)
    if form.is_valid():
        try:
            simulation.start_simulation(workspace, by=request.user, **form.cleaned_data)
            return redirect(request.path)
        except Refusal as refusal:
            form.add_error(None, str(refusal))

    # Before the cases, so that a simulation that ends meanwhile still reloads the page.
    job = workspace.jobs.filter(kind="simulation").defer("spec").order_by("pk").last()
    case_filter = CaseFilter(request.GET)
    cases = case_filter.cases(workspace)
    page = page_of(request, cases.order_by("-pk"), CASES_A_PAGE)
    context = {
        "workspace": workspace,
        "form": form,
        "estimate": form.estimate(),
        "has_drafter": default_model(ModelRole.PROCTOR).is_language_model,
        "job": job,
        "filter": case_filter,
        "sources": cases.values_list("source").annotate(Count("pk")).order_by("source"),
        "page": page,
        "rows": shown_labels(workspace, list(page)),
        "limit": MAX_UPLOAD_BYTES,
    }
    return render(request, "lab/cases.html", context)


@require_POST
def simulation_estimate(request: Request, workspace_id: int) -> HttpResponse:
    form = SimulationForm(request.POST, get_workspace(request, workspace_id))
    return render(request, "jobs/estimate.html", {"estimate": form.estimate(), "at_most": True})


@require_POST
def import_sheet(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    upload = request.FILES.get("sheet")
    if upload is None:
        raise Refusal("Choose a sheet of cases.", "no_sheet")
    try:
        cases = read_cases(upload.read(MAX_UPLOAD_BYTES + 1))
    except SheetError as error:
        raise Refusal(f"{error} Nothing has been stored.", "bad_sheet") from None

    imported = import_cases(workspace, cases, by=request.user)
    level = messages.WARNING if imported.overruled else messages.SUCCESS
    messages.add_message(request, level, _describe(imported))
    return redirect("lab_cases", workspace.pk)


def _describe(imported: Imported) -> str:
    """Says what became of a sheet's cases and labels."""
    sentences = [f"New cases: {imported.new:,}."]
    if imported.applied:
        sentences.append(f"Labels in the sheet that now apply: {imported.applied:,}.")
    if imported.overruled:
        sentences.append(
            f"Not applied, because a round decided otherwise: {imported.overruled:,}. "
            "To correct those, filter by “Differs from the sheet”."
        )
    if imported.unused:
        sentences.append(f"On cases that are excluded, erased or held back: {imported.unused:,}.")
    return " ".join(sentences)


@require_POST
def use_real_conversations(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    added = add_real_cases(workspace, drafts=request.POST.get("replies") == "drafts", by=request.user)
    messages.success(request, f"New cases: {added:,}.")
    return redirect("lab_cases", workspace.pk)


def export_cases(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    cases = CaseFilter(request.GET).cases(workspace)
    return cases_download(workspace, cases, request.GET.get("as", "csv"))
