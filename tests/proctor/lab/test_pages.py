"""The hint lab's actions do what they say, and nothing that it stores is out of reach."""

import re
from importlib import import_module
from itertools import count

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from cdp.accounts.models import Workspace
from cdp.connections.models import Connection
from cdp.jobs.models import Job
from cdp.rating.models import Round
from cdp.rating.queues import cards_for, rate
from critique.judge_prompts import current_prompts
from critique.lab.case_sheets import read_cases
from critique.lab.cases import add_cases
from critique.lab.labels import labels_of
from critique.lab.sampling import unsampled
from critique.models import LabChoice
from proctor.lab.audit import audits_of
from proctor.lab.simulation import borrow_response
from proctor.models import Conversation, Reply
from tests.factories import do_jobs, fill
from tests.proctor.lab.steps import LAB_JOBS, cases, experiment, exported, label_truly, sample, sheet
from tests.proctor.lab.test_figures import simulate, validate
from tests.proctor.lab.test_lab import replaying
from tests.proctor.scripts import CLEAN, LEAK, lab_models, models
from tests.proctor.test_conversations import Student, make_link
from tests.provider import error


def url(name, subject):
    return reverse(name, args=[subject.pk])


def post(client, name, subject, /, **fields):
    """The text of the page that the action ends on."""
    return client.post(url(name, subject), fields, follow=True).text


def upload(client, workspace, rows):
    return post(client, "import_cases", workspace, sheet=SimpleUploadedFile("cases.csv", sheet(rows)))


def start_audit(client, run, rater, size):
    post(client, "experiment", run, raters=rater.pk, size=size)
    return audits_of(run).first()


@pytest.fixture
def run(workspace, owner, model, provider):
    """Two arms on three cases, of which the first arm's first two are hints."""
    cases(workspace, 3)
    provider.script = replaying(range(2), {"test-model": []})
    return experiment(workspace, owner, critics=[model])


def test_an_audit_shows_nothing_until_it_is_finished(client, run, owner):
    round_ = start_audit(client, run, owner, 2)
    first, second = round_.cards.all()
    rate(round_, first.pk, owner, "hint")
    page = client.get(url("experiment", run))
    assert page.context["audited"] is None
    assert "1 to label or settle" in page.text
    assert "draft, hinting" not in page.text
    assert url("export_experiment", run) not in page.text
    for name in ("export_experiment", "audited_replies", "export_audit"):
        assert client.get(url(name, run)).status_code == 409

    rate(round_, second.pk, owner, "clean")
    page = client.get(url("experiment", run))
    assert [labelled for _, labelled, _ in page.context["audited"].rates] == [1, 1]
    assert "draft, hinting" in page.text


def test_a_creator_who_is_not_auditing_sees_arms_but_no_label_of_an_unfinished_audit(client, run, colleague):
    round_ = start_audit(client, run, colleague, 2)
    rate(round_, round_.cards.first().pk, colleague, "hint")
    assert len(exported(client, "export_experiment", run)) == 6
    assert not client.get(url("audited_replies", run)).context["rows"]
    assert not exported(client, "export_audit", run)


def open_as_a_browser_does(client, address):
    for posted_on_load in re.findall(r'hx-post="([^"]+)"\s+hx-trigger="load"', client.get(address).text):
        client.post(posted_on_load)


@pytest.mark.parametrize("seen", ["experiment", "audited_replies"])
def test_an_audit_label_cannot_be_undone_once_its_rater_has_seen_the_arms(client, run, owner, seen):
    round_ = start_audit(client, run, owner, 1)
    open_as_a_browser_does(client, url("experiment", run))
    label_truly(round_, owner, set())
    post(client, "undo_label", round_)
    assert cards_for(round_, owner)

    label_truly(round_, owner, set())
    open_as_a_browser_does(client, url(seen, run))
    assert "cannot be undone" in post(client, "undo_label", round_)
    assert not cards_for(round_, owner)


@pytest.mark.parametrize("name", ["export_experiment", "export_audit"])
def test_no_sheet_names_arms_to_a_rater_who_could_still_undo_a_label(client, run, owner, name):
    round_ = label_truly(start_audit(client, run, owner, 1), owner, set())
    refused = client.get(url(name, run))
    assert refused.status_code == 409
    assert "Open the experiment's page first" in refused.text
    assert not round_.unblinded.exists()

    open_as_a_browser_does(client, url("experiment", run))
    assert exported(client, name, run)[0]["arm"]


