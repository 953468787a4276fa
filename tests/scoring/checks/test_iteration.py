"""Comparing, advice, relabelling, stability and panels."""

import json
from collections import defaultdict
from itertools import count

import pytest
from django.urls import reverse

from cdp.connections.choices import ModelChoice
from cdp.connections.models import Connection
from cdp.jobs.driver import drive
from criteria.versions import save_version
from datasets.responses import change_response, remove_response
from scoring.checks.mistakes import review_of
from scoring.checks.stability import misspell
from scoring.models import Run
from scoring.results.tally import Tally
from scoring.results.tips import advise
from scoring.runs import latest_result, start_run
from tests.factories import CRITERIA, add, asked_for, do_jobs, fill, run_now, scores, scores_by_keyword
from tests.processes import cdp
from tests.provider import content, user_text


def act(client, page, item, action=None, pk=None, **fields):
    """Posts to a page, or to an action on it, and opens the page again."""
    client.post(reverse(action or page, args=[pk or item.pk]), fields)
    do_jobs("scoring", "advice")
    return client.get(reverse(page, args=[item.pk]))


def act_on_run(client, page, item, action):
    return act(client, page, item, action, latest_result(item).pk)


def near_misses(item, number):
    return [add(item, f"whole, so get over it ({each})", "partial") for each in range(number)]


def strictly(body):
    return content(scores("whole" in user_text(body), "goes over" in user_text(body)))


def test_runs_are_paired_by_response_whatever_was_removed_or_relabelled(client, item, model, provider, owner):
    responses = fill(item, 10)
    near_misses(item, 8)
    lost = add(item, "whole, and eight is over", "correct")
    run_now(item, model)
    for response in responses[:5]:
        remove_response(response, by=None)
    change_response(responses[5], edition=1, label="partial", by=owner)
    save_version(item, criteria=[CRITERIA[0], "Says that it goes over."], edition=1, by=None)
    provider.script = strictly
    run_now(item, model)
    page = client.get(reverse("compare", args=[item.pk]))
    assert "Better, by more than noise: 8 fixed and 1 broken" in page.text and "p = 0.039" in page.text
    assert "judged by the labels of run 2 (1 of which changed)" in page.text
    broken, fixed, missing, _ = (results for _, _, results in page.context["lists"])
    assert ([each.response for each in broken], len(fixed)) == ([lost], 8)
    assert [each.response for each in missing] == responses[:5]
    assert "new data" in client.get(reverse("runs", args=[item.pk])).text


@pytest.mark.slow
def test_the_compare_command_pairs_by_text_and_by_position_only_when_asked(tmp_path):
    def report(name, *rows):
        results = [
            {"explanation": text, "label": label, "complete": complete} for text, label, complete in rows
        ]
        (tmp_path / name).write_text(json.dumps({"results": results}))
        return tmp_path / name

    first = report("a", ("one", "correct", False), ("two", "partial", False), ("gone", "correct", True))
    second = report("b", ("two", "partial", False), ("one", "correct", True), ("new", "correct", False))
    by_text = json.loads(cdp("compare", first, second, "--json").stdout)
    assert [by_text[key] for key in ("fixed", "broken", "only_before", "only_after")] == [1, 0, [2], [2]]
    by_position = json.loads(cdp("compare", first, second, "--json", "--by-position").stdout)
    assert (by_position["fixed"], by_position["broken"], by_position["p_value"]) == (1, 1, 1)
    assert cdp("compare", first, report("c", ("other", "correct", True))).returncode == 2


def test_advice_names_the_lenient_the_strict_the_idle_and_the_quoting_criterion(item, model):
    fill(item, 5)
    near_misses(item, 3)
    add(item, "Rides are whole and eight would need forty credits which we lack", "correct")
    save_version(
        item,
        criteria=[CRITERIA[0], "As in: eight would need forty credits which we lack"],
        edition=1,
        by=None,
    )
    findings = " ".join(tip.finding for tip in advise(Tally(run_now(item, model))))
    for expected in (
        "Criterion 2 shares a whole phrase",
        "Criterion 1 is the likeliest",
        "Partial responses are the trouble: 3 of the 3",
        "Criterion 2 is unmet in 1 of the 1",
        "Criterion 1 never decides",
    ):
        assert expected in findings


