import json
from itertools import count

import pytest
from django.urls import reverse

from cdp.privacy.erasing import erase
from cdp.rating.queues import rate, settle
from criteria.versions import current_version, save_version
from datasets.content import Content
from datasets.models import Origin, Response
from datasets.responses import add_responses, change_response
from datasets.second_labels import start_second_labels
from scoring.evidence.as_json import evidence_json
from scoring.models import Approval, Run
from scoring.signoff.approval import approve
from tests.factories import CRITERIA, do_jobs, fill, run_now
from tests.scoring import steps
from tests.visits import count_queries

# The scripted scorer finds criterion 1 met by "whole", and criterion 2 by "over".
ACCEPTED, REJECTED = "whole and over", "a guess"
TAKES = count()


def add(item, text, label, times=1, origin=Origin.IMPORTED, by=None, **fields):
    labelled = [(Content("7", f"{text}, take {next(TAKES)}"), label) for _ in range(times)]
    return add_responses(item, labelled, origin=origin, by=by, **fields)


def add_group(item, language, tp, fn, fp, tn, **fields):
    kinds = [(ACCEPTED, "correct"), (REJECTED, "correct"), (ACCEPTED, "partial"), (REJECTED, "incorrect")]
    for (text, label), times in zip(kinds, (tp, fn, fp, tn), strict=True):
        add(item, text, label, times, groups={"Language": language}, **fields)


def ticks(**by_rater):
    return {rater: {"1": bool(first), "2": bool(second)} for rater, (first, second) in by_rater.items()}


def states(run):
    return {each["key"]: each["state"] for each in evidence_json(run)["checklist"]["checks"]}


def page(client, item, **query):
    return client.get(reverse("evidence", args=[item.pk]), query)


def test_checks_with_no_data_are_not_assessed_and_the_page_says_what_to_do(client, item, model):
    assert "needs a finished run" in page(client, item).text
    fill(item, 30)
    run = run_now(item, model)
    found = evidence_json(run)
    assert (found["groups"], found["human"], found["criteria"]) == ([], None, [])
    assert list(states(run).values()) == ["met", "met", "not_assessed", "met", "not_assessed", "not_assessed"]

    text = page(client, item).text
    assert "misses no check, but it has not been compared with a second rater or checked for fairness" in text
    assert "have raters tick the criteria" in text and "verdict ready" not in text


def test_a_few_perfect_verdicts_are_met_only_so_far(item, model):
    fill(item, 1)
    assert states(run_now(item, model))["kappa"] == "met_so_far"


def test_a_group_that_is_wrongly_rejected_is_named_first(client, item, model):
    add_group(item, "English", 40, 1, 1, 40)
    add_group(item, "Spanish", 6, 8, 0, 14)
    add_group(item, "Welsh", 2, 1, 0, 0)
    found = evidence_json(run_now(item, model))
    _, spanish, welsh = found["groups"]
    assert (spanish["count"], spanish["fnr"]["value"], spanish["flagged"]) == (28, 8 / 14, True)
    assert (welsh["count"], welsh["fnr"]["value"], welsh["smd"]["value"]) == (3, None, None)
    assert "wrongly rejects “Language: Spanish” more often than the rest" in found["checklist"]["summary"]

    text = page(client, item).text
    assert "Flagged: higher" in text and "8 of 14; the rest, 2 of 44" in text and "Welsh" not in text
    assert "wrongly rejects “Language: Spanish”" in steps.text_of(client, "approval", item.pk)


def test_a_small_groups_mean_difference_is_inconclusive_and_flags_nothing(item, model):
    add_group(item, "English", 40, 3, 3, 40)
    add_group(item, "Spanish", 5, 1, 0, 6)
    run = run_now(item, model)
    assert states(run)["group_smd"] == "inconclusive"
    assert not any(each["flagged"] for each in evidence_json(run)["groups"])


@pytest.mark.parametrize("origin", [Origin.WRITTEN, Origin.GENERATED, Origin.DEMO])
def test_only_real_students_count_for_fairness(client, item, model, origin):
    add_group(item, "English", 10, 0, 0, 10, origin=origin)
    add_group(item, "Spanish", 0, 10, 0, 10, origin=origin)
    found = evidence_json(run_now(item, model))
    assert (found["groups"], found["checklist"]["not_from_students"]) == ([], 40)
    assert "none of those has a group" in page(client, item).text