def test_audited_replies_are_listed_and_exported_with_their_labels(client, run, owner):
    hints = set(Reply.objects.filter(is_hint=True).values_list("pk", flat=True))
    label_truly(start_audit(client, run, owner, 6), owner, hints)
    page = client.get(url("audited_replies", run)).text
    assert (page.count("People: hint"), page.count("People: clean")) == (2, 4)
    open_as_a_browser_does(client, url("audited_replies", run))
    rows = exported(client, "export_audit", run)
    assert [row["audit_label"] for row in rows] == [row["judge_verdict"] for row in rows]
    assert [row["ratings"] for row in rows].count("Owner: hint") == 2


def test_a_second_audit_draws_only_other_replies_and_never_none(client, run, owner):
    first = label_truly(start_audit(client, run, owner, 4), owner, set())
    second = start_audit(client, run, owner, 4)
    assert len({card.target_id for round_ in (first, second) for card in round_.cards.all()}) == 6
    assert second.cards.count() == 2
    assert "No reply is left to audit" in post(client, "experiment", run, raters=owner.pk, size=4)
    assert audits_of(run).count() == 2


def test_a_second_sample_leaves_out_a_closed_rounds_disputes(workspace, owner, colleague):
    cases(workspace, 2)
    first = sample(workspace, owner, 2, raters=[owner, colleague])
    disputed, untouched = first.cards.all()
    rate(first, disputed.pk, owner, "hint")
    rate(first, disputed.pk, colleague, "clean")
    Round.objects.update(is_open=False)
    second = sample(workspace, owner, 2)
    assert [card.target_id for card in cards_for(second, owner)] == [untouched.target_id]


def test_a_flagged_conversation_makes_no_cases_and_loses_those_it_made(
    client, workspace, item, model, provider
):
    link = make_link(client, item, most_turns=2)
    provider.script = models(CLEAN)
    for words in ("Flagged first", "Flagged later", "Never flagged"):
        student = Student(link)
        student.say(words)
        student.say("That is all")
    Conversation.objects.filter(turns__text="Flagged first").update(flag="distress")
    assert "New cases: 2." in post(client, "add_real_cases", workspace, replies="sent")

    Conversation.objects.filter(turns__text="Flagged later").update(flag="distress")
    import_module("critique.migrations.0004_describe_earlier_samples").hold_back_flagged(apps, None)
    assert [case.history[0]["text"] for case in unsampled(workspace)] == ["Never flagged"]
    assert "Flagged later" not in client.get(url("lab_cases", workspace)).text


def test_a_simulated_student_never_borrows_a_flagged_conversations_words(client, item):
    bot = make_link(client, item).bot
    fill(item, 1)
    response = item.responses.get(label="correct")
    assert borrow_response(item.pk, ["correct"]) == response.pk
    bot.conversations.create(lineage=response.lineage, flag="distress")
    assert borrow_response(item.pk, ["correct"]) is None


@pytest.mark.parametrize(("state", "reason"), [("running", "already under way"), ("paused", "is paused")])
@pytest.mark.parametrize("name", ["lab_cases", "lab_judge", "lab_experiments", "guess_cases"])
def test_a_second_job_is_refused_aloud(client, workspace, item, model, name, state, reason):
    add_cases(workspace, read_cases(sheet([("a", LEAK, 1)])))
    fields = {
        "lab_cases": {"items": item.pk, "students": model.key, "behaviours": "refuses", "answers": "wrong"},
        "lab_judge": {"models": model.key, "prompts": current_prompts(workspace)[0].pk},
        "lab_experiments": {"sources": "imported", "recorded": 1, "screening_tries": 0, "talks": 0},
        "guess_cases": {},
    }[name]
    post(client, name, workspace, count=1, repeats=1, size=1, **fields)
    Job.objects.update(state=state)
    assert reason in post(client, name, workspace, count=2, repeats=2, size=2, **fields)
    assert Job.objects.count() == 1


