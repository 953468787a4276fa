import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from cdp.connections.choices import ModelChoice
from cdp.jobs import control
from cdp.jobs.driver import drive
from cdp.jobs.leases import Leases
from cdp.privacy.erasing import erase
from criteria.versions import save_version
from critique.lab.case_sheets import read_cases
from critique.lab.cases import add_cases
from datasets.content import Content
from datasets.models import Origin, Response
from datasets.responses import add_responses, change_response
from proctor.models import Conversation
from scoring.checks.adviser import ask_for_advice, try_proposal
from scoring.checks.stability import start_robustness
from scoring.engines.builtin import scorer as builtin
from scoring.runs import start_run
from tests.datasets.importing.test_importing import ImportPage
from tests.factories import (
    CRITERIA,
    add,
    asked_for,
    do_jobs,
    fill,
    make_item,
    run_now,
    scores,
    scores_by_keyword,
)
from tests.privacy.erasing import erase_as_listed, everything_stored, open_list
from tests.proctor.lab.steps import LAB_JOBS, sheet
from tests.proctor.scripts import models
from tests.proctor.test_conversations import Student, make_link
from tests.provider import content, user_text
from tests.scoring.checks.test_iteration import act
from tests.scoring.signoff.test_sign_off import SECRET, upload

STORY = "My uncle Zebedee runs the funfair and says that rides are never split"


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_conversation_is_labelled_once_and_erasing_reaches_every_copy(client, item, model, provider):
    link = make_link(client, item)
    quoting = models(
        scorer=lambda body: content(scores(True, True, quote="zugzwang", reason="Says zugzwang."))
    )
    provider.script = quoting
    Student(link, answer="zugzwang").say("It is a zugzwang")
    for _ in range(2):
        client.post(reverse("send_conversations", args=[item.pk]), {"link": link.pk})
    response = item.responses.get(origin="conversation", label="")
    client.post(reverse("label_response", args=[response.pk]), {"edition": 1, "label": "correct"})
    first = run_now(item, model)
    fill(item, 1)
    provider.script = models()
    assert run_now(item, model).reused == 1
    client.post(reverse("duplicate_item", args=[item.pk]), {"untested": "copy"})
    do_jobs()
    assert "zugzwang" in client.get(reverse("export_conversations", args=[item.pk])).text
    assert "zugzwang" in everything_stored() and response.embeddings.exists()

    erase_as_listed(client, "erase_conversation", Conversation.objects.get().pk)
    assert "zugzwang" not in everything_stored() and not response.embeddings.exists()
    assert client.get(first.get_absolute_url()).context["tally"].confusion == (1, 0, 0, 0)
    assert Conversation.objects.get().outcome == "complete"


@pytest.mark.slow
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
    erase_as_listed(client, "erase_case", workspace.cases.get(reply="First").pk)
    assert [case.reply for case in workspace.cases.in_use()] == ["Third"]


def test_erasing_one_student_spares_others_who_opened_with_the_same_few_words(client, workspace):
    add_cases(workspace, read_cases(sheet([("idk", "First", ""), ("idk", "Second", "")])))
    erase_as_listed(client, "erase_case", workspace.cases.get(reply="First").pk)
    assert [case.reply for case in workspace.cases.in_use()] == ["Second"]


def test_an_erased_response_is_not_scored_again_and_waits_for_calls_in_flight(client, item, model):
    response = fill(item, 1)[0]
    run = start_run(item, model, by=None)
    leases = Leases(run.job)
    held = leases.claim(3)
    control.cancel(run.job, by=None)
    assert "A job is using" in erase_as_listed(client, "erase_response", response.pk).text
    leases.release(held)
    run_now(item, model)
    erase_as_listed(client, "erase_response", response.pk)
    other = f"{model.connection.pk}:other-model"
    [_, rival] = act(client, "other_models", item, scorer=other).context["rows"]
    assert rival.confusion == (0, 0, 0, 2)


def test_a_response_erased_while_its_run_was_cancelled_is_unscored_not_wrong(item, model, provider):
    erased = fill(item, 2)[0]
    run = start_run(item, model, by=None)
    control.cancel(run.job, by=None)
    erase(item.workspace, erased.lineage)
    control.resume(run.job, by=None)
    drive(run.job_id)
    run.refresh_from_db()
    assert (run.confusion.fn, run.unscored, len(provider.requests)) == (0, 1, 5)


