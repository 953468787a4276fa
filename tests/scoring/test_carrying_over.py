"""Once work is carried over to a corrected address, its verdicts, checks and looks are still its own."""

import pytest
from django.urls import reverse

from cdp.connections.choices import ModelChoice
from cdp.connections.models import Connection
from cdp.jobs import control
from scoring.checks.stability import REPEATS
from scoring.runs import start_run
from scoring.signoff.confirmation import looks, start_confirmation
from tests.factories import add, do_jobs, fill, make_item, run_now, scores_by_keyword
from tests.provider import Provider
from tests.scoring.steps import add_sealed, approve, post, stage, text_of

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def elsewhere():
    with Provider(scores_by_keyword) as server:
        yield server


@pytest.fixture
def move(client, model, elsewhere):
    """Saves the connection with the new address, and gives its model as it then is."""

    def save(**ticked):
        fields = {"name": "Moved", "base_url": elsewhere.url, "names": model.model, "is_active": "on"}
        client.post(reverse("edit_connection", args=[model.connection.pk]), fields | ticked)
        elsewhere.requests.clear()
        return ModelChoice(Connection.objects.get(base_url=elsewhere.url), model.model)

    return save


def test_running_again_carries_on_with_the_paused_run(item, model, move):
    fill(item, 2)
    paused = start_run(item, model, by=None)
    control.pause(paused.job, by=None)
    assert start_run(item, move(carry_over="on"), by=None) == paused


def test_only_new_responses_are_paid_for(item, model, move, elsewhere):
    fill(item, 2)
    run_now(item, model)
    moved = move(carry_over="on")
    add(item, "Something new", "incorrect")
    assert run_now(item, moved).reused == 6
    assert len(elsewhere.requests) == 1


@pytest.mark.slow
@pytest.mark.parametrize("ran_at_both", [False, True])
def test_repeats_that_were_paid_for_are_shown(client, item, model, move, elsewhere, ran_at_both):
    fill(item, 2)
    run = run_now(item, model)
    if ran_at_both:
        other = make_item(item.workspace)
        fill(other, 1)
        run_now(other, move())
    move(carry_over="on")
    post(client, "repeat_run", run.pk)
    assert len(elsewhere.requests) == 6 * REPEATS
    assert "0 of 6</b> responses got different verdicts" in text_of(client, "stability", item.pk)


@pytest.mark.slow
def test_confirming_twice_takes_one_look(item, model, move, owner):
    fill(item, 30)
    add_sealed(item)
    run = run_now(item, model)
    move(carry_over="on")
    start_confirmation(run, by=owner)
    start_confirmation(run, by=owner)
    do_jobs()
    assert looks(item).count() == 1
    assert stage(item) == "confirmed"


@pytest.mark.slow
def test_an_approval_can_be_carried_over_after_the_move(client, item, model, move):
    fill(item, 2)
    run_now(item, model)
    approve(client, item, reason="A pilot")
    move()
    assert stage(item) == "approval_outdated"
    move(carry_over="on")
    assert stage(item) == "approved"