def test_repeats_count_once_and_unscored_responses_keep_any_check_from_being_met(item, model):
    same = [(Content("7", ACCEPTED), "correct")] * 3
    raters = {"rater_labels": {"A": "correct", "B": "correct"}}
    add_responses(item, same, origin=Origin.IMPORTED, by=None, **raters)
    [failed] = add(item, ACCEPTED, "correct", **raters)
    fill(item, 30)
    run = run_now(item, model)
    run.results.filter(response=failed).update(complete=None, verdicts=[])

    found = evidence_json(run)
    assert found["human"]["count"] == 1 and "met" not in states(run).values()
    assert found["checklist"]["summary"] == "The checks cannot be relied on yet: 1 response was not scored"


def test_a_label_that_is_the_raters_majority_is_not_another_rater(item, model, owner, rater):
    split = {"A": "correct", "B": "correct", "C": "partial"}
    add(item, ACCEPTED, "correct", 2, by=owner, rater_labels=split)
    add(item, REJECTED, "incorrect", 2, by=owner, rater_labels=dict.fromkeys("ABC", "incorrect"))
    run = run_now(item, model)
    found = evidence_json(run)
    assert found["checklist"]["checks"][0]["figure"]["value"] == 1
    assert found["human"]["scorer_kappa"]["value"] == pytest.approx(2 / 3)

    round_ = start_second_labels(item, [rater], 4, by=owner)
    for card in round_.cards.all():
        rate(round_, card.pk, rater, card.earlier_label)
    # Three of four raters. With the label as a fifth it would be 0.8.
    assert evidence_json(run)["human"]["scorer_kappa"]["value"] == pytest.approx(3 / 4)


def test_second_labels_are_compared_as_they_were_before_any_settling(item, model, owner, colleague, rater):
    disputed, _ = add(item, ACCEPTED, "correct", 2, by=owner)
    add(item, REJECTED, "incorrect", 2, by=owner)
    run = run_now(item, model)
    round_ = start_second_labels(item, [rater], 4, by=owner)
    for card in round_.cards.all():
        rate(round_, card.pk, rater, "partial" if card.target_id == disputed.pk else card.earlier_label)
    before = evidence_json(run)["human"]
    assert (before["count"], before["kappa"]["value"]) == (4, pytest.approx(7 / 15))

    settle(round_.cards.get(target_id=disputed.pk), "partial", colleague)
    assert evidence_json(run)["human"] == before


@pytest.fixture
def by_criterion(item):
    add(item, ACCEPTED, "correct", 4, criterion_labels=ticks(A=(1, 1), B=(1, 1)))
    add(item, "whole, and goes past", "correct", 12, criterion_labels=ticks(A=(1, 1), B=(1, 1)))
    add(item, "whole, in a way", "partial", 1, criterion_labels=ticks(A=(1, 0), B=(0, 0)))
    add(item, REJECTED, "incorrect", 3, criterion_labels=ticks(A=(0, 0), B=(0, 0)))
    item.responses.update(criteria_labelled_under=current_version(item))


def test_the_page_names_the_worst_criterion_and_pages_its_disagreements(client, item, model, by_criterion):
    first, second = evidence_json(run_now(item, model))["criteria"]
    assert [first[key] for key in ("tp", "fn", "fp", "tn", "split")] == [16, 0, 0, 3, 1]
    assert (second["fn"], second["most_often_wrong"], second["human"]["kappa"]["value"]) == (12, True, 1)
    assert first["human"]["count"] == 20 and first["human"]["scorer_kappa"]["value"] < 1

    text = page(client, item).text
    assert "The scorer gets criterion 2 wrong most often: on 12 of 20 responses" in text
    assert (text.count("goes past"), page(client, item, page=2).text.count("goes past")) == (10, 2)
    other = page(client, item, criterion=1).text
    assert "The raters are split" in other and "in a way" in other and "goes past" not in other
    assert page(client, item, criterion="x", page="y").context["chosen"].number == 2


def test_raters_who_labelled_every_criterion_have_said_whether_it_is_correct(item, model):
    add(item, ACCEPTED, "correct", criterion_labels=ticks(A=(1, 1), B=(1, 0)))
    add(item, REJECTED, "incorrect", criterion_labels=ticks(A=(0, 0), B=(0, 1)))
    add(item, ACCEPTED, "correct", criterion_labels={"A": {"1": True}, "B": {"1": True}})
    add(item, ACCEPTED, "correct", criterion_labels=ticks(A=(1, 1), **{"": (1, 1)}))
    found = evidence_json(run_now(item, model))["human"]
    assert (found["count"], found["kappa"]["value"]) == (2, pytest.approx(-1 / 3))