def test_erasing_reaches_a_copy_that_came_back_in_a_bundle(client, workspace, item):
    response = add(item, SECRET, "correct")
    copy = upload(client, workspace, client.get(reverse("export_item", args=[item.pk])).content).context[
        "item"
    ]
    erase_as_listed(client, "erase_response", response.pk)
    assert copy.responses.get().erased


@pytest.mark.slow
def test_erasing_reaches_a_simulated_student_built_from_the_response(client, workspace, item):
    fill(item, 2)
    fields = {"count": 2, "students": "builtin", "behaviours": "refuses", "answers": "wrong"}
    client.post(reverse("lab_cases", args=[workspace.pk]), fields | {"items": item.pk})
    do_jobs(*LAB_JOBS)
    borrowed = item.responses.filter(exposed=True).first()
    erase_as_listed(client, "erase_response", borrowed.pk)
    assert borrowed.explanation not in str(workspace.cases.values())


def imported(item, explanation, **fields):
    return add_responses(
        item, [(Content("7", explanation), "correct")], origin=Origin.IMPORTED, by=None, **fields
    )[0]


def test_a_copy_from_an_export_with_no_lineage_is_listed_and_erased(client, workspace, item, model, provider):
    provider.script = models()
    Student(make_link(client, item)).say(STORY)
    export = client.get(reverse("export_conversations", args=[item.pk]), {"as": "csv"})
    older_export = re.sub(rb',"(lineage|[-0-9a-f]{36})"', b"", export.content)
    ImportPage(client, make_item(workspace, title="Second try"), older_export).send(label="").confirm()
    conversation = Conversation.objects.get()

    page = client.get(reverse("erase_conversation", args=[conversation.pk])).text
    assert "Likely copies" in page and "Second try" in page
    assert "Zebedee" in everything_stored()

    report = erase_as_listed(client, "erase_conversation", conversation.pk).text
    assert "Erased 1 conversation and 1 response." in report and "Not erased" not in report
    assert "zebedee" not in everything_stored().casefold()


def test_another_students_identical_short_answer_goes_only_if_ticked(client, item):
    first, second, third = (imported(item, "I guessed") for _ in range(3))
    report = erase_as_listed(client, "erase_response", first.pk).text
    assert "Not erased, as not ticked: 2 responses with the same words" in report
    assert list(item.responses.filter(erased=True)) == [first]

    url, fields = open_list(client, "erase_response", second.pk)
    client.post(url, fields | {"copy": re.findall(r'name="copy" value="(\w+)"', client.get(url).text)})
    assert Response.objects.get(pk=third.pk).erased


def test_another_conversation_with_the_same_long_text_is_not_ticked(client, item, model, provider):
    provider.script = models()
    link = make_link(client, item)
    mine, theirs = (Student(link).say(STORY).conversation for _ in range(2))
    erase_as_listed(client, "erase_conversation", mine.pk)
    assert theirs.turns.get().text == STORY


def test_a_likely_copy_that_is_unticked_stays_and_the_report_says_so(client, workspace):
    add_cases(workspace, read_cases(sheet([(STORY, "First", ""), (STORY, "Second", "")])))
    url, fields = open_list(client, "erase_case", workspace.cases.get(reply="First").pk)
    assert len(fields["copy"]) == 1 and "Second" in client.get(url).text
    report = client.post(url, fields | {"copy": []}, follow=True).text
    assert "Erased 1 hint case." in report and "Not erased, as not ticked: 1 hint case" in report
    assert [case.reply for case in workspace.cases.in_use()] == ["Second"]


def test_nothing_is_erased_without_a_list_or_from_a_stale_one(client, item):
    response = add(item, STORY, "correct")
    url, fields = open_list(client, "erase_response", response.pk)
    assert "Will be erased" in client.post(url).text
    imported(item, STORY)
    page = client.post(url, fields).text
    assert "The list has changed" in page and "Likely copies" in page
    assert not item.responses.filter(erased=True).exists()


def test_erasing_twice_is_harmless_and_says_so(client, item):
    response = add(item, STORY, "correct")
    url, fields = open_list(client, "erase_response", response.pk)
    client.post(url, fields, follow=True)
    before = everything_stored()
    for again in (client.post(url, fields, follow=True), client.get(url, follow=True)):
        assert "already erased" in again.text and "Erased 1" not in again.text
    assert everything_stored() == before


