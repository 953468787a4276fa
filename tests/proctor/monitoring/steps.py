"""Students' work on an approved item, and labelling its samples."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from cdp.rating.queues import cards_for, rate
from proctor.links import make_link
from proctor.models import Conversation, Turn
from proctor.monitoring.models import LiveSample
from proctor.monitoring.sampling import draw_now
from scoring.models import Approval

REASON = "The scorer's own reason"


def link_to(item, by, **fields):
    return make_link(item, days=90, most_turns=4, most_conversations=900, name="7B", by=by, **fields)


def work(link, *accepted, text="Some words", **fields):
    """A conversation that has ended, with a turn for each verdict. None is unscored."""
    outcome = {True: "complete", False: "turn_limit", None: "unscored"}[accepted[-1]]
    described = {"bot": link.bot, "initial_answer": "7", "code": "pupil-17", "outcome": outcome}
    conversation = link.conversations.create(**described | fields)
    for number, met in enumerate(accepted, 1):
        verdicts = None if met is None else [{"quote": "", "reason": REASON, "met": met}] * 2
        conversation.turns.create(
            number=number,
            text=f"{text} {conversation.pk}.{number}",
            verdicts=verdicts,
            reply=f"Question {number}",
            answered_at=timezone.now(),
        )
    return conversation


def pass_days(days):
    """Moves all that has happened into the past."""
    ago = timedelta(days=days)
    Approval.objects.update(created_at=F("created_at") - ago)
    Conversation.objects.update(created_at=F("created_at") - ago, active_at=F("active_at") - ago)
    LiveSample.objects.update(drawn_at=F("drawn_at") - ago)


def label(sample, by, most=None):
    """Labels as correct the work whose text begins with "Right"."""
    for card in list(cards_for(sample.round, by))[:most]:
        is_right = Turn.objects.get(pk=card.target_id).text.startswith("Right")
        rate(sample.round, card.pk, by, "correct" if is_right else "partial")


def labelled_week(link, by, tp=0, fn=0, fp=0, tn=0):
    for count, text, accepted in [
        (tp, "Right", True),
        (fn, "Right", False),
        (fp, "No", True),
        (tn, "No", False),
    ]:
        for _ in range(count):
            work(link, accepted, text=text)
    sample = draw_now(link.bot.item, by=by)
    label(sample, by)
    return sample


def live_cells(item):
    return item.approvals.first().live_cells
