import pytest
from django.urls import reverse

from cdp.local.tasks import Written
from scoring.checks import local_advice
from scoring.checks.local_advice import LocalAdviser, first_clause
from tests.factories import CRITERIA, add, do_jobs, fill, run_now

pytestmark = pytest.mark.django_db(transaction=True)


def ask(client, item, adviser):
    url = reverse("advice", args=[item.pk])
    client.post(url, {"adviser": adviser.key})
    do_jobs("advice")
    return client.get(url)


@pytest.fixture
def always_writes(monkeypatch):
    def always_writes(written):
        def write(prompt, **options):
            yield from ()
            return written

        monkeypatch.setattr(local_advice, "write", write)

    return always_writes


def test_wrong_acceptances_extend_the_criteria_and_wrong_rejections_the_guidance(
    client, item, model, local_model, always_writes
):
    always_writes(Written("pay 7.8 credits. Then it rambles", is_whole=False))
    fill(item, 2)
    rejected = add(item, "No half rides, and eight is too dear", "correct")
    run_now(item, model)
    proposal = ask(client, item, local_model).context["proposal"]
    assert (proposal.criteria, proposal.guidance) == (
        CRITERIA,
        "Also accept explanations that pay 7.8 credits.",
    )

    accepted = add(item, "whole, so get over it", "partial")
    run_now(item, model)
    page = ask(client, item, local_model)
    for before, after in zip(CRITERIA, page.context["proposal"].criteria, strict=True):
        assert after.startswith(before) and after.endswith("It is not enough to pay 7.8 credits.")
    evidence = [[result.response for result in results] for _, results in page.context["patterns"]]
    assert evidence == [[accepted], [rejected]]


def test_advice_that_changes_nothing_is_not_offered_for_trial(
    client, item, model, local_model, always_writes
):
    always_writes(Written("a sentence that never", is_whole=False))
    add(item, "whole, so get over it", "partial")
    fill(item, 1)
    run_now(item, model)
    page = ask(client, item, local_model).text
    assert "proposed no change" in page and "Try it" not in page


def test_the_criteria_alone_decide_what_counts_as_a_disagreement(item, model):
    fill(item, 1)
    run = run_now(item, model)
    run.results.update(by_criteria_alone=True)
    assert sorted(result.label for result in LocalAdviser.of(run).shown) == ["incorrect", "partial"]


def test_a_sentence_is_kept_up_to_its_first_pause_after_a_few_words():
    assert first_clause("round down to a whole number (here, 7).") == "round down to a whole number"
    assert (
        first_clause("in life, 1,000 rides cost too much, ensuring that")
        == "in life, 1,000 rides cost too much"
    )


@pytest.mark.slow
def test_the_local_model_advises_with_no_call(client, item, model, local_model, provider):
    fill(item, 1)
    add(item, "whole, so get over it", "partial")
    run_now(item, model)
    provider.requests.clear()
    proposal = ask(client, item, local_model).context["proposal"]
    assert proposal.job.is_done and not proposal.job.needs_showing and not provider.requests
    assert proposal.criteria or "no change" in proposal.error


def test_the_estimate_is_for_the_model_that_is_selected(client, item, model, local_model):
    fill(item, 2)
    add(item, "whole, so get over it", "partial")
    run_now(item, model)
    url = reverse("advice", args=[item.pk])

    assert "no calls and no cost" in client.get(url, {"adviser": local_model.key}).text
    assert "<b>1 call</b>" in client.get(url, {"adviser": model.key}).text