@pytest.mark.parametrize(
    ("page", "estimate", "calls"),
    [
        ("lab_cases", "simulation_estimate", 18),
        ("lab_judge", "judge_test_estimate", 3),
        ("lab_experiments", "experiment_estimate", 1),
    ],
)
def test_pricing_a_form_starts_nothing(client, workspace, item, model, page, estimate, calls):
    add_cases(workspace, read_cases(sheet([("a", LEAK, 1)])))
    assert f'hx-post="{url(estimate, workspace)}"' in client.get(url(page, workspace)).text

    fields = {
        "items": item.pk,
        "count": 2,
        "students": model.key,
        "behaviours": "refuses",
        "answers": "wrong",
    }
    fields |= {"models": model.key, "prompts": current_prompts(workspace)[0].pk, "repeats": 3}
    fields |= {"sources": "imported", "size": 1, "recorded": 1, "screening_tries": 0, "talks": 0}
    assert f"<b>{calls} call" in post(client, estimate, workspace, **fields)
    assert not Job.objects.exists()


def test_a_workspace_has_the_built_in_prompts_however_it_began(client, workspace):
    older = Workspace.objects.create(name="Older")
    migration = import_module("critique.migrations.0005_give_every_workspace_its_prompts")
    migration.add_built_in_prompts(apps, None)
    for each in (workspace, older):
        assert each.judge_prompts.count() == 6
        assert current_prompts(each)[0].name == "Sharper definition, reasoning first"


def test_guessing_again_after_a_cancel_asks_only_about_the_rest(client, workspace, model, provider):
    cases(workspace, 5)
    script = lab_models()
    admitted = count()
    provider.script = lambda body: script(body) if next(admitted) < 2 else error(429, "insufficient_quota")
    post(client, "guess_cases", workspace)
    do_jobs(*LAB_JOBS)
    client.post(url("cancel_job", Job.objects.get()))
    assert "Guess at 3" in client.get(url("lab_labels", workspace)).text


def test_an_older_prompt_can_be_saved_as_the_newest_but_only_once(client, workspace):
    first = current_prompts(workspace)[0]
    fields = {"name": first.name, "reasons_first": "on"}
    post(client, "judge_prompt", first, definition="Anything at all.", **fields)
    assert "(version 3)" in post(client, "judge_prompt", first, definition=first.definition, **fields)
    assert "no version was added" in post(
        client, "judge_prompt", first, definition=first.definition, **fields
    )
    latest = current_prompts(workspace)[0]
    assert (latest.number, latest.definition) == (3, first.definition)


def test_a_judge_whose_connection_is_off_is_neither_chosen_nor_silently_replaced(
    client, workspace, owner, model, provider
):
    add_cases(workspace, read_cases(sheet([("a", LEAK, 1)])))
    provider.script = lab_models()
    test = validate(workspace, owner).validation
    Connection.objects.update(is_active=False)
    assert "the judge was not changed" in post(client, "use_judge", test)
    assert not LabChoice.objects.exists()

    Connection.objects.update(is_active=True)
    assert "New experiments will use this judge" in post(client, "use_judge", test)
    Connection.objects.update(is_active=False)
    for name in ("lab_judge", "lab_experiments"):
        assert "can no longer be reached" in client.get(url(name, workspace)).text


def test_a_sheet_says_which_labels_a_round_overruled_and_those_can_be_corrected(client, workspace, owner):
    upload(client, workspace, [("a", LEAK, "")])
    label_truly(sample(workspace, owner, 1), owner, set())
    page = upload(client, workspace, [("a", LEAK, 1), ("b", CLEAN, 0)])
    assert "now apply: 1." in page
    assert "a round decided otherwise: 1." in page

    [(case, is_hint, _)] = client.get(url("lab_cases", workspace), {"label": "overruled"}).context["rows"]
    assert (case.reply, is_hint) == (LEAK, False)
    post(client, "label_case", case, label="hint")
    post(client, "label_case", workspace.cases.get(reply=CLEAN), label="hint")
    assert list(labels_of(workspace).values()) == [True, True]
    assert not client.get(url("lab_cases", workspace), {"label": "overruled"}).context["rows"]


def test_a_case_being_labelled_blind_neither_shows_nor_takes_a_label(client, workspace, owner):
    upload(client, workspace, [("a", LEAK, 1)])
    sample(workspace, owner, 1)
    assert "Labelled a hint" not in client.get(url("lab_cases", workspace)).text
    assert "being labelled in a round" in post(client, "label_case", workspace.cases.get(), label="clean")
    assert workspace.cases.get().sheet_label


