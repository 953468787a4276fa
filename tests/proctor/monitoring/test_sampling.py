"""What is drawn, when, and for whom."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.urls import reverse

from cdp.accounts.models import Role
from cdp.jobs.chores import do_chores
from cdp.rating.models import Card
from cdp.rating.queues import cards_for, queues_of
from cdp.refusal import Refusal
from criteria.versions import save_version
from datasets.content import Content, FollowUp
from items.models import Item
from proctor.engine.answering import answer
from proctor.models import Conversation, Turn
from proctor.monitoring import sampling
from proctor.monitoring.models import LiveSample
from proctor.monitoring.sampling import draw_now, save_plan, tend_samples
from proctor.platforms import Submission, submit_for_scoring
from scoring.signoff.approval import approve
from tests.factories import fill, make_item, run_now
from tests.proctor.monitoring.steps import label, labelled_week, link_to, live_cells, pass_days, work


def drawn(sample):
    turns = Turn.objects.filter(pk__in=sample.round.cards.values("target_id"))
    return set(Conversation.objects.filter(turns__in=turns))


def test_a_sample_is_drawn_by_itself_after_a_day_and_then_weekly_from_new_work(link, owner):
    first_week = {work(link, True) for _ in range(30)}
    do_chores()
    assert not LiveSample.objects.exists()

    pass_days(1)
    do_chores()
    do_chores()
    first = LiveSample.objects.get()
    assert (first.size, first.drawn_from) == (20, 30)
    assert len(drawn(first)) == 20 and drawn(first) < first_week

    label(first, owner)
    later = work(link, False)
    pass_days(6)
    tend_samples()
    assert LiveSample.objects.count() == 1
    pass_days(1)
    tend_samples()
    assert drawn(LiveSample.objects.first()) == {later}


@pytest.mark.django_db(transaction=True)
def test_several_workers_draw_one_sample(link):
    work(link, True)
    pass_days(1)

    def worker(_):
        try:
            tend_samples()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(worker, range(4)))
    assert (LiveSample.objects.count(), Card.objects.count()) == (1, 1)


def test_every_conversation_and_each_of_its_turns_can_be_drawn_whatever_the_verdict(link, item, owner):
    save_plan(item.workspace, is_on=True, weekly_size=100, raters=[], by=owner)
    for _ in range(100):
        work(link, False, True)
        work(link, False)

    sample = draw_now(item, by=owner)
    turns = Turn.objects.in_bulk([card.target_id for card in sample.round.cards.all()])
    shapes = [
        (turns[card.target_id].conversation.outcome, turns[card.target_id].number, card.earlier_label)
        for card in sample.round.cards.all()
    ]
    assert len(drawn(sample)) == 100
    assert set(shapes) == {
        ("complete", 1, "rejected"),
        ("complete", 2, "accepted"),
        ("turn_limit", 1, "rejected"),
    }
    assert 30 <= shapes.count(("turn_limit", 1, "rejected")) <= 70


@pytest.mark.django_db(transaction=True)
def test_a_response_scored_through_the_api_is_drawn_whole_and_without_its_reference(
    client, approval, item, owner
):
    content = Content("7", "Rides are whole", [FollowUp("And then?", "More goes over")])
    (turn,) = submit_for_scoring(item, [Submission(content, "pupil-17")], by=owner)
    answer(turn.pk)

    screen = client.post(reverse("draw_live_sample", args=[item.pk]), follow=True).text
    assert "More goes over" in screen and "pupil-17" not in screen
    assert Card.objects.get().earlier_label == "accepted"


def test_what_cannot_be_drawn_is_counted_on_the_page(client, link, item, owner):
    fit = work(link, True)
    work(link, True, flag="distress")
    work(link, None, flag="distress")
    work(link, False, None)
    work(link, True, erased=True)

    assert drawn(draw_now(item, by=owner)) == {fit}
    page = client.get(reverse("live_agreement", args=[item.pk])).text
    assert "Drawn from 1. Left out: 2 flagged, 1 unscored, 1 erased." in page


def test_a_conversation_under_way_waits_for_the_next_sample_and_is_drawn_only_once(link, item, owner):
    finished, left = work(link, True), work(link, False, outcome="")
    first = draw_now(item, by=owner)
    label(first, owner)
    pass_days(1)
    second = draw_now(item, by=owner)
    label(second, owner)
    assert (drawn(first), drawn(second)) == ({finished}, {left})

    Conversation.objects.filter(pk=left.pk).update(outcome="complete", active_at=work(link, None).active_at)
    with pytest.raises(Refusal, match="no new live work"):
        draw_now(item, by=owner)


def test_only_the_approved_set_up_counts_and_a_new_approval_starts_again(link, item, model, owner):
    labelled_week(link, owner, tp=1, tn=1)
    save_version(item, criteria=["Says whole."], edition=1, by=None)
    item.refresh_from_db()
    run = run_now(item, model)
    draft = link_to(item, owner, use_draft=True)
    work(draft, True)
    trial = work(link, True)
    Conversation.objects.filter(pk=trial.pk).update(link=None)
    approved_work = work(link, True)
    unlabelled = draw_now(item, by=owner)
    assert drawn(unlabelled) == {approved_work}

    approve(run, reason="Sharper", by=owner)
    assert live_cells(item) is None
    work(link, True)
    now_approved = work(draft, True)
    assert drawn(draw_now(item, by=owner)) == {now_approved}
    assert len(queues_of(owner, item.workspace)) == 1


def test_unlabelled_samples_do_not_pile_up_and_items_take_turns(link, model, workspace, owner, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_OPEN", 1)
    other = make_item(workspace, title="Other")
    fill(other, 1)
    approve(run_now(other, model), reason="For a pilot", by=owner)
    links = [link, link_to(other, owner)]

    titles = []
    for _ in range(6):
        for each in links:
            work(each, True)
        pass_days(7)
        tend_samples()
        titles += [round_.title.removeprefix("Live sample: ") for round_, _ in queues_of(owner, workspace)]
    assert titles == ["Rides", "Rides", "Other", "Other", "Rides", "Rides"]


def test_a_partly_labelled_sample_counts_when_it_lapses(link, item, owner):
    for _ in range(5):
        work(link, True, text="Right")
    label(draw_now(item, by=owner), owner, most=3)
    assert live_cells(item) is None

    pass_days(14)
    tend_samples()
    assert live_cells(item) == [3, 0, 0, 0]


def test_only_creators_label_until_an_admin_chooses_a_rater(
    client, client_of, link, item, owner, colleague, rater
):
    work(link, True)
    sample = draw_now(item, by=colleague)
    screen = reverse("label_blind", args=[sample.round_id])
    assert set(sample.round.raters.all()) == {owner, colleague}
    assert client_of(rater).get(screen).status_code == 404

    settings = reverse("sampling_settings", args=[item.workspace_id])
    opened_on = client.get(settings).context["form"]["opened_on"].value()
    fields = {"is_on": "on", "weekly_size": 10, "raters": [rater.pk], "opened_on": opened_on}
    client.post(settings, fields)
    assert "Some words" in client_of(rater).get(screen).text
    assert "changed while you were editing" in client.post(settings, fields | {"raters": []}).text

    rater.memberships.all().delete()
    colleague.memberships.update(role=Role.RATER)
    tend_samples()
    assert set(sample.round.raters.all()) == {owner}


def test_a_demoted_creator_loses_the_sample_at_once(client_of, link, item, colleague):
    work(link, True)
    sample = draw_now(item, by=colleague)
    screen = reverse("label_blind", args=[sample.round_id])
    colleague.memberships.update(role=Role.RATER)

    theirs = client_of(colleague)
    assert theirs.get(screen).status_code == 404
    assert screen not in theirs.get("/", follow=True).text
    assert not cards_for(sample.round, colleague).exists()


def test_raters_share_a_sample_out_each_in_their_own_order(link, item, owner, colleague):
    for _ in range(20):
        work(link, False)
    sample = draw_now(item, by=owner)
    assert list(cards_for(sample.round, owner)) != list(cards_for(sample.round, colleague))

    label(sample, owner, most=12)
    assert cards_for(sample.round, colleague).count() == 8
    label(sample, colleague)
    assert live_cells(item) == [0, 0, 0, 20]


def test_switching_off_closes_the_sample_and_draws_no_more(link, item, workspace, owner):
    work(link, True)
    sample = draw_now(item, by=owner)
    assert draw_now(item, by=owner) == sample

    save_plan(workspace, is_on=False, weekly_size=20, raters=[], by=owner)
    work(link, True)
    pass_days(8)
    tend_samples()
    assert queues_of(owner, workspace) == []
    with pytest.raises(Refusal, match="switched off"):
        draw_now(item, by=owner)


def test_an_archived_item_draws_nothing(link, item, owner):
    work(link, True)
    Item.objects.update(archived_at=link.expires_at)
    pass_days(1)
    tend_samples()
    assert not LiveSample.objects.exists()
    with pytest.raises(Refusal, match="not archived"):
        draw_now(item, by=owner)
