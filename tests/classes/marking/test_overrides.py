import pytest
from django.http import Http404
from django.urls import reverse
from django.utils import timezone

from cdp.classes.assignments import change_assignment, close_assignment
from cdp.classes.marking.marks import mark_of
from cdp.classes.marking.offers import offer_of, offer_to_creator
from cdp.classes.marking.overrides import override, undo_override
from cdp.classes.marking.unscored import score_again
from cdp.privacy.erasing import erase
from cdp.refusal import Refusal, StaleEdit
from datasets.drafting.review import give_label
from datasets.sealing import sealable
from items.models import Figure
from proctor.conversations import raise_flag, say, store_answer
from proctor.engine import late_scoring
from proctor.engine.proctorbot import TurnResult
from proctor.engine.questions import OPENING
from proctor.models import IDLE, Bot, Conversation
from scoring.engines.verdicts import Scored, Verdict
from tests.classes.factories import do_work
from tests.factories import CRITERIA, WORDING


def test_the_page_shows_each_criterion_and_leads_to_the_next_pupil(staff, pupils, first, work):
    later = do_work(pupils[2], first)

    page = staff.get(work.get_absolute_url()).text

    assert all(text in page for text in (*CRITERIA, OPENING, "Mark: 1 of 2", "Because."))
    assert f'rel="next" href="{later.get_absolute_url()}"' in page and 'rel="prev"' not in page
    assert f'rel="prev" href="{work.get_absolute_url()}"' in staff.get(later.get_absolute_url()).text


def test_a_teacher_sees_the_figure_that_the_pupil_saw(staff, work):
    Bot.objects.update(figure=Figure.objects.create(content=b"A map", media_type="image/png"))
    url = reverse("work_figure", args=[work.pk])
    assert f'src="{url}"' in staff.get(work.get_absolute_url()).text and staff.get(url).content == b"A map"


def test_one_click_changes_the_mark_and_another_undoes_it(staff, teacher, work):
    sent = {"criterion": 2, "met": "true"}

    page = staff.post(reverse("override", args=[work.pk]), sent, follow=True).text
    assert (
        "Mark: 2 of 2" in page and f"Changed by {teacher.name}" in page and "The scorer said not met" in page
    )

    for _ in range(2):
        assert "Mark: 1 of 2" in staff.post(reverse("undo_override", args=[work.pk]), sent, follow=True).text


def test_a_second_tab_changes_nothing_and_cannot_undo_what_it_has_not_seen(teacher, owner, work):
    override(work, 2, met=True, by=teacher)
    stored = list(work.overrides.values())
    override(work, 2, met=True, by=owner)
    assert list(work.overrides.values()) == stored

    override(work, 2, met=False, by=owner)
    with pytest.raises(Refusal, match="has changed this verdict since"):
        undo_override(work, 2, met=True, by=teacher)
    assert work.overrides.get().by == owner


@pytest.mark.parametrize("sent", [{"criterion": 3, "met": "true"}, {"criterion": 1}, {"met": "true"}])
def test_a_verdict_that_does_not_exist_is_refused(staff, work, sent):
    reply = staff.post(reverse("override", args=[work.pk]), sent, headers={"HX-Request": "true"})
    assert reply.status_code == 409 and not work.overrides.exists()


def test_a_creator_may_not_override(colleague, work):
    with pytest.raises(Http404):
        override(work, 1, met=False, by=colleague)


def test_unscored_work_has_a_mark_only_once_every_criterion_has_a_verdict(teacher, pupils, first):
    work = do_work(pupils[0], first, ("Hm", None))
    override(work, 1, met=True, by=teacher)
    assert mark_of(work).points is None and mark_of(work).is_unscored
    override(work, 2, met=False, by=teacher)
    assert mark_of(work).points == 1 and not mark_of(work).is_unscored


def test_an_override_survives_a_later_turn(teacher, pupils, first):
    work = do_work(pupils[0], first, ("Hm", [False, False]))
    override(work, 1, met=True, by=teacher)

    turn = say(work.conversation, 2, "Over", have_answered=lambda turn: None)
    verdicts = [Verdict(quote="", reason="", met=met) for met in (False, True)]
    store_answer(turn, TurnResult(Scored(verdicts), "And?"))

    assert mark_of(work).met == (True, True)


def test_scoring_again_is_asked_for_once_and_keeps_an_override(staff, teacher, assignment, pupils, first):
    work = do_work(pupils[0], first, (WORDING["correct"], None))
    override(work, 1, met=False, by=teacher)
    url = reverse("rescore_assignment", args=[assignment.pk])
    origin = {"Referer": assignment.get_absolute_url()}

    assert "Sent to be scored again: 1" in staff.post(url, follow=True).text
    assert "already waiting" in staff.post(url, follow=True, headers=origin).text
    late_scoring.score_late(late_scoring.due().get().pk)

    assert mark_of(work).met == (False, True)