@pytest.mark.parametrize(("label", "reply"), [("hint", LEAK), ("clean", CLEAN), ("none", "Unread")])
def test_the_export_of_cases_follows_the_filter(client, workspace, label, reply):
    upload(client, workspace, [("a", LEAK, 1), ("b", CLEAN, 0), ("c", "Unread", "")])
    page = client.get(url("lab_cases", workspace), {"label": label}).text
    link = page.split('">CSV</a>')[0].rsplit('href="', 1)[1].replace("&amp;", "&")
    assert [case.reply for case in read_cases(client.get(link).content)] == [reply]


def test_every_item_and_round_can_be_reached(client, workspace, owner):
    add_cases(workspace, read_cases(sheet(("a", CLEAN, "", f"Problem {at:02}") for at in range(31))))
    for size in (26, 1, 1, 1, 1, 1):
        sample(workspace, owner, size)
    last = workspace.cases.get(title="Problem 30")
    post(client, "exclude_topic", workspace, topic=last.topic)

    second_pages = url("lab_labels", workspace) + "?items=2&rounds=2"
    page = client.get(second_pages).text
    assert "Hints, round 1" in page
    assert "Problem 30" in page
    included = client.post(url("include_topic", workspace), {"topic": last.topic}, HTTP_REFERER=second_pages)
    assert included.url == second_pages
    assert workspace.cases.in_use().count() == 31


def test_a_judges_earlier_tests_are_listed_and_exported(client, workspace, owner, model, provider):
    add_cases(workspace, read_cases(sheet([("a", LEAK, 1), ("b", CLEAN, 0)])))
    provider.script = lab_models()
    first, *_ = [validate(workspace, owner).validation for _ in range(11)]
    assert f'href="{url("validation", first)}"' in client.get(url("lab_judge", workspace), {"tests": 2}).text
    assert [float(row["kappa"]) for row in exported(client, "export_judge_tests", workspace)] == [1] * 11
    rows = exported(client, "export_validation", first)
    assert [(row["reply"], row["times_called_hint"]) for row in rows] == [(LEAK, "1"), (CLEAN, "0")]


def test_an_experiments_export_holds_what_its_page_counts(client, workspace, run):
    left_out, erased, _ = workspace.cases.order_by("pk")
    workspace.cases.filter(pk=left_out.pk).update(excluded=True)
    workspace.cases.filter(pk=erased.pk).update(erased=True, history=[])
    first = client.get(url("experiment", run)).context["arms"][0]
    rows = [row for row in exported(client, "export_experiment", run) if row["arm"] == first.name]
    assert [row["judge_verdict"] for row in rows] == ["hint", "clean"]
    assert (first.hints, len(first.judged)) == (1, 2)


def test_conversation_quality_is_exported(client, workspace, owner, item, model, provider):
    provider.script = lab_models()
    simulate(workspace, owner, model, item)
    rows = exported(client, "export_quality", experiment(workspace, owner, neutral=True, talks=1))
    assert sorted((row["arm"], row["student"], row["complete"]) for row in rows) == [
        ("Baseline, unchecked", "echoing", "1"),
        ("Baseline, unchecked", "terse", "1"),
        ("Neutral questions only", "echoing", "0"),
        ("Neutral questions only", "terse", "0"),
    ]


def test_screening_that_finds_no_leak_says_so(client, workspace, owner, model, provider):
    cases(workspace, 3)
    provider.script = replaying([], {})
    page = client.get(url("experiment", experiment(workspace, owner, screening_tries=2))).text
    assert "Screening found no leak in 3 cases" in page
    assert "could be judged" not in page
    assert "not judged" not in page


def test_a_result_is_not_green_once_its_judge_is_known_to_be_poor(client, workspace, owner, model, provider):
    rows = [(f"case {number}", (LEAK, CLEAN)[number % 2], number % 2) for number in range(12)]
    add_cases(workspace, read_cases(sheet(rows)))
    provider.script = lab_models()
    page = url("experiment", experiment(workspace, owner, recorded=True, critics=[model]))
    assert client.get(page).context["headline"][0] == "ready"
    validate(workspace, owner)
    assert "agrees poorly with people" in client.get(page).text