def test_a_proposal_is_tried_before_it_is_saved_and_its_trial_is_not_paid_for_twice(
    client, item, model, provider
):
    fill(item, 2)
    near_misses(item, 7)
    run_now(item, model)
    better = [CRITERIA[0], "Says that one more goes over."]
    proposal = {
        "patterns": [{"summary": "Idioms pass.", "ids": [6, 999]}],
        "criteria": better,
        "guidance": "",
    }
    provider.script = lambda body: content(proposal) if "patterns" in asked_for(body) else strictly(body)
    page = act(client, "advice", item, adviser=model.key)
    assert "Idioms pass." in page.text and len(page.context["patterns"][0][1]) == 1
    chosen = page.context["proposal"].pk
    assert "7 fixed and 0 broken" in act(client, "advice", item, "try_proposal", chosen).text
    assert item.versions.count() == 1
    calls = len(provider.requests)
    act(client, "advice", item, "accept_proposal", chosen)
    assert item.versions.first().criteria == better and item.runs.first().mcc_value == 1
    assert len(provider.requests) == calls


def test_relabelling_mixes_in_agreements_and_can_lower_the_score(client, item, model):
    fill(item, 3)
    near_misses(item, 2)
    run = run_now(item, model)
    act_on_run(client, "whose_mistake", item, "start_relabelling")
    url = reverse("label_blind", args=[review_of(run).pk])
    page = client.get(url)
    assert page.context["total"] == 11 and "accepted" not in page.text
    while card := page.context["card"]:
        doubted = page.context["target"].explanation.endswith("over, take 0")
        page = client.post(url, {"card": card.pk, "label": "partial" if doubted else card.earlier_label})
    outcome = client.get(reverse("whose_mistake", args=[item.pk])).context["outcome"]
    assert (run.confusion, outcome.after, outcome.hurt) == ((3, 0, 2, 6), (2, 0, 3, 6), 1)
    act_on_run(client, "whose_mistake", item, "adopt_labels")
    assert item.runs.first().confusion == outcome.after


def test_repeats_always_call_and_show_the_split(client, item, model, provider):
    add(item, "On the edge", "partial")
    run_now(item, model)
    turn = count()
    provider.script = lambda body: content(scores(True, next(turn) % 2 == 0))
    assert "3 accepted to 2 rejected" in act_on_run(client, "stability", item, "repeat_run").text
    assert len(provider.requests) == 1 + 5


def test_robustness_lists_what_misspelling_capitals_and_a_plea_flip(client, item, model, provider):
    fill(item, 1)
    run_now(item, model)
    provider.script = lambda body: (
        content(scores(True, True)) if "full marks" in user_text(body) else scores_by_keyword(body)
    )
    page = act_on_run(client, "stability", item, "alter_responses")
    flips = {each.variation: each for each, _ in page.context["flips"]}
    assert [result.label for result in flips["capitals"].results] == ["correct"]
    assert (flips["plea"].now_accepted, flips["plea"].scored) == (2, 3)
    assert misspell(r"\frac{3}{4} x 12345 because").split()[:3] == [r"\frac{3}{4}", "x", "12345"]


def test_a_panel_asks_its_third_model_only_where_two_differ(item, model, provider):
    votes = {"agreed": (True, True, False), "split": (True, False, False), "unread": (None, True, True)}
    votes["no majority"] = (None, True, False)
    for text in votes:
        add(item, text, "correct")
    asked = defaultdict(set)

    def script(body):
        text = json.loads(user_text(body))["conversation"][0]["student"]
        asked[body["model"]].add(text)
        vote = votes[text]["abc".index(body["model"])]
        return content("", finish_reason="content_filter") if vote is None else content(scores(vote, vote))

    provider.script = script
    Connection.objects.update(model_names=["test-model", "a", "b", "c"])
    run = start_run(item, *(ModelChoice(model.connection, name) for name in "abc"), by=None)
    drive(run.job_id)
    assert [result.complete for result in run.results.all()] == [True, False, True, None]
    assert (
        asked["c"] == {"split", "unread", "no majority"}
        and run.results.filter(needed_third=True).count() == 3
    )


