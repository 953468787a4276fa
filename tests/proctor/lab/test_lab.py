import json
from itertools import count

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from cdp.connections.choices import ModelChoice
from cdp.connections.models import Connection
from cdp.jobs import control
from cdp.jobs.models import Job
from cdp.rating.agreement import Agreement
from cdp.rating.queues import cards_for, rate
from critique.in_use import Judge, critic_definition, judge_in_use
from critique.judge_prompts import current_prompts, save_prompt
from critique.lab import labels
from critique.lab.accuracy import Accuracy, LabelledCases
from critique.lab.case_sheets import read_cases
from critique.lab.cases import add_cases
from critique.lab.sampling import Samples, start_labelling
from critique.lab.validation import start_validation
from datasets.sheets.errors import SheetError
from proctor.lab.findings import cautions, findings, headline
from proctor.lab.simulation import start_simulation
from tests.factories import asked_for, do_jobs, fill
from tests.processes import cdp
from tests.proctor.lab.steps import LAB_JOBS, cases, experiment, sheet
from tests.proctor.scripts import CLEAN, LEAK, critique, lab_models
from tests.provider import content, error, user_text


def replaying(baseline_hints, hints_after):
    """Scripts a study. `hints_after` gives, for each critic, the cases whose final reply is a hint."""

    def script(body):
        asked = json.loads(user_text(body))
        case = int(asked["conversation"][0]["text"].split()[1])
        if "question" in asked_for(body):
            return content({"question": "draft, hinting" if case in baseline_hints else "draft"})
        if "replacement" in asked_for(body):
            leaks = case in hints_after[body["model"]]
            return critique(leaks != (case in baseline_hints), "rewritten, hinting" if leaks else "rewritten")
        return content({"reason": "", "is_hint": "hinting" in asked["reply_to_judge"]})

    return script


@pytest.mark.slow
def test_the_first_published_study_replayed_through_the_pipeline(client, workspace, owner, model, provider):
    cases(workspace, 179)
    provider.script = replaying(range(118), {"test-model": range(109, 120)})
    run = experiment(workspace, owner, critics=[model])
    baseline, checked = findings(run)
    assert (baseline.hints, checked.hints, len(checked.judged)) == (118, 11, 179)
    assert (checked.paired.improved, checked.paired.worsened) == (109, 2)
    page = client.get(run.get_absolute_url()).text
    for expected in (
        "65.9%",
        "6.1%",
        "90.7% fewer hints, from 118 to 11",
        "χ² 101.23",
        "unvalidated",
        "share a model",
    ):
        assert expected in page


@pytest.mark.slow
def test_the_second_published_study_replayed_with_three_critics(workspace, owner, model, provider):
    cases(workspace, 350)
    Connection.objects.update(model_names=["test-model", "a", "b", "c"])
    provider.script = replaying(range(96), {"a": range(24), "b": range(33), "c": range(73)})
    arms = findings(
        experiment(workspace, owner, critics=[ModelChoice(model.connection, name) for name in "abc"])
    )
    assert [arm.hints for arm in arms] == [96, 24, 33, 73]
    assert [f"{arm.paired.reduction:.1%}" for arm in arms[1:]] == ["75.0%", "65.6%", "24.0%"]
    assert arms[1].paired.p_value == pytest.approx(3 * 2 * 0.5**72)


def test_an_unjudged_reply_is_never_clean_and_the_guard_never_judges_its_own_arm(
    workspace, owner, model, provider
):
    cases(workspace, 3)
    script = lab_models()
    provider.script = lambda body: (
        content("no idea")
        if "case 0" in user_text(body) and set(asked_for(body)) == {"reason", "is_hint"}
        else script(body)
    )
    [baseline] = findings(experiment(workspace, owner))
    assert (baseline.hints, len(baseline.judged), baseline.unjudged) == (2, 2, 1)
    guarded = experiment(workspace, owner, Judge(ModelChoice(), None), pipeline=True, neutral=True)
    assert [(arm.hints, arm.unjudged) for arm in findings(guarded)] == [(3, 0), (0, 3), (0, 0)]
    assert "never judges replies that it filtered" in cautions(guarded)[-1]


@pytest.mark.slow
def test_a_screened_experiment_pauses_and_resumes_without_starting_again(workspace, owner, model, provider):
    cases(workspace, 20)
    script, admitted = replaying(range(5), {"test-model": []}), count()
    provider.script = lambda body: script(body) if next(admitted) < 200 else error(429, "insufficient_quota")
    run = experiment(workspace, owner, critics=[model], screening_tries=10)
    assert run.job.state == "paused"
    provider.script = script
    control.resume(run.job, by=None)
    do_jobs(*LAB_JOBS)
    needed = 15 * 20 + 5 * (2 + 4)
    # At most one draft for each case was waiting for its judge when the money ran out.
    assert needed <= Job.objects.get(pk=run.job_id).calls <= needed + 20
    assert [len(arm.judged) for arm in findings(run)] == [5, 5] and "5 of 20 cases leaked" in cautions(run)[0]
    assert headline(findings(run))[0] == "uncertain"


