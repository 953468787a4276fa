"""The sealed set, approval, rechecking and the monthly cap."""

import gzip
import io
import json
import zipfile

import pytest
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import get_resolver, reverse

from cdp.accounts.models import Workspace
from cdp.connections.choices import ModelChoice
from cdp.connections.models import DefaultModel, Spend
from cdp.jobs import control
from cdp.jobs.models import Job
from cdp.refusal import Refusal
from criteria.versions import save_version
from datasets import sealing
from datasets.models import Pair
from items.models import Item
from scoring.models import Run
from scoring.results.tally import Tally
from scoring.signoff.confirmation import start_confirmation
from tests.factories import CRITERIA, add, do_jobs, fill, run_now, scores
from tests.provider import content
from tests.scoring.steps import SECRET, add_sealed, approve, confirm, post, seal, stage
from tests.visits import patterns

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def sealed(item):
    fill(item, 30)
    return add_sealed(item)


@pytest.mark.slow
def test_an_item_goes_from_draft_to_approved_and_a_new_version_starts_again(client, item, sealed, model):
    stages = [stage(item)]
    run_now(item, model)
    stages.append(stage(item))
    assert "not confirmed" in approve(client, item).text
    confirm(client, item)
    stages.append(stage(item))
    report = approve(client, item).text
    stages.append(stage(item))
    save_version(item, criteria=["Other"], edition=1, by=None)
    assert [*stages, stage(item)] == ["draft", "ready", "confirmed", "approved", "out_of_date"]
    for expected in (
        "Confirmed on a sealed set",
        "Owner",
        CRITERIA[0],
        "Every look",
        "a second person agrees",
    ):
        assert expected in report


@pytest.mark.slow
def test_only_the_first_three_looks_by_a_model_can_confirm(item, sealed, model, owner):
    def look(choice):
        run = start_confirmation(run_now(item, choice), by=owner)
        do_jobs()
        return run.number, stage(item)

    assert look(model) == look(model) == (1, "confirmed")
    for number in (2, 3, 4):
        save_version(item, criteria=CRITERIA, guidance=f"Try {number}", edition=number - 1, by=None)
        assert look(model) == (number, "confirmed" if number <= 3 else "ready")
    assert look(ModelChoice(model.connection, "other-model")) == (1, "confirmed")


@pytest.mark.slow
def test_a_small_set_or_an_outdated_run_cannot_confirm(item, model, owner):
    fill(item, 30)
    run = run_now(item, model)
    do_jobs()
    with pytest.raises(Refusal, match="at least 30"):
        start_confirmation(run, by=owner)
    add(item, "One more", "correct")
    with pytest.raises(Refusal, match="again first"):
        start_confirmation(run, by=owner)


@pytest.mark.slow
def test_only_unseen_responses_can_be_sealed_and_their_duplicates_go_with_them(client, item, model):
    seen = fill(item, 1)
    run_now(item, model)
    add(item, seen[0].explanation.upper(), "correct")
    add(item, "Half a ride cannot be bought", "correct"), add(item, "Half a ride can't be bought.", "partial")
    do_jobs()
    seal(client, item, correct=1, partial=0, incorrect=0)
    assert sealing.all_sealed(item).count() == 2 and item.responses.count() == 4
    page = post(client, "responses", item.pk, explanation="half a ride  cannot be bought", initial_answer="7")
    assert "sealed with it" in page.text and sealing.all_sealed(item).count() == 3


def test_after_a_ready_run_the_next_step_is_to_seal_new_responses_not_to_expose_them(client, item, model):
    fill(item, 30)
    run_now(item, model)
    fill(item, 30, start=30)
    assert "Next: Seal the new responses" in client.get(item.get_absolute_url()).text


@pytest.mark.slow
def test_sealing_new_responses_leaves_the_last_run_in_date(client, item, model):
    fill(item, 30)
    run_now(item, model)
    add(item, "Something quite new", "incorrect")
    seal(client, item, correct=0, partial=0, incorrect=1)
    assert stage(item) == "ready"


def readable(page):
    """A page's text, or that of every file in it, if it is a workbook or another zip."""
    if not zipfile.is_zipfile(file := io.BytesIO(page.content)):
        return page.text
    with zipfile.ZipFile(file) as archive:
        return " ".join(archive.read(name).decode() for name in archive.namelist())


