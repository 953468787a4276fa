"""Labelling a live sample, the figure that it gives, and what follows from a fall."""

import re

import pytest
from django.urls import reverse

from cdp.accounts.models import Workspace
from cdp.privacy.erasing import erase
from cdp.privacy.retention import erase_overdue
from cdp.rating.queues import cards_for, undo
from cdp.refusal import Refusal
from criteria.versions import save_version
from datasets.responses import change_response
from proctor.conversations import raise_flag
from proctor.models import Conversation
from proctor.monitoring.adopting import add_to_working_set
from proctor.monitoring.mailing import send_alerts
from proctor.monitoring.sampling import draw_now, save_plan, tend_samples
from scoring.signoff.approval import approve
from scoring.signoff.standing import Stage
from tests.accounts.mail_server import wait_for_the_next_try
from tests.factories import CRITERIA, run_now
from tests.proctor.monitoring.steps import REASON, label, labelled_week, live_cells, pass_days, work
from tests.scoring.steps import post, stage, text_of

POOR = {"tp": 6, "fn": 2, "fp": 6, "tn": 6}


@pytest.fixture
def by_the_hundred(workspace, owner):
    save_plan(workspace, is_on=True, weekly_size=100, raters=[], by=owner)


def test_a_raters_screen_is_the_same_whatever_the_verdict(client_of, link, item, owner, rater):
    save_plan(item.workspace, is_on=True, weekly_size=20, raters=[rater], by=owner)
    work(link, True)
    work(link, False)
    sample = draw_now(item, by=owner)
    save_version(item, criteria=["Written since"], edition=1, by=None)

    screens = []
    for card in sample.round.cards.all():
        sample.round.cards.update(final_label="partial")
        sample.round.cards.filter(pk=card.pk).update(final_label="")
        page = client_of(rater).get(reverse("label_blind", args=[sample.round_id]), HTTP_HX_REQUEST="true")
        screens.append(re.sub(r"\d+", "", page.text))

    assert screens[0] == screens[1]
    assert "Some words" in screens[0] and CRITERIA[0] in screens[0]
    assert not [secret for secret in (REASON, "pupil-", "Question", "Written since") if secret in screens[0]]


def test_no_figure_moves_while_a_sample_is_being_labelled(client, link, item, owner):
    work(link, True, text="Right")
    work(link, True)
    sample = draw_now(item, by=owner)
    label(sample, owner, most=1)
    assert REASON not in client.get(reverse("live_agreement", args=[item.pk]), {"show": "all"}).text
    with pytest.raises(Refusal):
        add_to_working_set(item, sample.round.cards.values_list("pk", flat=True), by=owner)

    label(sample, owner)
    assert live_cells(item) == [1, 0, 1, 0]
    undo(sample.round, owner)
    assert live_cells(item) is None

    label(sample, owner)
    assert reverse("unblind", args=[sample.round_id]) in text_of(client, "live_agreement", item.pk)


def test_a_sample_can_be_closed_early_and_twice(client, link, item, owner):
    for _ in range(3):
        work(link, False)
    sample = draw_now(item, by=owner)
    label(sample, owner, most=2)
    assert (
        "closed, with 2 of 3 labelled"
        in post(client, "close_live_sample", item.pk, round=sample.round_id).text
    )

    labelled_week(link, owner, tp=1)
    post(client, "close_live_sample", item.pk, round=sample.round_id)
    sample.refresh_from_db()
    assert (sample.latest_cells, live_cells(item)) == ([0, 0, 0, 2], [1, 0, 0, 2])


def test_a_fall_is_told_on_the_dashboard_the_standing_and_the_report(client, link, item, approval, owner):
    assert "No live work has been labelled yet" in text_of(client, "dashboard", item.workspace_id)
    labelled_week(link, owner, **POOR)

    assert stage(item) == Stage.APPROVAL_FAILING
    assert "1 approved item is below target on live work" in text_of(client, "dashboard", item.workspace_id)
    assert "Approved, now failing" in text_of(client, "workspace", item.workspace_id)
    assert "Next: Read the live disagreements" in text_of(client, "item", item.pk)
    for name, pk in [("report", approval.pk), ("approval", item.pk), ("links", item.pk)]:
        assert "On live work, the approved version is below target" in text_of(client, name, pk)

    page = text_of(client, "live_agreement", item.pk)
    assert "wrongly accepted 6 and wrongly rejected 2" in page
    assert (page.count("but accepted"), page.count("but rejected"), page.count("and accepted")) == (6, 2, 0)

    Workspace.objects.update(mcc_target=0.2)
    assert stage(item) != Stage.APPROVAL_FAILING