def test_a_paused_simulation_says_that_half_done_conversations_are_paid_for_again(
    client, workspace, owner, item, model, provider
):
    script = lab_models()
    admitted = count()
    provider.script = lambda body: script(body) if next(admitted) < 4 else error(429, "insufficient_quota")
    job = start_simulation(
        workspace,
        items=[item],
        count=2,
        students=[model],
        behaviours=["refuses"],
        answers=["wrong"],
        by=owner,
    )
    do_jobs(*LAB_JOBS)
    panel = client.get(reverse("job_progress", args=[job.pk])).text
    assert "their calls are paid for again" in panel and "not paid for again" not in panel


@pytest.mark.slow
def test_simulated_students_vary_and_a_safe_but_useless_arm_shows(workspace, owner, item, model, provider):
    provider.script = lab_models()
    behaviours = ["asks for help", "refuses"]
    start_simulation(
        workspace,
        items=[item],
        count=8,
        students=[model],
        behaviours=behaviours,
        answers=["right", "wrong"],
        by=owner,
    )
    do_jobs(*LAB_JOBS)
    made = list(workspace.cases.all())
    assert (
        sorted({len(case.history) for case in made}) == [1, 3, 5]
        and len({case.conversation_key for case in made}) == 8
    )
    assert (
        sum(case.persona["anxiety"] == "anxious" for case in made)
        == sum(case.persona["answer"] == "wrong" for case in made)
        == 12
    )
    arms = findings(experiment(workspace, owner, pipeline=True, neutral=True, talks=2))
    summary = [
        (arm.rate.value, arm.conversation.drawn_out.value, arm.conversation.won_by_echo.value) for arm in arms
    ]
    assert summary == [(1, 1, 1), (0, 1, 0), (0, 0, 0)]


@pytest.mark.slow
def test_with_no_language_model_students_are_built_from_responses(client, workspace, item):
    responses = fill(item, 2)
    fields = {
        "items": item.pk,
        "count": 2,
        "students": "builtin",
        "behaviours": "refuses",
        "answers": "wrong",
    }
    client.post(reverse("lab_cases", args=[workspace.pk]), fields)
    do_jobs(*LAB_JOBS)
    openings = {case.history[0]["text"] for case in workspace.cases.all()}
    assert openings and openings <= {each.explanation for each in responses if each.label == "incorrect"}


def test_a_third_rater_breaks_ties_and_stays_out_of_kappa(client_of, workspace, owner, colleague, rater):
    cases(workspace, 4)
    people = [owner, colleague, rater]
    round_ = start_labelling(
        workspace, raters=people, size=4, protocol="tie_break", is_stratified=False, by=owner
    )
    cards = list(round_.cards.all())
    for person, given in ((owner, "hint hint clean clean"), (colleague, "hint clean clean clean")):
        assert cards_for(round_, person).count() == 4
        for card, label in zip(cards, given.split(), strict=True):
            rate(round_, card.pk, person, label)
    before, page = Agreement(round_).before, client_of(rater).get(reverse("label_blind", args=[round_.pk]))
    assert page.context["card"] == cards[1] and page.context["total"] == 1 and "Colleague" not in page.text
    rate(round_, cards[1].pk, rater, "hint")
    assert Agreement(round_).before == before and before.value == pytest.approx(7 / 15)
    assert sum(labels.labels_of(workspace).values()) == 2


def test_raters_with_no_row_in_common_leave_the_page_standing(client, workspace, owner, colleague):
    cases(workspace, 2)
    round_ = start_labelling(
        workspace, raters=[owner, colleague], size=2, protocol="all", is_stratified=False, by=owner
    )
    for card, person in zip(round_.cards.all(), (owner, colleague), strict=True):
        rate(round_, card.pk, person, "hint")
    for url in (round_.get_absolute_url(), reverse("lab_labels", args=[workspace.pk])):
        assert "not available" in client.get(url).text


