"""The hint lab's second step: people's labels."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.rating.agreement import Agreement
from cdp.refusal import Refusal
from cdp.ui.errors import page_of_origin
from cdp.ui.paging import page_of
from critique.in_use import judge_in_use
from critique.lab import labels, sampling
from critique.lab.corrections import correct_label
from critique.lab.validation import estimate_judging, start_guessing, unguessed
from critique.models import Case
from proctor.lab.views.forms import SampleForm

ROUNDS_A_PAGE = 5
ITEMS_A_PAGE = 30


def lab_labels(request: Request, workspace_id: int) -> HttpResponse:
    """Shows the rounds and how far their raters agree. Its form draws a sample."""
    workspace = get_workspace(request, workspace_id)
    form = SampleForm(request.POST or None, workspace)
    if form.is_valid() and (round_ := form.start_once(sampling.start_labelling, workspace, by=request.user)):
        return redirect(round_)

    judge = judge_in_use(workspace)
    guessing = workspace.validations.filter(is_guessing=True).select_related("job").order_by("pk").last()
    to_guess = unguessed(workspace).count()

    page = page_of(request, labels.rounds_of(workspace), ROUNDS_A_PAGE, name="rounds")
    agreements = [Agreement(round_) for round_ in page]
    context = {
        "workspace": workspace,
        "form": form,
        "unsampled": sampling.unsampled(workspace).count(),
        "rate": sampling.Samples(workspace).hint_rate(),
        "rounds": page,
        "agreements": [(agreement, labels.count_hints(agreement)) for agreement in agreements],
        "topics": page_of(request, labels.agreement_by_topic(workspace), ITEMS_A_PAGE, name="items"),
        "judge": judge,
        "unguessed": to_guess,
        "estimate": estimate_judging([judge], to_guess),
        "job": guessing and guessing.job,
    }
    return render(request, "lab/labels.html", context)


@require_POST
def guess_cases(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    start_guessing(workspace, by=request.user)
    return redirect("lab_labels", workspace.pk)


@require_POST
def exclude_topic(request: Request, workspace_id: int, excluded: bool) -> HttpResponse:
    """Excludes an item's cases from every figure, or includes them again."""
    workspace = get_workspace(request, workspace_id)
    topic = request.POST.get("topic", "").replace("\0", "")
    labels.set_excluded(workspace, topic, excluded=excluded, by=request.user)
    return redirect(page_of_origin(request, reverse("lab_labels", args=[workspace.pk])))


@require_POST
def label_case(request: Request, case_id: int) -> HttpResponse:
    case = get_object_or_404(Case, pk=case_id)
    case.workspace = get_workspace(request, case.workspace_id)
    names = dict(labels.HintLabels.labels)
    label = request.POST.get("label", "")
    if label not in names:
        raise Refusal("Choose a label.", "no_label")

    correct_label(case, is_hint=label == labels.HINT, by=request.user)
    messages.success(request, f"The label is now “{names[label]}”.")
    return redirect(page_of_origin(request, reverse("lab_cases", args=[case.workspace_id])))