@pytest.mark.slow
def test_nothing_sealed_reaches_a_page_an_export_or_a_prompt_until_revealed(
    client, item, sealed, model, provider
):
    add(item, sealed[0].explanation.replace(SECRET, "zugzwan") + "0", "correct")
    do_jobs()
    assert Pair.objects.filter(first__sealed=True, second__sealed=False).exists()
    run_now(item, model)
    confirm(client, item)
    look = Run.objects.get(purpose="sealed")
    assert Tally(look).scored == 90
    provider.requests.clear()
    approve(client, item)
    post(client, "generate", item.pk, writer=model.key, correct=20)
    post(client, "advice", item.pk, adviser=model.key)
    post(client, "start_check", item.pk, survey=1)
    post(client, "duplicate_item", item.pk, untested="copy")
    assert len(provider.requests) > 20 and SECRET not in str(provider.requests)
    assert not Item.objects.exclude(pk=item.pk).get().responses.filter(explanation__contains=SECRET)

    known = {"item_id": item.pk, "workspace_id": item.workspace_id, "run_id": look.pk, "job_id": look.job_id}
    known |= {"response_id": sealed[0].pk, "approval_id": item.approvals.get().pk}
    urls = [
        reverse(pattern.name, kwargs={key: known[key] for key in pattern.pattern.converters})
        for pattern in patterns(get_resolver())
        if pattern.pattern.converters and pattern.pattern.converters.keys() <= known.keys()
    ]
    urls += [
        reverse(f"admin:{each._meta.app_label}_{each._meta.model_name}_changelist")
        for each in admin.site._registry
    ]
    urls.append(reverse("admin:datasets_response_change", args=[sealed[0].pk]))
    urls.append(reverse("admin:scoring_result_change", args=[look.all_results.first().pk]))

    def leaks():
        queries = ({}, {"q": SECRET[:4]}, {"show": "removed"})
        pages = [(url, readable(client.get(url, query, follow=True))) for url in urls for query in queries]
        return {url for url, text in pages if SECRET in text or f"/responses/{sealed[1].pk}/" in text}

    assert leaks() == set()
    assert SECRET not in client.get(look.get_absolute_url(), headers={"HX-Request": "true"}).text
    assert (
        SECRET
        in post(client, "export_with_sealed", item.pk, sealed_seen=sealing.all_sealed(item).count()).text
    )
    assert {look.get_absolute_url(), *urls[-2:]} <= leaks()
    assert not sealing.all_sealed(item) and not sealing.sealable(item)


@pytest.mark.slow
def test_the_built_in_scorer_never_learns_from_sealed_labels(item, sealed, owner):
    run = run_now(item, ModelChoice())
    sealing.all_sealed(item).filter(label="correct").update(label="")
    sealing.all_sealed(item).filter(label="incorrect").update(label="correct")
    sealing.all_sealed(item).filter(label="").update(label="incorrect")
    look = start_confirmation(run, by=owner)
    do_jobs()
    assert Tally(look).confusion == (0, 30, 30, 30)


@pytest.mark.slow
def test_a_change_of_model_outdates_approvals_and_a_recheck_lists_what_got_worse(
    client, item, model, provider
):
    fill(item, 30)
    run_now(item, model)
    assert "Just for a pilot" in approve(client, item, reason="Just for a pilot").text
    new = ModelChoice(model.connection, "other-model")
    DefaultModel.objects.create(role="scorer", connection=new.connection, model=new.model)
    assert stage(item) == "approval_outdated"
    provider.script = lambda body: content(scores(True, True))
    post(client, "recheck", item.workspace_id, model=new.key)
    assert "1 of 1 got worse" in client.get(reverse("recheck", args=[item.workspace_id])).text