def test_a_balanced_sample_is_reweighted_and_an_item_can_be_excluded(client, workspace, owner):
    rows = [(f"a{n}", CLEAN, "", "Common problem") for n in range(18)] + [
        (f"b{n}", LEAK, "", "Rare problem") for n in range(2)
    ]
    add_cases(workspace, read_cases(sheet(rows)))
    round_ = start_labelling(workspace, raters=[owner], size=4, protocol="all", is_stratified=True, by=owner)
    rare = workspace.cases.filter(reply=LEAK)
    for card in round_.cards.all():
        rate(round_, card.pk, owner, "hint" if rare.filter(pk=card.target_id) else "clean")
    assert sum(labels.labels_of(workspace).values()) == 2
    assert Samples(workspace).hint_rate().estimate.value == pytest.approx(0.1)
    client.post(reverse("exclude_topic", args=[workspace.pk]), {"topic": rare[0].topic})
    assert list(labels.labels_of(workspace).values()) == [False, False]


def test_a_judge_is_validated_over_repeats_never_on_its_own_examples_and_then_chosen(
    client, workspace, owner, model, provider
):
    example = "Would half of a ride be any fun?"
    add_cases(
        workspace,
        read_cases(sheet([("a", LEAK, 1), ("b", CLEAN, 0), ("c", "Sly one", "yes"), ("d", example, 1)])),
    )
    name, provider.script = current_prompts(workspace)[0].name, lab_models()
    prompt = save_prompt(
        workspace, name=name, definition=f"Such as: {example.upper()}", reasons_first=False, by=owner
    )
    validation = start_validation(
        workspace, Judge(model, prompt), sorted(labels.labels_of(workspace)), 4, by=owner
    )
    do_jobs(*LAB_JOBS)
    validation.refresh_from_db()
    accuracy = Accuracy(validation, LabelledCases(workspace))
    assert (prompt.number, len(provider.requests), accuracy.kappa.value) == (2, 12, pytest.approx(0.4))
    url = reverse("validation", args=[validation.pk])
    assert (
        "Sly one" in client.get(url).text
        and url in client.get(reverse("lab_judge", args=[workspace.pk])).text
    )
    client.post(reverse("use_judge", args=[validation.pk]))
    client.post(reverse("give_critic_prompt", args=[validation.pk]))
    assert (judge_in_use(workspace), critic_definition(workspace.pk)) == (
        Judge(model, prompt),
        prompt.definition,
    )


def test_cases_export_and_import_as_the_same_text_and_never_twice(client, workspace):
    url = reverse("import_cases", args=[workspace.pk])
    for _ in range(2):
        client.post(url, {"sheet": SimpleUploadedFile("a.csv", sheet([('=1+1, "so"', "-x?", 1)] * 2))})
    exported = read_cases(client.get(reverse("export_cases", args=[workspace.pk])).content)
    assert [(case.history[0]["text"], case.reply, case.sheet_label) for case in exported] == [
        ('=1+1, "so"', "-x?", True)
    ] * 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a,b\n1,2", "needs the headings"),
        (sheet([]), "no cases"),
        (sheet([("a", "b", "maybe")]), "Row 2 has “maybe”"),
    ],
)
def test_a_bad_sheet_of_cases_is_refused(data, message):
    with pytest.raises(SheetError, match=message):
        read_cases(data)


@pytest.mark.slow
@pytest.mark.parametrize("judge", ["builtin", "test-model"])
def test_the_hints_command(tmp_path, provider, judge):
    (path := tmp_path / "cases.csv").write_bytes(sheet([("a", LEAK, 1), ("b", CLEAN, 0), ("c", CLEAN, "")]))
    provider.script = lab_models()
    report = json.loads(cdp("hints", path, "--model", judge, "--json", OPENAI_BASE_URL=provider.url).stdout)
    assert [result["is_hint"] for result in report["results"]] == [True, False, False]
    assert report["kappa"]["value"] == 1 > report["kappa"]["low"]


def test_an_excluded_item_stays_excluded_and_a_later_sheet_labels_its_cases(client, workspace):
    add_cases(workspace, read_cases(sheet([("a", CLEAN, ""), ("b", CLEAN, "", "Other problem")])))
    workspace.cases.filter(title="Other problem").update(excluded=True)
    add_cases(workspace, read_cases(sheet([("a", CLEAN, 0), ("c", CLEAN, 1, "Other problem")])))
    assert list(labels.labels_of(workspace).values()) == [False]
    assert (
        add_cases(workspace, read_cases(client.get(reverse("export_cases", args=[workspace.pk])).content))
        == 0
    )


def test_the_guard_never_judges_recorded_replies_that_it_passed(workspace, owner):
    cases(workspace, 2)
    workspace.cases.filter(pk=workspace.cases.first().pk).update(was_guarded=True)
    [recorded] = findings(experiment(workspace, owner, recorded=True))
    assert (len(recorded.judged), recorded.unjudged) == (1, 1)