def test_work_that_is_scored_the_next_day_is_finished_and_left_alone(teacher, assignment, pupils, first):
    work = do_work(pupils[0], first, (WORDING["correct"], None))
    Conversation.with_classes.update(active_at=timezone.now() - 24 * IDLE)

    score_again(assignment, by=teacher)
    late_scoring.score_late(late_scoring.due().get().pk)

    assert mark_of(work).state == "Finished" and not late_scoring.due().exists()


def test_a_teacher_reads_an_alert_and_clears_a_false_alarm(staff, assignment, work):
    raise_flag(work.conversation_id, "distress")
    shown = {"flag": "distress", "turns": 4}
    assert "Read it now" in staff.get(assignment.get_absolute_url()).text
    assert reverse("read_work_flag", args=[work.pk]) in staff.get(work.get_absolute_url()).text

    staff.post(reverse("read_work_flag", args=[work.pk]), shown)
    assert "It has been read" in staff.get(assignment.get_absolute_url()).text

    staff.post(reverse("clear_work_flag", args=[work.pk]), shown)
    assert "Possible distress" not in staff.get(assignment.get_absolute_url()).text


@pytest.fixture
def offered(teacher, work):
    override(work, 2, met=True, by=teacher)
    offer_to_creator(work, by=teacher)
    return offer_of(work)


def test_an_offer_counts_only_once_accepted_and_is_never_sealed(client_of, colleague, items, offered):
    assert offered not in items[0].responses.labelled()
    queue = client_of(colleague).get(reverse("review", args=[items[0].pk])).text
    assert "A teacher marked this" in queue and "Ada" not in queue

    give_label(offered, offered.intended_label, typed=None, edition=1, by=colleague)

    assert offered.label == "correct" and offered not in sealable(items[0])


def test_an_offer_keeps_names_masked(teacher, pupils, first):
    work = do_work(pupils[0], first, ("[name A] helped", [True, True]))
    work.typed_names = ["Cleo"]
    work.save()
    override(work, 1, met=False, by=teacher)
    offer_to_creator(work, by=teacher)
    assert (offer_of(work).explanation, offer_of(work).intended_label) == ("[name A] helped", "partial")


def test_an_offer_is_made_once(teacher, work, offered):
    with pytest.raises(Refusal, match="already has"):
        offer_to_creator(work, by=teacher)


def test_a_waiting_offer_follows_the_overrides(teacher, colleague, items, work, offered):
    override(work, 1, met=False, by=teacher)
    assert offer_of(work).intended_label == "partial"
    with pytest.raises(StaleEdit):
        give_label(offered, "correct", typed=None, edition=1, by=colleague)

    undo_override(work, 1, met=False, by=teacher)
    undo_override(work, 2, met=True, by=teacher)
    assert offer_of(work) is None and not items[0].responses.unreviewed().exists()

    override(work, 1, met=False, by=teacher)
    offer_to_creator(work, by=teacher)
    assert items[0].responses.unreviewed().get().intended_label == "incorrect"


def test_work_that_is_unchanged_flagged_or_under_way_cannot_be_offered(teacher, pupils, first, work):
    with pytest.raises(Refusal, match="changed a verdict"):
        offer_to_creator(work, by=teacher)

    override(work, 2, met=True, by=teacher)
    raise_flag(work.conversation_id, "off_topic")
    with pytest.raises(Refusal, match="Flagged"):
        offer_to_creator(work, by=teacher)

    under_way = do_work(pupils[1], first, ("Hm", [False, False]))
    override(under_way, 1, met=True, by=teacher)
    with pytest.raises(Refusal, match="finished"):
        offer_to_creator(under_way, by=teacher)


def test_erasing_reaches_an_offer_and_leaves_the_mark(staff, workspace, work, offered):
    erase(workspace, work.conversation.lineage)

    offered.refresh_from_db()
    page = staff.get(work.get_absolute_url()).text
    assert offered.erased and not offered.explanation
    assert "Mark: 2 of 2" in page and "I say" not in page


def test_an_offer_never_takes_a_label_from_words_that_it_lacks(teacher, assignment, pupils, first):
    work = do_work(pupils[0], first, ("Hm", [False, False]))
    override(work, 1, met=True, by=teacher)
    close_assignment(assignment, by=teacher)
    offer_to_creator(work, by=teacher)

    change_assignment(assignment, title="", closes_at=timezone.now() + IDLE, time_zone="UTC", by=teacher)
    turn = say(work.conversation, 2, "Over", have_answered=lambda turn: None)
    store_answer(turn, TurnResult(Scored([Verdict(quote="", reason="", met=True)] * 2), ""))
    override(work, 2, met=True, by=teacher)
    assert offer_of(work) is None

    offer_to_creator(work, by=teacher)
    assert (offer_of(work).intended_label, offer_of(work).content) == ("correct", work.conversation.content())


def test_a_creator_is_told_that_an_item_is_set_and_that_an_offer_waits(client_of, colleague, items, offered):
    page = client_of(colleague).get(items[0].get_absolute_url()).text
    assert "This item is in 1 open assignment. Archive it?" in page and "Review 1" in page
    assert "Share with students" not in page and "9B" not in page
