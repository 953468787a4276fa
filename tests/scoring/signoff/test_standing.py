"""No green mark outlives its evidence, on any page."""

import re

import pytest
from django.urls import reverse

from cdp.accounts.models import Workspace
from cdp.connections.choices import ModelChoice
from cdp.connections.models import Connection, DefaultModel
from cdp.jobs import control
from criteria.versions import restore, save_version
from datasets import sealing
from datasets.content import Content
from datasets.models import Origin
from datasets.responses import add_responses, change_response, put_back_response, remove_response
from items.editing import SEEN_BY_MODELS, save_item
from items.models import Item
from scoring.runs import start_run
from tests.factories import CRITERIA, add, fill, run_now, scores, scores_by_keyword
from tests.provider import content, error, user_text
from tests.scoring.steps import add_sealed, approve, confirm, post, seal, stage, standing, text_of

pytestmark = pytest.mark.django_db(transaction=True)

GREEN = re.compile(r'class="(badge|verdict) (ready|confirmed|approved)"|Target met|version is confirmed')
BLOCKED = content("", finish_reason="content_filter")


@pytest.fixture
def approved(client, item, model):
    fill(item, 30)
    add_sealed(item)
    run_now(item, model)
    confirm(client, item)
    approve(client, item)
    return item.approvals.get()


def edit_problem(item, problem):
    item = Item.objects.get(pk=item.pk)
    fields = {name: getattr(item, name) for name in SEEN_BY_MODELS} | {"problem": problem}
    save_item(item, edition=item.edition, figure=None, by=None, **fields)


def green_pages(client, approval):
    pages = dict.fromkeys(["latest_run", "runs", "sealed_set", "approval", "other_models"], approval.item_id)
    pages |= {"report": approval.pk, "workspace": approval.item.workspace_id}
    return {name for name, pk in pages.items() if GREEN.search(text_of(client, name, pk))}


@pytest.mark.slow
@pytest.mark.parametrize("edited", ["criterion", "problem"])
def test_an_edit_after_approval_is_told_on_every_page_with_the_version_that_students_meet(
    client, item, approved, edited
):
    assert len(green_pages(client, approved)) == 7
    if edited == "criterion":
        save_version(item, criteria=["Something else"], edition=1, by=None)
    else:
        edit_problem(item, "How many rides fit in 50 credits?")

    assert green_pages(client, approved) == set()
    for name, pk in (("report", approved.pk), ("approval", item.pk), ("links", item.pk)):
        page = text_of(client, name, pk)
        assert "have changed since this approval" in page and "Students still meet version 1" in page


@pytest.mark.slow
def test_an_out_of_date_run_is_not_offered_for_approval(client, item, approved):
    save_version(item, criteria=["Something else"], edition=1, by=None)
    page = text_of(client, "approval", item.pk)
    assert "Test again" in page and "Approve version" not in page and "Not confirmed" not in page


@pytest.mark.slow
def test_a_dismissed_run_gives_the_item_its_standing_back(client, item, approved, model):
    job = start_run(item, model, afresh=True, by=None).job
    control.pause(job, by=None)
    assert "Next: Share with students" not in text_of(client, "runs", item.pk)

    post(client, "dismiss_job", job.pk)
    assert "Next: Share with students" in text_of(client, "runs", item.pk)
    assert client.get(reverse("latest_run", args=[item.pk])).url == approved.run.get_absolute_url()


@pytest.mark.slow
def test_a_failing_approval_is_not_green_in_its_report(client, item, approved, model):
    for number in range(26):
        add(item, f"In my own words, {number}", "correct")
    run_now(item, model)
    assert green_pages(client, approved) == set()
    assert "is now failing" in text_of(client, "report", approved.pk)


@pytest.mark.slow
def test_a_connection_that_is_switched_off_takes_the_green_marks_with_it_until_it_is_back(
    client, item, approved
):
    Connection.objects.update(is_active=False)
    assert (stage(item), green_pages(client, approved)) == ("approval_outdated", set())
    Connection.objects.update(is_active=True)
    assert stage(item) == "approved"