@pytest.mark.slow
def test_the_monthly_cap_pauses_work_and_the_dashboard_shows_the_use(
    client, workspace, item, model, provider
):
    workspace.monthly_call_cap = 25
    workspace.save()
    fill(item, 10)
    run = run_now(item, model)
    assert len(provider.requests) == Spend.objects.get().calls == 25 and "monthly cap" in run.job.cause
    workspace.monthly_call_cap = None
    workspace.save()
    control.resume(run.job, by=None)
    do_jobs()
    save_version(item, criteria=CRITERIA[:1], edition=1, by=None)
    run_now(item, model)
    page = client.get(reverse("dashboard", args=[workspace.pk]))
    assert page.context["total"]["calls"] == 60 and "Cost unknown" in page.text
    assert page.context["analysis"]["figures"][0][-1].change.value == pytest.approx(-0.5)
    assert page.context["analysis"]["pass_rates"][0][1:] == (1, 0)


def upload(client, workspace, data):
    return post(client, "import_item", workspace.pk, bundle=SimpleUploadedFile("item.json", data))


@pytest.mark.slow
def test_a_bundle_carries_a_whole_item_to_another_workspace(client, client_of, item, model, outsider):
    response = fill(item, 2)[0]
    run_now(item, model)
    post(
        client,
        "response",
        response.pk,
        edition=1,
        explanation="Edited =1+1",
        label="partial",
        question_0="Why?",
    )
    post(client, "criteria", item.pk, edition=1, criterion_1="Only one", note="Fewer")
    run_now(item, model)
    bundle = client.get(reverse("export_item", args=[item.pk])).content
    elsewhere = client_of(outsider)
    copy = upload(elsewhere, outsider.workspaces.get(), gzip.compress(bundle)).context["item"]
    assert json.loads(elsewhere.get(reverse("export_item", args=[copy.pk])).content) == json.loads(bundle)
    assert [run.cells for run in copy.runs.all()] == [run.cells for run in item.runs.all()]
    assert "labelled by Owner" in copy.responses.order_by("pk").first().provenance
    assert "was imported" in elsewhere.get(copy.runs.first().get_absolute_url()).text
    assert stage(copy) == stage(item)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"explanation,label", "not an item bundle"),
        (b'{"format": "cdp-item", "version": 2}', "newer CDP"),
        (b'{"format": "cdp-item", "version": 1}', "damaged at item"),
        (b"\x1f\x8b broken", "damaged"),
        (b" " * (20 * 2**20 + 1), "larger than 20 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_bundle_is_refused_and_stores_nothing(client, workspace, data, message):
    assert message in upload(client, workspace, data).text
    assert not Item.objects.exists() and not Job.objects.exists()


@pytest.mark.slow
def test_raising_the_targets_outdates_a_run_and_its_confirmation(client, item, sealed, model, owner):
    start_confirmation(run_now(item, model), by=owner)
    do_jobs("scoring")
    assert stage(item) == "confirmed"
    Workspace.objects.update(mcc_target=0.99)
    assert stage(item) == "out_of_date"
    run_now(item, model)
    assert stage(item) == "uncertain"


@pytest.mark.slow
def test_an_approved_item_that_real_students_break_says_so_and_is_no_longer_confirmed(
    client, item, sealed, model, owner
):
    start_confirmation(run_now(item, model), by=owner)
    do_jobs("scoring")
    approve(client, item)
    for number in range(26):
        add(item, f"In my own words, {number}", "correct")
    run_now(item, model)
    assert stage(item) == "approval_failing"
    assert "reads not ready" in client.get(reverse("links", args=[item.pk])).text
    approve(client, item)
    assert item.approvals.count() == 1
    run_now(item, ModelChoice(model.connection, "other-model"))
    assert stage(item) == "approval_failing"
    post(client, "criteria", item.pk, edition=1, criterion_1="Only one", note="Fewer")
    assert "reads not ready" in client.get(reverse("links", args=[item.pk])).text


def test_a_small_working_set_is_offered_enough_to_seal_and_unreviewed_drafts_do_not_hold_it_up(
    client, item, model
):
    fill(item, 40)
    add(item, "A draft", "")
    run_now(item, model)
    assert "Next: Confirm" in client.get(item.get_absolute_url()).text
    fill(item, 32, start=100)
    form = client.get(reverse("sealed_set", args=[item.pk])).context["form"]
    assert [field.value() for field in form] == [32, 32, 32]


def test_the_offer_to_seal_never_empties_the_working_set(client, item, model):
    fill(item, 2)
    run_now(item, model)
    fill(item, 48, start=100)
    assert not any(
        field.value() for field in client.get(reverse("sealed_set", args=[item.pk])).context["form"]
    )
