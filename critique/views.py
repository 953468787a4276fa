"""The hint lab's middle steps: labels, and the judge."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from cdp.accounts.access import Request, get_workspace
from cdp.jobs.estimates import Estimate
from cdp.rating.agreement import Agreement
from cdp.ui.paging import page_of
from critique import labels
from critique.accuracy import Accuracy, Labelled
from critique.choices import critic_definition, current_prompts, judge_in_use, save_prompt
from critique.exporting import cases_download
from critique.forms import PromptForm, SampleForm, ValidationForm
from critique.models import JudgePrompt, LabChoice, Validation
from critique.validation import calls_to, latest_validations, start_validation

ROUNDS_SHOWN, TOPICS_SHOWN = 5, 30


def lab_labels(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    judge, unguessed = judge_in_use(workspace), labels.unsampled(workspace).filter(first_guess=None)
    if topic := request.POST.get("topic", "").replace("\0", ""):
        workspace.cases.filter(topic=topic).update(excluded="exclude" in request.POST)
        return redirect(request.path)
    if "guess" in request.POST:
        start_validation(
            workspace, judge, list(unguessed.values_list("pk", flat=True)), 1, by=request.user, guessing=True
        )
        return redirect(request.path)
    form = SampleForm(request.POST or None, workspace)
    if form.is_valid():
        if round_ := form.start_once(labels.start_labelling, workspace, by=request.user):
            return redirect(round_)
        form.add_error(None, "Every case is in a round already. Make more cases first.")
    count = unguessed.count()
    agreements = map(Agreement, labels.rounds_of(workspace)[:ROUNDS_SHOWN])
    guessing = workspace.validations.filter(is_guessing=True).select_related("job").order_by("pk").last()
    context = {
        "workspace": workspace,
        "form": form,
        "unsampled": labels.unsampled(workspace).count(),
        "rounds": [(agreement, labels.hint_rate(agreement)) for agreement in agreements],
        "topics": labels.agreement_by_topic(workspace)[:TOPICS_SHOWN],
        "judge": judge,
        "unguessed": count,
        "estimate": Estimate([calls_to(judge, count)]),
        "job": guessing and guessing.job,
    }
    return render(request, "critique/labels.html", context)


def lab_judge(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    form, labelled = ValidationForm(request.POST or None, workspace), Labelled(workspace)
    if form.is_valid() and labelled.labels and not request.htmx:
        for judge in form.judges:
            start_validation(workspace, judge, sorted(labelled.labels), form.times, by=request.user)
        return redirect(request.path)
    estimate = Estimate([calls_to(judge, len(labelled.labels) * form.times) for judge in form.judges])
    if request.htmx:
        return render(request, "jobs/estimate.html", {"estimate": estimate})
    tested = latest_validations(workspace)
    done = {(each.model, each.prompt): Accuracy(each, labelled) for each in tested if each.job.is_done}
    models = sorted({model for model, _ in done if model})
    prompts = dict.fromkeys([*current_prompts(workspace), *(prompt for _, prompt in done if prompt)])
    context = {
        "workspace": workspace,
        "form": form,
        "estimate": estimate,
        "labelled": len(labelled.labels),
        "unfinished": [each for each in tested if each.job.state not in ("done", "cancelled")],
        "models": models,
        "table": [(prompt, [done.get((model, prompt)) for model in models]) for prompt in prompts],
        "guard": done.get(("", None)),
        "critic_definition": critic_definition(workspace.pk),
    }
    return render(request, "critique/judge.html", context)


def show_validation(request: Request, validation_id: int) -> HttpResponse:
    validation = get_object_or_404(Validation.objects.select_related("job", "prompt"), pk=validation_id)
    workspace = get_workspace(request, validation.workspace_id)
    if "judge" in request.POST:
        LabChoice.objects.update_or_create(workspace=workspace, defaults={"judge": validation})
        messages.success(request, "New experiments will use this judge.")
        return redirect("lab_experiments", workspace.pk)
    if "critic" in request.POST and validation.prompt:
        LabChoice.objects.update_or_create(workspace=workspace, defaults={"critic_prompt": validation.prompt})
        messages.success(request, "The critic uses this definition in new links and experiments.")
        return redirect(request.path)
    accuracy = Accuracy(validation, Labelled(workspace))
    page, truth = page_of(request, accuracy.disagreements, 20), accuracy.labelled.labels
    cases = workspace.cases.in_bulk(list(page))
    wrong = validation.judgements.filter(case__in=list(page)).values_list("case", "is_hint", "reason")
    reasons = {pk: reason for pk, is_hint, reason in wrong if is_hint == (not truth[pk])}
    rows = [(cases[pk], truth[pk], accuracy.shares[pk], reasons.get(pk, "")) for pk in page]
    context = {
        "workspace": workspace,
        "validation": validation,
        "accuracy": accuracy,
        "page": page,
        "rows": rows,
    }
    return render(request, "critique/validation.html", context)


def edit_prompt(request: Request, prompt_id: int) -> HttpResponse:
    prompt = get_object_or_404(JudgePrompt, pk=prompt_id)
    workspace = get_workspace(request, prompt.workspace_id)
    form = PromptForm(request.POST or None, initial=vars(prompt))
    if form.is_valid():
        if form.has_changed():
            saved = save_prompt(workspace, by=request.user, **form.cleaned_data)
            messages.success(request, f"Saved as “{saved}”.")
        return redirect("lab_judge", workspace.pk)
    versions = workspace.judge_prompts.filter(name=prompt.name)
    return render(
        request,
        "critique/prompt.html",
        {"workspace": workspace, "form": form, "prompt": prompt, "versions": versions},
    )


def export_cases(request: Request, workspace_id: int) -> HttpResponse:
    return cases_download(get_workspace(request, workspace_id), request.GET.get("as", "csv"))