def test_approving_the_same_scorer_again_does_not_clear_the_alert(link, item, model, owner):
    labelled_week(link, owner, **POOR)
    with pytest.raises(Refusal, match="below target on live work"):
        approve(run_now(item, model), reason="Again", by=owner)

    save_version(item, criteria=CRITERIA, guidance="Be strict.", edition=1, by=None)
    item.refresh_from_db()
    approve(run_now(item, model), reason="Sharper", by=owner)
    assert stage(item) == Stage.APPROVED


def test_only_the_latest_100_labels_count(client, link, item, owner, by_the_hundred):
    labelled_week(link, owner, tp=50, tn=50)
    assert "On target: the scorer agrees" in text_of(client, "live_agreement", item.pk)

    labelled_week(link, owner, fn=8, fp=8)
    assert sum(live_cells(item)) == 100
    assert stage(item) == Stage.APPROVAL_FAILING


def test_good_labels_are_no_reassurance_when_much_of_the_work_was_left_out(
    client, link, item, owner, by_the_hundred
):
    for _ in range(10):
        work(link, None)
    labelled_week(link, owner, tp=20, tn=20)
    assert "Uncertain: 20% of the work could not be sampled" in text_of(client, "live_agreement", item.pk)


def test_a_fall_is_mailed_once_until_it_recovers(
    link, item, owner, colleague, rater, settings, mailoutbox, by_the_hundred
):
    def week(**cells):
        labelled_week(link, owner, **cells)
        tend_samples()
        send_alerts()
        send_alerts()
        return len(mailoutbox)

    assert week(**POOR) == 0
    settings.EMAIL_HOST = "127.0.0.1"
    assert week(**POOR) == 1
    assert (mailoutbox[0].to, mailoutbox[0].subject) == ([owner.email], "Below target on live work: Rides")
    assert "wrongly accepted 12 and wrongly rejected 4" in mailoutbox[0].body

    assert [week(fp=1), week(tp=50, tn=50), week(fp=10, fn=10)] == [1, 1, 2]


def test_mail_that_could_not_be_sent_is_tried_again(link, owner, smtp):
    labelled_week(link, owner, **POOR)
    tend_samples()
    with smtp.down():
        send_alerts()
    wait_for_the_next_try()
    send_alerts()
    assert len(smtp.messages) == 1


def test_work_that_is_flagged_or_erased_after_the_draw_leaves_the_queue(link, item, workspace, owner):
    flagged, erased, _ = (work(link, True) for _ in range(3))
    sample = draw_now(item, by=owner)
    raise_flag(flagged.pk, "distress")
    erase(workspace, erased.lineage)
    assert cards_for(sample.round, owner).count() == 1

    label(sample, owner)
    assert live_cells(item) == [0, 0, 1, 0]


def test_a_labelled_response_joins_the_working_set_once_and_retention_leaves_the_counts(
    client, link, item, owner, colleague
):
    card = labelled_week(link, colleague, fp=1).round.cards.get()
    assert "Added 1 response" in post(client, "add_live_responses", item.pk, card=[card.pk, "x"]).text
    with pytest.raises(Refusal, match="added already"):
        add_to_working_set(item, [card.pk], by=owner)

    response = item.responses.get(lineage=Conversation.objects.get().lineage)
    assert (response.label, response.labelled_by, response.exposed) == ("partial", colleague, True)
    assert response.content == Conversation.objects.get().content()
    change_response(response, edition=1, label="correct", by=owner)
    assert live_cells(item) == [0, 0, 1, 0]

    Workspace.objects.update(retention_days=30)
    pass_days(31)
    erase_overdue()
    tend_samples()
    response.refresh_from_db()
    page = text_of(client, "live_agreement", item.pk)
    assert response.erased and "Its label still counts" in page and REASON not in page
    assert live_cells(item) == [0, 0, 1, 0]