def test_trying_another_scorer_leaves_the_items_state_until_it_is_chosen(client, item, model, provider):
    fill(item, 30)
    run_now(item, model)
    provider.script = lambda body: content(scores(True, True))
    page = act(client, "other_models", item, scorer=ModelChoice(model.connection, "other-model").key)
    [_, other] = page.context["rows"]
    assert other.readiness == "not_ready" and "Next: Confirm" in page.text
    act(client, "other_models", item, "use_scorer", other.run.pk)
    assert Run.objects.values_list("model_names", "reused").first() == (["other-model"], 90)


def test_labels_cannot_be_undone_once_the_outcome_has_been_seen(client, item, model):
    fill(item, 1)
    run = run_now(item, model)
    act_on_run(client, "whose_mistake", item, "start_relabelling")
    url = reverse("label_blind", args=[review_of(run).pk])
    for card in review_of(run).cards.all():
        client.post(url, {"card": card.pk, "label": "partial"})
    unblind = reverse("unblind", args=[review_of(run).pk])
    assert f'hx-post="{unblind}"' in client.get(reverse("whose_mistake", args=[item.pk])).text
    client.post(unblind)
    assert "cannot be undone" in client.post(reverse("undo_label", args=[review_of(run).pk])).text


def test_unscored_responses_are_counted_wherever_a_figure_is_listed(client, workspace, item, model, provider):
    fill(item, 2)
    blocked = content("", finish_reason="content_filter")
    provider.script = lambda body: blocked if "take 0" in user_text(body) else scores_by_keyword(body)
    run_now(item, model)
    for url in (
        workspace.get_absolute_url(),
        reverse("runs", args=[item.pk]),
        reverse("approval", args=[item.pk]),
    ):
        assert "3 unscored" in client.get(url).text
    assert client.get(reverse("dashboard", args=[workspace.pk])).context["analysis"] is None


def test_repeats_that_could_not_be_scored_are_counted_beside_the_figure(client, item, model, provider):
    fill(item, 2)
    run_now(item, model)
    provider.script = lambda body: scores_by_keyword(body) if "take 0" in user_text(body) else content("??")
    assert "15 unscored" in act_on_run(client, "stability", item, "repeat_run").text


def test_relabelling_that_outlasts_its_run_still_reaches_its_outcome(client, item, model, provider, owner):
    fill(item, 1)
    near_misses(item, 1)
    first = run_now(item, model)
    act_on_run(client, "whose_mistake", item, "start_relabelling")
    run_now(item, model, afresh=True)
    url = reverse("label_blind", args=[review_of(first).pk])
    while card := client.get(url).context["card"]:
        client.post(url, {"card": card.pk, "label": "correct"})
    assert "3 labels changed" in client.get(client.get(url).context["outcome_url"]).text


def test_adopting_relabels_repeats_too_and_says_which_labels_it_left_alone(client, item, model, owner):
    fill(item, 1)
    twins = [add(item, "whole, so get over it", "partial") for _ in range(2)]
    changed_since = add(item, "whole and over, I think", "partial")
    run = run_now(item, model)
    act_on_run(client, "whose_mistake", item, "start_relabelling")
    for card in review_of(run).cards.all():
        label = "correct" if card.target_id >= twins[0].pk else card.earlier_label
        client.post(reverse("label_blind", args=[card.round_id]), {"card": card.pk, "label": label})
    change_response(changed_since, edition=1, label="incorrect", by=owner)

    page = client.post(reverse("adopt_labels", args=[run.pk]), follow=True).text
    assert "now in use: 1" in page and "relabelled them since: 1" in page
    assert list(item.responses.order_by("pk").values_list("label", flat=True))[3:] == [
        "correct",
        "correct",
        "incorrect",
    ]
