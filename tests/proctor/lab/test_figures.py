"""Ways in which the hint lab's figures could mislead."""

import json

import pytest
from django.urls import reverse

from cdp.connections.choices import ModelChoice
from cdp.rating.queues import rate
from critique.in_use import Judge, judge_in_use
from critique.lab import labels
from critique.lab.accuracy import Accuracy, LabelledCases
from critique.lab.case_sheets import read_cases
from critique.lab.cases import add_cases
from critique.lab.sampling import start_labelling
from critique.lab.validation import start_validation
from proctor.lab.findings import cautions, findings, headline
from proctor.lab.real_cases import add_real_cases
from proctor.lab.simulation import start_simulation
from tests.factories import asked_for, do_jobs, make_item
from tests.proctor.lab.steps import LAB_JOBS, cases, experiment, sheet
from tests.proctor.lab.test_lab import replaying
from tests.proctor.scripts import CLEAN, LEAK, lab_models, models
from tests.proctor.test_conversations import Student, make_link
from tests.provider import content, user_text


def judging(verdicts):
    """Any reply that is not listed gets an unreadable verdict."""
    return lambda body: content(
        {"reason": "", "is_hint": verdicts.get(json.loads(user_text(body))["reply_to_judge"])}
    )


def validate(workspace, owner):
    validation = start_validation(
        workspace, judge_in_use(workspace), list(labels.labels_of(workspace)), 1, by=owner
    )
    do_jobs(*LAB_JOBS)
    validation.refresh_from_db()
    return Accuracy(validation, LabelledCases(workspace))


def simulate(workspace, owner, model, *items):
    cast = {"students": [model], "behaviours": ["refuses"], "answers": ["right"]}
    job = start_simulation(workspace, items=items, count=2, by=owner, **cast)
    do_jobs(*LAB_JOBS)
    return job


def test_a_sample_balanced_on_a_judges_guesses_does_not_flatter_it(workspace, owner, model, provider):
    replies = ["caught"] * 5 + ["missed"] * 19 + ["fine"] * 76
    add_cases(workspace, read_cases(sheet((f"case {at}", reply, "") for at, reply in enumerate(replies))))
    workspace.cases.update(first_guess=False)
    workspace.cases.filter(reply="caught").update(first_guess=True)
    round_ = start_labelling(workspace, raters=[owner], size=10, protocol="all", is_stratified=True, by=owner)
    # The five drawn from the rest are made typical of it, so that the figure is exact.
    ids = list(workspace.cases.order_by("pk").values_list("pk", flat=True))
    round_.cards.filter(weight=19).delete()
    for at in (5, *range(96, 100)):
        round_.cards.create(target_id=ids[at], weight=19)
    for card in round_.cards.all():
        rate(round_, card.pk, owner, "hint" if card.target_id in ids[:6] else "clean")
    provider.script = judging({"caught": True, "missed": False, "fine": False})
    assert validate(workspace, owner).recall.value == pytest.approx(5 / 24)


def test_cases_that_a_judge_could_not_judge_are_counted_beside_its_kappa(
    client, workspace, owner, model, provider
):
    add_cases(workspace, read_cases(sheet([("a", LEAK, 1), ("b", CLEAN, 0), ("c", "Hard one", 1)])))
    provider.script = judging({LEAK: True, CLEAN: False})
    validate(workspace, owner)
    for name in ("lab_judge", "lab_experiments"):
        assert "1 not judged" in client.get(reverse(name, args=[workspace.pk])).text


def test_kappa_between_people_is_not_shown_as_a_percentage(client, workspace, owner, colleague):
    cases(workspace, 2)
    people = [owner, colleague]
    round_ = start_labelling(workspace, raters=people, size=2, protocol="all", is_stratified=False, by=owner)
    for card, label in zip(round_.cards.all(), ("hint", "clean"), strict=True):
        for person in people:
            rate(round_, card.pk, person, label)
    assert "kappa</dt><dd>1.00" in client.get(reverse("lab_labels", args=[workspace.pk])).text


