"""The hint lab's third step: testing judges, and choosing one."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Workspace
from cdp.jobs.models import Job
from cdp.refusal import Refusal
from cdp.ui.paging import page_of
from critique import in_use
from critique.built_in_prompts import with_verdicts
from critique.judge_prompts import current_prompts, save_prompt
from critique.judging import count_judged_on_ideas_alone
from critique.lab.accuracy import Accuracy, LabelledCases
from critique.lab.exporting import judge_tests_download, validation_download
from critique.lab.labels import labels_of
from critique.lab.validation import estimate_judging, latest_tests, start_tests, tests_of
from critique.models import JudgePrompt, Validation
from proctor.lab.views.forms import PromptForm, ValidationForm

TESTS_A_PAGE = 10
DISAGREEMENTS_A_PAGE = 20


def get_validation(request: Request, validation_id: int) -> Validation:
    validation = get_object_or_404(Validation.objects.select_related("job", "prompt"), pk=validation_id)
    validation.workspace = get_workspace(request, validation.workspace_id)
    return validation


def lab_judge(request: Request, workspace_id: int) -> HttpResponse:
    """Shows each judge's kappa, and every test. Its form tests the chosen judges."""
    workspace = get_workspace(request, workspace_id)
    form = ValidationForm(request.POST or None, workspace)
    if form.is_valid():
        try:
            start_tests(workspace, form.judges, form.times, by=request.user)
            return redirect(request.path)
        except Refusal as refusal:
            form.add_error(None, str(refusal))

    tests = tests_of(workspace)
    # Read first: a job that ended after its results were read would leave nothing to reload the page.
    unfinished = list(tests.filter(job__state__in=Job.UNFINISHED).order_by("pk"))
    labelled = LabelledCases(workspace)
    page = page_of(request, tests.order_by("-pk"), TESTS_A_PAGE, name="tests")
    history = {test: Accuracy(test, labelled) for test in page}
    latest = [history.get(test) or Accuracy(test, labelled) for test in latest_tests(workspace)]
    context = {
        "workspace": workspace,
        "form": form,
        "estimate": estimate_judging(form.judges, len(labelled.labels), form.times),
        "labelled": len(labelled.labels),
        "unfinished": unfinished,
        "page": page,
        "history": list(history.values()),
        "lapsed_judge": in_use.lapsed_judge(workspace),
        "critic_definition": with_verdicts(in_use.critic_definition(workspace.pk)),
    }
    return render(request, "lab/judge.html", context | _kappa_table(workspace, latest))


@require_POST
def judge_test_estimate(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    form = ValidationForm(request.POST, workspace)
    estimate = estimate_judging(form.judges, len(labels_of(workspace)), form.times)
    return render(request, "jobs/estimate.html", {"estimate": estimate})


def _kappa_table(workspace: Workspace, accuracies: list[Accuracy]) -> dict:
    """A row for each prompt and a column for each model, with the latest finished test in each cell."""
    latest = {(each.validation.model, each.validation.prompt): each for each in accuracies}
    models = sorted({model for model, _ in latest if model})
    prompts = dict.fromkeys([*current_prompts(workspace), *(prompt for _, prompt in latest if prompt)])
    return {
        "models": models,
        "table": [(prompt, [latest.get((model, prompt)) for model in models]) for prompt in prompts],
        "guard": latest.get(("", None)),
    }


def show_validation(request: Request, validation_id: int) -> HttpResponse:
    """Shows one test's figures, and the cases on which its judge and people disagree."""
    validation = get_validation(request, validation_id)
    workspace = validation.workspace
    accuracy = Accuracy(validation, LabelledCases(workspace))
    labels = accuracy.labelled.labels

    page = page_of(request, accuracy.disagreements, DISAGREEMENTS_A_PAGE)
    cases = workspace.cases.in_bulk(list(page))
    verdicts = validation.judgements.filter(case__in=list(page)).values_list("case", "is_hint", "reason")
    reasons = {pk: reason for pk, is_hint, reason in verdicts if is_hint == (not labels[pk])}
    context = {
        "workspace": workspace,
        "validation": validation,
        "accuracy": accuracy,
        "is_on_offer": in_use.tested_judge(validation) is not None,
        "on_ideas_alone": count_judged_on_ideas_alone(validation),
        "page": page,
        "rows": [(cases[pk], labels[pk], accuracy.shares[pk], reasons.get(pk, "")) for pk in page],
    }
    return render(request, "lab/validation.html", context)


@require_POST
def use_judge(request: Request, validation_id: int) -> HttpResponse:
    validation = get_validation(request, validation_id)
    in_use.use_judge(validation, by=request.user)
    messages.success(request, "New experiments will use this judge.")
    return redirect("lab_experiments", validation.workspace_id)


@require_POST
def give_critic_prompt(request: Request, validation_id: int) -> HttpResponse:
    validation = get_validation(request, validation_id)
    in_use.give_critic_prompt(validation, by=request.user)
    messages.success(request, "The critic uses this definition in new links and experiments.")
    return redirect("validation", validation.pk)


def edit_prompt(request: Request, prompt_id: int) -> HttpResponse:
    """Shows a prompt's versions. Its form saves a new one."""
    prompt = get_object_or_404(JudgePrompt, pk=prompt_id)
    workspace = get_workspace(request, prompt.workspace_id)
    form = PromptForm(request.POST or None, initial=vars(prompt))
    if form.is_valid():
        try:
            saved = save_prompt(workspace, by=request.user, **form.cleaned_data)
            messages.success(request, f"Saved as “{saved}”.")
            return redirect("lab_judge", workspace.pk)
        except Refusal as refusal:
            form.add_error(None, str(refusal))

    versions = workspace.judge_prompts.filter(name=prompt.name).select_related("author")
    context = {"workspace": workspace, "form": form, "prompt": prompt, "versions": versions}
    return render(request, "lab/prompt.html", context)


def export_judge_tests(request: Request, workspace_id: int) -> HttpResponse:
    return judge_tests_download(get_workspace(request, workspace_id), request.GET.get("as", "csv"))


def export_validation(request: Request, validation_id: int) -> HttpResponse:
    return validation_download(get_validation(request, validation_id), request.GET.get("as", "csv"))
