import pytest
from django.apps import apps
from django.urls import reverse

from cdp.jobs import control
from cdp.jobs.connections import ModelChoice
from cdp.jobs.driver import drive
from cdp.jobs.leases import Leases
from cdp.pages.erasing import erase
from critique.case_sheets import read_cases
from critique.cases import add_cases
from proctor.models import Conversation
from scoring.builtin import scorer as builtin
from scoring.runs import start_run
from tests.factories import add, do_jobs, fill, run_now, scores
from tests.proctor.lab import LAB_JOBS, sheet
from tests.proctor.scripts import models
from tests.proctor.test_conversations import Student, make_link
from tests.provider import content
from tests.scoring.test_iteration import act
from tests.scoring.test_sign_off import SECRET, post, upload


def everything_stored():
    return str([list(model._base_manager.values()) for model in apps.get_models()])


@pytest.mark.django_db(transaction=True)
def test_a_conversation_is_labelled_once_and_erasing_reaches_every_copy(client, item, model, provider):
    link = make_link(client, item)
    quoting = models(
        scorer=lambda body: content(scores(True, True, quote="zugzwang", reason="Says zugzwang."))
    )
    provider.script = quoting
    Student(link, answer="zugzwang").say("It is a zugzwang")
    for _ in range(2):
        client.post(reverse("conversations", args=[item.pk]), {"queue": ""})
    response = item.responses.get(origin="conversation", label="")
    client.post(reverse("label_response", args=[response.pk]), {"edition": 1, "label": "correct"})
    first = run_now(item, model)
    fill(item, 1)
    provider.script = models()
    assert run_now(item, model).reused == 1
    client.post(reverse("duplicate_item", args=[item.pk]))
    do_jobs()
    assert "zugzwang" in client.get(reverse("export_conversations", args=[item.pk])).text
    assert "zugzwang" in everything_stored() and response.embeddings.exists()

    client.post(reverse("erase_conversation", args=[Conversation.objects.get().pk]))
    assert "zugzwang" not in everything_stored() and not response.embeddings.exists()
    assert client.get(first.get_absolute_url()).context["tally"].confusion == (1, 0, 0, 0)
    assert Conversation.objects.get().outcome == "complete"


def test_the_built_in_scorer_learns_once_for_a_class_and_again_after_an_erasure(
    transactional_db, client, item, monkeypatch
):
    responses, learnt_from, learn = fill(item, 6), [], builtin.learn
    run_now(item, ModelChoice())
    monkeypatch.setattr(builtin, "learn", lambda *given: learnt_from.append(len(given[1])) or learn(*given))
    link = make_link(client, item)
    assert Student(link).say("Rides are whole and more goes over").met == 2
    assert Student(link).say("I guessed").met == 0
    erase(item.workspace, responses[-1].lineage)
    assert Student(link).say("I guessed").met == 0
    assert learnt_from == [18, 17]


def test_erasing_an_imported_case_reaches_the_rest_of_its_conversation_and_no_other(client, workspace):
    rows = b"P,C,1,private,First\nP,C,1,private,Second\nP,C,1,other,Third"
    add_cases(workspace, read_cases(b"problem,criteria,conversation,history,reply\n" + rows))
    client.post(reverse("erase_case", args=[workspace.cases.get(reply="First").pk]))
    assert [case.reply for case in workspace.cases.in_use()] == ["Third"]


def test_erasing_one_student_spares_others_who_opened_with_the_same_few_words(client, workspace):
    add_cases(workspace, read_cases(sheet([("idk", "First", ""), ("idk", "Second", "")])))
    client.post(reverse("erase_case", args=[workspace.cases.get(reply="First").pk]))
    assert [case.reply for case in workspace.cases.in_use()] == ["Second"]


def test_an_erased_response_is_not_scored_again_and_waits_for_calls_in_flight(client, item, model):
    response = fill(item, 1)[0]
    run = start_run(item, model, by=None)
    leases = Leases(run.job)
    held = leases.claim(3)
    control.cancel(run.job)
    assert "A job is using" in client.post(reverse("erase_response", args=[response.pk]), follow=True).text
    leases.release(held)
    run_now(item, model)
    client.post(reverse("erase_response", args=[response.pk]))
    [_, (rival, _)] = act(client, "other_models", item, scorer=model.key).context["rows"]
    assert rival.confusion == (0, 0, 0, 2)


def test_a_response_erased_while_its_run_was_cancelled_is_unscored_not_wrong(item, model, provider):
    erased = fill(item, 2)[0]
    run = start_run(item, model, by=None)
    control.cancel(run.job)
    erase(item.workspace, erased.lineage)
    control.resume(run.job)
    drive(run.job_id)
    run.refresh_from_db()
    assert (run.confusion.fn, run.unscored, len(provider.requests)) == (0, 1, 5)


def test_erasing_reaches_a_copy_that_came_back_in_a_bundle(client, workspace, item):
    response = add(item, SECRET, "correct")
    copy = upload(client, workspace, client.get(reverse("export_item", args=[item.pk])).content).context[
        "item"
    ]
    post(client, "erase_response", response.pk)
    assert copy.responses.get().erased


def test_erasing_reaches_a_simulated_student_built_from_the_response(client, workspace, item):
    fill(item, 2)
    fields = {"count": 2, "students": "builtin", "behaviours": "refuses", "answers": "wrong"}
    client.post(reverse("lab_cases", args=[workspace.pk]), fields | {"items": item.pk})
    do_jobs(*LAB_JOBS)
    borrowed = item.responses.filter(exposed=True).first()
    client.post(reverse("erase_response", args=[borrowed.pk]))
    assert borrowed.explanation not in str(workspace.cases.values())