@pytest.mark.slow
def test_raised_targets_and_a_later_failed_look_each_put_an_approval_out_of_date(
    client, item, approved, provider
):
    Workspace.objects.update(mcc_target=0.99)
    assert (stage(item), green_pages(client, approved)) == ("approval_outdated", set())
    Workspace.objects.update(mcc_target=0.8)
    assert stage(item) == "approved"

    add_sealed(item, start=200)
    provider.script = lambda body: content(scores(True, True))
    confirm(client, item)
    assert stage(item) == "approval_outdated"
    assert "confirmation no longer holds" in text_of(client, "report", approved.pk)


def test_an_edit_that_is_put_back_is_no_change(client, item, model, owner):
    response = fill(item, 30)[0]
    run = run_now(item, model)

    def relabel(label):
        response.refresh_from_db()
        change_response(response, edition=response.edition, label=label, by=owner)

    edits = {
        "the item has": (lambda: edit_problem(item, "Other"), lambda: edit_problem(item, item.problem)),
        "the criteria have": (
            lambda: save_version(item, criteria=CRITERIA[:1], edition=1, by=None),
            lambda: restore(run.version, by=owner),
        ),
        "the responses have": (lambda: relabel("partial"), lambda: relabel("correct")),
    }
    for words, (do, undo) in edits.items():
        do()
        assert f"out of date: {words} changed" in text_of(client, "run", run.pk)
        undo()
        assert stage(item) == "ready" and "out of date" not in text_of(client, "run", run.pk)

    remove_response(response, by=None)
    assert stage(item) == "out_of_date"
    put_back_response(response, by=None)
    assert run_now(item, model) == run


def test_a_new_response_outdates_a_run_only_while_it_is_labelled_and_kept(item, model, owner):
    fill(item, 30)
    run_now(item, model)
    [new] = add_responses(item, [(Content("7", "I drew it"), "")], origin=Origin.WRITTEN, by=owner)
    assert stage(item) == "ready"

    change_response(new, edition=new.edition, label="partial", by=owner)
    assert stage(item) == "out_of_date"
    remove_response(new, by=owner)
    assert stage(item) == "ready"


def test_no_target_is_met_under_an_uncertain_or_incomplete_verdict(client, item, model, provider):
    fill(item, 3)
    page = text_of(client, "run", run_now(item, model).pk)
    assert "Uncertain" in page and "On target so far" in page and "Target met" not in page

    fill(item, 47, start=3)
    provider.script = lambda body: BLOCKED if "take 4" in user_text(body) else scores_by_keyword(body)
    page = text_of(client, "run", run_now(item, model).pk)
    assert "only 117 of 150" in page and "Target met" not in page


@pytest.mark.slow
def test_approving_twice_approves_once_and_a_stale_approval_keeps_its_reason(client, item, model):
    fill(item, 2)
    first = run_now(item, model)
    fill(item, 1, start=2)
    run_now(item, model)
    page = post(client, "approval", item.pk, run=first.pk, reason="For a pilot").text
    assert "There is a newer run" in page and "For a pilot" in page and not item.approvals.exists()

    approve(client, item, reason="For a pilot")
    approve(client, item, reason="For a pilot")
    assert item.approvals.count() == 1


@pytest.mark.slow
def test_a_look_is_never_spent_on_a_run_that_was_not_seen(client, item, model):
    fill(item, 30)
    add_sealed(item)
    seen = run_now(item, model)
    run_now(item, ModelChoice(model.connection, "other-model"))
    assert "There is a newer run" in post(client, "confirm", seen.pk).text
    assert not item.runs.filter(purpose="sealed")


@pytest.mark.slow
def test_sealing_twice_seals_once_and_a_stale_reveal_reveals_nothing(client, item):
    fill(item, 10)
    for _ in range(2):
        page = post(client, "sealed_set", item.pk, sealed_seen=0, correct=2, partial=0, incorrect=0)
    assert "sealed set has changed" in page.text and sealing.all_sealed(item).count() == 2
    seal(client, item, correct=1, partial=0, incorrect=0)
    post(client, "reveal", item.pk, sealed_seen=2)
    assert sealing.all_sealed(item).count() == 3