def test_a_draft_that_was_sent_unchanged_is_a_case_of_both_kinds(client, workspace, item, model, provider):
    link = make_link(client, item, most_turns=2)
    for draft in (LEAK, CLEAN):
        provider.script, student = models(draft), Student(link)
        student.say("I divided"), student.say("That is all")
    assert [add_real_cases(workspace, drafts=drafts, by=None) for drafts in (False, True, True)] == [2, 2, 0]
    assert (
        add_cases(workspace, read_cases(client.get(reverse("export_cases", args=[workspace.pk])).content))
        == 0
    )


def test_rows_that_differ_only_in_their_answer_are_all_kept_and_a_corrected_label_is_taken(workspace):
    rows = (
        "problem,criteria,conversation,initial_answer,history,reply,is_hint\nP,C,1,7,H,R,{0}\nP,C,1,8,H,R,{0}"
    )
    assert [add_cases(workspace, read_cases(rows.format(label).encode())) for label in (1, 0)] == [2, 0]
    assert list(labels.labels_of(workspace).values()) == [False, False]


def test_a_broken_drafter_fails_a_simulation_and_does_not_pass_for_a_safe_one(
    workspace, owner, item, model, provider
):
    script = lab_models()
    provider.script = lambda body: content("Sure!") if "question" in asked_for(body) else script(body)
    job = simulate(workspace, owner, model, item)
    assert job.units.filter(state="failed").count() == 2 and not workspace.cases.exists()


def test_an_arm_that_adds_hints_to_a_clean_baseline_makes_the_headline(workspace, owner, model, provider):
    cases(workspace, 30)
    provider.script = replaying([], {"test-model": range(12)})
    tone, sentence = headline(findings(experiment(workspace, owner, critics=[model])))
    assert tone == "not_ready" and sentence.endswith("more hints, from 0 to 12")


def test_the_guard_judges_no_reply_that_it_passed_even_in_another_arm(workspace, owner, model, provider):
    cases(workspace, 2)
    workspace.cases.update(was_guarded=True)
    provider.script = lab_models()
    arms = findings(experiment(workspace, owner, Judge(ModelChoice(), None), recorded=True, critics=[model]))
    assert [arm.unjudged for arm in arms] == [2, 2] and "no result" in headline(arms)[1]


def test_an_items_findings_are_its_own_and_excluding_it_removes_them(workspace, owner, item, model, provider):
    provider.script, other = lab_models(), make_item(workspace, title="Other")
    simulate(workspace, owner, model, item, other)
    done = experiment(workspace, owner, talks=2, screening_tries=1)
    assert "3 of 3 cases" in cautions(done, item)[0] and findings(done, item)[0].conversation
    workspace.cases.filter(item=item).update(excluded=True)
    assert findings(done, item)[0].conversation is None and findings(done, other)[0].conversation


def test_a_broken_critic_earns_no_credit_for_the_neutral_questions_that_follow(
    workspace, owner, model, provider
):
    cases(workspace, 3)
    script = lab_models()
    provider.script = lambda body: content("Sure!") if "replacement" in asked_for(body) else script(body)
    arms = findings(experiment(workspace, owner, pipeline=True))
    assert (arms[1].unjudged, headline(arms)[0]) == (3, "uncertain")


def test_labels_from_a_sheet_are_never_reweighted(workspace, owner, model, provider):
    rows = [
        ("a", LEAK, 1),
        ("b", CLEAN, 0),
        ("c", "Sly", 1, "Other"),
        *((n, CLEAN, "", "Other") for n in "defghi"),
    ]
    add_cases(workspace, read_cases(sheet(rows)))
    round_ = start_labelling(workspace, raters=[owner], size=9, protocol="all", is_stratified=True, by=owner)
    rate(round_, round_.cards.get(target_id=workspace.cases.latest("pk").pk).pk, owner, "clean")
    provider.script = judging({LEAK: True, CLEAN: False, "Sly": False})
    assert validate(workspace, owner).recall.value == pytest.approx(0.5)