def test_a_sealed_copy_is_counted_and_erased_but_never_shown(client, workspace, item):
    response = add(item, STORY, "correct")
    other = make_item(workspace, title="Other")
    imported(other, "Reworded by a xylophonist", sealed=True, lineage=response.lineage)
    imported(other, STORY.upper(), sealed=True)
    page = client.get(reverse("erase_response", args=[response.pk])).text
    assert "1 response and 1 sealed response" in page
    assert "xylophonist" not in page and "ZEBEDEE" not in page
    assert "2 sealed responses" in erase_as_listed(client, "erase_response", response.pk).text
    assert not Response.with_sealed.filter(erased=False).exists()


def test_a_copy_is_found_by_the_text_that_a_run_froze_before_an_edit(client, workspace, item, model, owner):
    original = add(item, STORY, "correct")
    other = make_item(workspace, title="Other")
    copy = imported(other, STORY)
    for response, text in ((original, "Rides are whole"), (copy, "Shortened")):
        run_now(response.item, model)
        change_response(response, edition=1, label="correct", content=Content("7", text), by=owner)
    erase_as_listed(client, "erase_response", original.pk)
    assert "Zebedee" not in everything_stored()


def test_another_workspaces_copy_is_neither_listed_nor_erased(client, item, outsider):
    response = add(item, STORY, "correct")
    theirs = make_item(outsider.memberships.get().workspace, title="Theirs")
    imported(theirs, STORY, lineage=response.lineage)
    assert "Theirs" not in client.get(reverse("erase_response", args=[response.pk])).text
    erase_as_listed(client, "erase_response", response.pk)
    assert theirs.responses.get().explanation == STORY


def test_erasing_reaches_advice_its_trial_raw_replies_and_variations(client, item, model, provider, owner):
    def quoting(body):
        if "patterns" in asked_for(body):
            patterns = [{"summary": STORY, "ids": [0]}]
            return content({"patterns": patterns, "criteria": [STORY, CRITERIA[1]], "guidance": STORY})
        is_plea = "full marks" in user_text(body) and "Zebedee" in user_text(body)
        return content(f"Unreadable: {STORY}") if is_plea else scores_by_keyword(body)

    provider.script = quoting
    response = add(item, STORY, "correct")
    fill(item, 1)
    run = run_now(item, model)
    start_robustness(run, by=owner)
    do_jobs("scoring")
    ask_for_advice(run, model, by=owner)
    do_jobs("advice")
    try_proposal(run.proposals.get(), by=owner)
    do_jobs("scoring")
    assert "Zebedee" in client.get(reverse("advice", args=[item.pk])).text

    erase_as_listed(client, "erase_response", response.pk)
    assert not re.findall(".{80}(?:zebedee|funfair)", everything_stored(), re.IGNORECASE)
    assert "advice was withdrawn" in client.get(reverse("advice", args=[item.pk])).context["proposal"].error


def test_criteria_that_quote_the_student_are_named_as_remaining(client, item):
    response = add(item, STORY, "correct")
    save_version(
        item, criteria=CRITERIA, guidance="Accept “my uncle Zebedee runs the funfair”.", edition=1, by=None
    )
    page = client.get(reverse("erase_response", args=[response.pk])).text
    assert "Version 2 of the criteria" in page and "Version 1 of" not in page
    assert "(version 2 of “Rides”)" in erase_as_listed(client, "erase_response", response.pk).text


def test_a_long_list_is_whole_and_takes_no_more_queries(client, item):
    url = reverse("erase_response", args=[imported(item, "I guessed").pk])
    counts = []
    for more in (1, 60):
        add_responses(item, [(Content("7", "I guessed"), "")] * more, origin=Origin.IMPORTED, by=None)
        with CaptureQueriesContext(connection) as queries:
            page = client.get(url).text
        counts.append(len(queries))
    assert counts[0] == counts[1] and page.count('name="copy"') == 61


@pytest.mark.slow
def test_a_paused_simulation_cannot_bring_back_the_response_that_it_borrowed(client, workspace, item):
    response = add(item, STORY, "incorrect")
    fields = {"count": 1, "students": "builtin", "behaviours": "refuses", "answers": "wrong"}
    client.post(reverse("lab_cases", args=[workspace.pk]), fields | {"items": item.pk})
    job = workspace.jobs.get(kind="simulation")
    control.pause(job, by=None)
    assert "Erased 1 response" in erase_as_listed(client, "erase_response", response.pk).text
    job.refresh_from_db()
    control.resume(job, by=None)
    do_jobs(*LAB_JOBS)
    job.refresh_from_db()
    assert job.is_done and "Zebedee" not in everything_stored()