@pytest.mark.slow
def test_sealing_nothing_is_not_called_a_success(client, item):
    fill(item, 2)
    page = seal(client, item, correct=0, partial=0, incorrect=0).text
    assert "can spare none" in page and "Enter how many to seal" in page and "Sealed: 0" not in page


def test_the_sample_suggested_for_a_set_with_two_labels_is_enough_to_confirm(client, item):
    for number in range(100):
        add(item, f"Rides are whole and more goes over, take {number}", "correct")
        add(item, f"I guessed, take {number}", "incorrect")
    form = client.get(reverse("sealed_set", args=[item.pk])).context["form"]
    assert form.initial == {"correct": 30, "partial": 0, "incorrect": 60}


def make_default(connection, name):
    DefaultModel.objects.create(role="scorer", connection=connection, model=name)
    return ModelChoice(connection, name)


@pytest.mark.slow
def test_a_recheck_covers_the_same_model_name_on_another_connection(client, item, approved, provider):
    other = Connection.objects.create(
        name="Other", provider="compatible", base_url=f"{provider.url}/2", model_names=["test-model"]
    )
    choice = make_default(other, "test-model")
    post(client, "recheck", item.workspace_id, model=choice.key)
    assert "0 of 1 got worse" in text_of(client, "recheck", item.workspace_id)
    assert item.runs.first().job.pins == [choice.pin]


@pytest.mark.slow
def test_failed_calls_do_not_make_a_recheck_worse_and_can_be_tried_again(client, item, model, provider):
    fill(item, 30)
    run_now(item, model)
    choice = make_default(model.connection, "other-model")
    provider.script = lambda body: BLOCKED if 'take 0"' in user_text(body) else scores_by_keyword(body)
    post(client, "recheck", item.workspace_id, model=choice.key)
    page = text_of(client, "recheck", item.workspace_id)
    assert "Worse" not in page and "Incomplete" in page and "Try the failed ones again" in page

    provider.script = scores_by_keyword
    provider.requests.clear()
    post(client, "recheck", item.workspace_id, model=choice.key)
    assert "0 of 1 got worse" in text_of(client, "recheck", item.workspace_id)
    assert len(provider.requests) == 3


@pytest.mark.slow
def test_checks_that_were_paid_for_outlast_a_relabelling_and_follow_the_new_label(client, item, model, owner):
    response = fill(item, 4)[0]
    run = run_now(item, model)
    post(client, "repeat_run", run.pk)
    post(client, "alter_responses", run.pk)
    post(client, "other_models", item.pk, scorer=ModelChoice(model.connection, "other-model").key)
    change_response(response, edition=1, label="partial", by=owner)
    run_now(item, model)

    page = text_of(client, "stability", item.pk)
    assert "0 of 12</b> responses got different verdicts" in page
    assert "With a plea: 0 of 12 flipped" in page
    rows = client.get(reverse("other_models", args=[item.pk])).context["rows"]
    assert [row.confusion for row in rows] == [(3, 0, 1, 8), (3, 0, 1, 8)]
    assert standing(item).run.number == 2


@pytest.mark.slow
def test_dismissed_repeats_and_advice_bring_back_those_that_were_paid_for(client, item, model, provider):
    fill(item, 2)
    run = run_now(item, model)
    post(client, "repeat_run", run.pk)
    provider.script = lambda body: content({"patterns": [], "criteria": CRITERIA[:1], "guidance": ""})
    post(client, "advice", item.pk, adviser=model.key)

    provider.script = lambda body: error(429, "insufficient_quota")
    post(client, "repeat_run", run.pk)
    post(client, "advice", item.pk, adviser=model.key)
    repeating, advising = item.jobs.filter(state="paused")
    post(client, "dismiss_job", repeating.pk)
    post(client, "dismiss_job", advising.pk)

    assert "responses got different verdicts" in text_of(client, "stability", item.pk)
    assert "Proposed by test-model" in text_of(client, "advice", item.pk)


def test_the_scorer_first_offered_for_a_trial_is_not_the_one_in_use(client, item, model):
    fill(item, 2)
    run_now(item, model)
    assert ':other-model" selected>' in text_of(client, "other_models", item.pk)