def test_labels_follow_a_criterion_that_is_moved_and_reworded(client, item, model, owner, by_criterion):
    criteria = ["Says that an eighth ride costs too much.", CRITERIA[0]]
    save_version(item, criteria=criteria, criterion_ids=[2, 1], edition=1, by=owner)
    found = evidence_json(run_now(item, model))["criteria"]
    assert [(each["id"], each["split"], each["reworded"]) for each in found] == [(2, 0, 20), (1, 1, 0)]
    assert "The labels on 20 responses were given for other words" in page(client, item).text

    save_version(item, criteria=["Checks it.", CRITERIA[0]], criterion_ids=[None, 1], edition=2, by=owner)
    assert [each["number"] for each in evidence_json(run_now(item, model))["criteria"]] == [2]


def test_a_response_reworded_or_erased_since_the_run_is_left_out(client, item, model, owner, by_criterion):
    run = run_now(item, model)
    do_jobs()
    reworded, erased = item.responses.filter(explanation__contains="goes past")[:2]
    change_response(reworded, edition=1, label="correct", content=Content("7", "Other words"), by=owner)
    Response.objects.filter(pk=reworded.pk).update(criterion_labels=ticks(A=(0, 0), B=(0, 0)))
    erase(item.workspace, erased.lineage)

    found = evidence_json(run)
    assert [found["criteria"][1][key] for key in ("tp", "fn", "fp", "tn")] == [4, 10, 0, 4]
    text = page(client, item).text
    assert "2 responses were reworded or erased after the run" in text
    assert "verdict past" in text and "badge ready" not in text


def test_responses_on_which_raters_were_split_are_not_lost_in_silence(client, item, model):
    fill(item, 1)
    add(item, ACCEPTED, "", 2, rater_labels={"A": "correct", "B": "partial"})
    run_now(item, model)
    assert "2 responses have raters' labels but no label of their own" in page(client, item).text


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_sealed_run_gives_only_totals(client, item, model):
    fill(item, 30)
    [lone, *_] = steps.add_sealed(item)
    sealed = Response.with_sealed.filter(sealed=True)
    sealed.update(origin=Origin.IMPORTED, groups={"Language": "Spanish"}, criterion_labels=ticks(A=(1, 1)))
    sealed.filter(pk=lone.pk).update(groups={"Language": "Welsh"})
    run_now(item, model)
    steps.confirm(client, item)

    found = json.dumps(evidence_json(Run.objects.get(purpose="sealed")))
    text = page(client, item, set="sealed", criterion=2).text
    assert "criterion 2 wrong most often: on 60 of 90" in text and "89 responses" in text
    assert not [word for word in (steps.SECRET, "Welsh", "?criterion=") if word in text + found]

    steps.approve(client, item)
    assert "Sealed set checklist." in steps.text_of(client, "report", Approval.objects.get().pk)


def test_the_report_keeps_the_counts_of_its_day_and_names_no_small_group(client, item, model, owner):
    add_group(item, "English", 40, 1, 1, 40, criterion_labels=ticks(A=(1, 1)))
    add_group(item, "Spanish", 6, 8, 0, 14)
    add_group(item, "Welsh", 1, 0, 0, 0)
    approval = approve(run_now(item, model), reason="For a pilot", by=owner)
    item.responses.update(groups={}, criterion_labels={})

    text = steps.text_of(client, "report", approval.pk)
    assert "Flagged: higher" in text and "criteria 1 and 2 wrong most often" in text
    assert "Fairness between groups" not in text and "Welsh" not in json.dumps(approval.evidence)

    del approval.evidence["checklists"]
    approval.save()
    older = steps.text_of(client, "report", approval.pk)
    assert "which CDP did not have when this was approved" in older and "Fairness between groups" in older


def test_queries_do_not_grow_with_the_groups_or_the_labels(client, item, model):
    counts = []
    for languages in ("AB", "CDEFGH"):
        for language in languages:
            add_group(item, language, 4, 1, 1, 4, criterion_labels=ticks(A=(1, 1), B=(1, 1)))
        run_now(item, model)
        counts.append(count_queries(lambda: page(client, item)))
    assert counts[0] == counts[1]
